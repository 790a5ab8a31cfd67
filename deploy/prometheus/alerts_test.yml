# promtool test rules alerts_test.yml
rule_files:
  - alerts.yml

tests:
  - name: forgetting past the gate's tolerance fires once, however many replicas report it
    interval: 1m
    input_series:
      - series: wellworn_task_forgetting_ratio{instance="a", problem="cvrp", task="ghent"}
        values: 0x9 0.012x10
      - series: wellworn_task_forgetting_ratio{instance="b", problem="cvrp", task="ghent"}
        values: 0x9 0.012x10
      - series: wellworn_task_forgetting_ratio{instance="a", problem="cvrp", task="leuven"}
        values: 0.003x20
    alert_rule_test:
      - eval_time: 12m
        alertname: WellwornForgetting
      - eval_time: 16m
        alertname: WellwornForgetting
        exp_alerts:
          - exp_labels: {problem: cvrp, task: ghent, severity: warning}
            exp_annotations:
              summary: The live cvrp model is 1.2% worse on ghent than it was.
              action: Compare versions in GET /forgetting, and roll back with POST /models/{version}/promote.

  - name: drift fires when it lasts
    interval: 1m
    input_series:
      - series: wellworn_drift_detected{problem="cvrp"}
        values: 1x20
      - series: wellworn_drift_detected{problem="tsp"}
        values: 1x5 0x15
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, problem) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornDrift", problem="cvrp"}', value: 1}

  - name: a site's new habits are reported once for all replicas
    interval: 1m
    input_series:
      - series: wellworn_site_drift_detected{site="north", instance="a"}
        values: 1x20
      - series: wellworn_site_drift_detected{site="north", instance="b"}
        values: 1x20
      - series: wellworn_site_drift_detected{site="south", instance="a"}
        values: 0x20
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, site) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornNewHabits", site="north"}', value: 1}

  - name: a task without progress is stuck, and a slow one is not
    interval: 1m
    input_series:
      - series: wellworn_tasks{problem="cvrp", state="running"}
        values: 1x40
      - series: wellworn_training_progress_ratio{problem="cvrp"}
        values: 0.4x40
      - series: wellworn_tasks{problem="tsp", state="running"}
        values: 1x40
      - series: wellworn_training_progress_ratio{problem="tsp"}
        values: 0+0.001x40
      - series: wellworn_tasks{problem="tsp", state="queued"}
        values: 2x40
    promql_expr_test:
      - eval_time: 20m
        expr: ALERTS
      - eval_time: 40m
        expr: count by (alertname, problem) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornTaskStuck", problem="cvrp"}', value: 1}

  - name: a task without a heartbeat is stuck
    interval: 1m
    input_series:
      - series: wellworn_training_heartbeat_age_seconds{problem="cvrp"}
        values: 0+60x10
      - series: wellworn_training_heartbeat_age_seconds{problem="tsp"}
        values: 5x10
    promql_expr_test:
      - eval_time: 10m
        expr: count by (alertname, problem) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornTaskStuck", problem="cvrp"}', value: 1}

  - name: a queued task that no worker takes
    interval: 1m
    input_series:
      - series: wellworn_tasks{problem="cvrp", state="queued"}
        values: 1x12
      - series: wellworn_tasks{problem="cvrp", state="running"}
        values: 0x12
    promql_expr_test:
      - eval_time: 12m
        expr: count by (alertname, problem) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornTaskNotStarted", problem="cvrp"}', value: 1}

  - name: slow policy solves fire, and long searches do not
    interval: 1m
    input_series:
      - series: wellworn_solve_seconds_bucket{solver="policy", le="0.1"}
        values: 0+100x20 2050+50x20
      - series: wellworn_solve_seconds_bucket{solver="policy", le="1.0"}
        values: 0+100x41
      - series: wellworn_solve_seconds_bucket{solver="policy", le="+Inf"}
        values: 0+100x41
      - series: wellworn_solve_seconds_bucket{solver="policy+search", le="+Inf"}
        values: 0+100x41
    promql_expr_test:
      - eval_time: 20m
        expr: ALERTS
      - eval_time: 40m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornSlowSolves"}', value: 1}

  - name: refusals for load fire, and callers' own mistakes do not
    interval: 1m
    input_series:
      - series: wellworn_http_requests_total{route="/solve", status="200"}
        values: 0+100x41
      - series: wellworn_http_requests_total{route="/solve", status="422"}
        values: 0+50x41
      - series: wellworn_http_requests_total{route="/solve", status="429"}
        values: 0x20 10+10x20
    promql_expr_test:
      - eval_time: 20m
        expr: ALERTS
      - eval_time: 40m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornRequestsFailing"}', value: 1}

  - name: jobs that no worker takes fire, and jobs that wait their turn do not
    interval: 1m
    input_series:
      - series: wellworn_jobs{state="queued"}
        values: 3x20
      - series: wellworn_jobs{state="running"}
        values: 2x10 0x9
    promql_expr_test:
      - eval_time: 10m
        expr: ALERTS
      - eval_time: 20m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornJobNotStarted"}', value: 1}

  - name: a replica that is not ready fires its own alert, and its probes are no failing requests
    interval: 1m
    input_series:
      - series: wellworn_database_up{instance="ready"}
        values: 1x20
      - series: wellworn_model_version{instance="ready", problem="cvrp"}
        values: 1x20
      - series: wellworn_model_version{instance="ready", problem="tsp"}
        values: 2x20
      - series: wellworn_http_requests_total{instance="ready", route="/solve", status="200"}
        values: 0+100x20
      - series: wellworn_database_up{instance="waiting"}
        values: 1x20
      - series: wellworn_http_requests_total{instance="waiting", route="/readyz", status="503"}
        values: 0+12x20
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, instance) (ALERTS)
        exp_samples:
          - {labels: '{alertname="WellwornNotReady", instance="waiting"}', value: 1}

  - name: a replica that is down, cut off or behind
    interval: 1m
    input_series:
      - series: up{job="wellworn", instance="a"}
        values: 0x5
      - series: wellworn_database_up{instance="b"}
        values: 0x5
      - series: wellworn_model_version{instance="b", problem="cvrp"}
        values: 1x5
      - series: wellworn_model_version{instance="b", problem="tsp"}
        values: 2x5
      - series: wellworn_model_version{instance="c", problem="cvrp"}
        values: 3x5
    promql_expr_test:
      - eval_time: 5m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornDown"}', value: 1}
          - {labels: '{alertname="WellwornDatabaseDown"}', value: 1}
          - {labels: '{alertname="WellwornReplicasDisagree"}', value: 1}

  - name: under a scrape job of any name, a replica that is down fires, and another application does not
    interval: 1m
    input_series:
      - series: up{job="pods", instance="replica"}
        values: 1 0x20
      - series: wellworn_database_up{job="pods", instance="replica"}
        values: 1 stale
      - series: up{job="pods", instance="other"}
        values: 1 0x20
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, instance) (ALERTS)
        exp_samples:
          - {labels: '{alertname="WellwornDown", instance="replica"}', value: 1}

  - name: missing files fire at once
    interval: 1m
    input_series:
      - series: wellworn_missing_files{problem="cvrp"}
        values: 0 1
    promql_expr_test:
      - eval_time: 1m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="WellwornFilesMissing"}', value: 1}
