# Every replica reports the same figures about models and tasks, so these rules take `max`, never `sum`, of those.
groups:
  - name: wellworn-learning
    rules:
      - alert: WellwornForgetting
        # The gate allows 0.003 by default, so this takes an override or a wider tolerance.
        expr: max by (problem, task) (wellworn_task_forgetting_ratio) > 0.005
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The live {{ $labels.problem }} model is {{ $value | humanizePercentage }} worse on {{ $labels.task }} than it was.
          action: Compare versions in GET /forgetting, and roll back with POST /models/{version}/promote.

      - alert: WellwornDrift
        expr: max by (problem) (wellworn_drift_detected) == 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: Recent {{ $labels.problem }} requests match no known pattern.
          action: Read GET /drift, and post recent days to POST /drift to learn them.

      - alert: WellwornNewHabits
        expr: max by (site) (wellworn_site_drift_detected) == 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: The latest driven days of {{ $labels.site }} do not follow its earlier habits.
          action: Read GET /drift, and post the site to POST /drift to learn them.

      - alert: WellwornTaskStuck
        expr: |
          max by (problem) (wellworn_training_heartbeat_age_seconds) > 120
          or
          max by (problem) (
            min_over_time(wellworn_tasks{state="running"}[30m]) > 0
            and ignoring (state) changes(wellworn_training_progress_ratio[30m]) == 0
            and ignoring (state) wellworn_training_progress_ratio offset 30m
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A running {{ $labels.problem }} task has lost its worker, or makes no progress.
          action: Read the workers' logs, and restart them or cancel the task.

      - alert: WellwornTaskNotStarted
        expr: |
          max by (problem) (wellworn_tasks{state="queued"}) > 0
          and on () sum(wellworn_tasks{state="running"}) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A {{ $labels.problem }} task is queued, and nothing is training.
          action: Check that a worker is up and can reach Redis.

  - name: wellworn-serving
    rules:
      - alert: WellwornSlowSolves
        # Search takes as long as the caller allows, so only the policy's own plans are held to a time.
        expr: histogram_quantile(0.99, sum by (le) (rate(wellworn_solve_seconds_bucket{solver="policy"}[5m]))) > 0.5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One solve in a hundred takes over {{ $value | humanizeDuration }}.
          action: Add replicas or cores if wellworn_solves_in_progress is high.

      - alert: WellwornRequestsFailing
        expr: |
          sum(rate(wellworn_http_requests_total{route!~"/healthz|/readyz|/metrics", status=~"429|5.."}[5m]))
          / sum(rate(wellworn_http_requests_total{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.01
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests are turned away or fail."
          action: See which code rises in wellworn_errors_total.

      - alert: WellwornJobNotStarted
        expr: max(wellworn_jobs{state="queued"}) > 0 and max(wellworn_jobs{state="running"}) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Long solves are queued, and none is running.
          action: Check that a worker is up, takes solves, and can reach the database.

      - alert: WellwornDatabaseDown
        expr: wellworn_database_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot read or cannot write the database."
          action: Solving goes on with the last live model. Learning and promotion resume when the database is back.

      - alert: WellwornNotReady
        # A replica reports the version of each problem's model once it has loaded it, and needs both.
        expr: |
          wellworn_database_up
          unless on (job, instance) count by (job, instance) (wellworn_model_version) == 2
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} runs, but has not loaded the live models."
          action: Its log says whether the database or the checkpoint store is the cause.

      - alert: WellwornFilesMissing
        expr: max by (problem) (wellworn_missing_files) > 0
        labels:
          severity: critical
        annotations:
          summary: Files of the live {{ $labels.problem }} version are gone from the checkpoint store.
          action: Restart nothing. Put back the files that GET /models names, or promote another version.

      - alert: WellwornReplicasDisagree
        expr: max by (problem) (wellworn_model_version) != min by (problem) (wellworn_model_version)
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Replicas serve different {{ $labels.problem }} models.
          action: Check that every replica can read the checkpoints.

      - alert: WellwornDown
        # A target is a replica if it has answered as one, whatever its scrape job is called, or if that name says so.
        expr: |
          up == 0 and on (job, instance) last_over_time(wellworn_database_up[7d])
          or up{job=~".*wellworn.*"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          action: Read its log.
