"""Builds the dashboards. After a change, run `python deploy/grafana/build.py` and commit the JSON.

Replicas count their own requests, so those figures are summed. All report the same figures about models and tasks,
so of those the maximum is taken.
"""

from pathlib import Path

from grafana_foundation_sdk.builders import bargauge, common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import (
    BigValueColorMode,
    BigValueGraphMode,
    BigValueTextMode,
    DataSourceRef,
    LegendDisplayMode,
    LineInterpolation,
    VizOrientation,
)
from grafana_foundation_sdk.models.dashboard import (
    DashboardLinkType,
    DynamicConfigValue,
    FieldColorModeId,
    VariableRefresh,
)

FOLDER = Path(__file__).parent / "dashboards"
PROMETHEUS = DataSourceRef(type_val="prometheus", uid="prometheus")
PROBLEM = 'problem="$problem"'
SITE = 'site=~"$site"'

Panel = bargauge.Panel | stat.Panel | timeseries.Panel
Queries = dict[str, str]
"""Each legend, and its PromQL."""


def forgetting() -> dashboard.Dashboard:
    gaps = {"{{task}}": f"max by (task) (wellworn_task_gap_ratio{{{PROBLEM}}})"}
    lost = {"{{task}}": f"max by (task) (wellworn_task_forgetting_ratio{{{PROBLEM}}})"}
    lifelong = {"{{metric}}": f"max by (metric) (wellworn_lifelong_ratio{{{PROBLEM}}})"}
    version = {"version": f"max(wellworn_model_version{{{PROBLEM}}})"}
    panels = [
        number("Live version", "none", version).span(4),
        number("Lifelong metrics", "percentunit", lifelong)
        .span(20)
        .description(
            "AP: mean gap now. AF and AMF: mean forgetting, now and at its worst. APl: mean gap right after learning. "
            "AG: mean gap right before. BWT and FWT: backward and forward transfer."
        ),
        steps("Gap per task across versions", "percentunit", gaps | version)
        .span(24)
        .height(11)
        .description("How much longer the live model's plans are than the reference plans. Each step is a promotion.")
        .override_by_name("version", on_right_axis()),
        bars("Gap now", "percentunit", gaps),
        steps("Forgetting per task", "percentunit", lost),
    ]
    return board("forgetting", "now-30d", panels).with_variable(problem_variable())


def serving() -> dashboard.Dashboard:
    policy_buckets = rate("le", 'wellworn_solve_seconds_bucket{solver="policy"}')
    latency = {f"p{rank}": f"histogram_quantile({rank / 100}, {policy_buckets})" for rank in (50, 95, 99)}
    mean_time = f"{rate('solver', 'wellworn_solve_seconds_sum')} / {rate('solver', 'wellworn_solve_seconds_count')}"
    unassigned = rate("reason", "wellworn_unassigned_stops_total")
    panels = [
        number("Replicas", "none", {"replicas": "count(wellworn_database_up)"}),
        number("Replicas that reach the database", "none", {"replicas": "sum(wellworn_database_up)"}),
        lines("Plans", "reqps", {"{{solver}}": rate("solver", "wellworn_solve_seconds_count")}),
        lines("Time to a plan, policy alone", "s", latency),
        lines("Mean time to a plan", "s", {"{{solver}}": mean_time}),
        lines("Solves in progress", "none", {"{{lane}}": "sum by (lane) (wellworn_solves_in_progress)"}),
        lines("Requests", "reqps", {"{{route}} {{status}}": rate("route, status", "wellworn_http_requests_total")}),
        lines("Errors", "reqps", {"{{code}}": rate("code", "wellworn_errors_total")}),
        lines("Unassigned stops a minute", "none", {"{{reason}}": f"60 * {unassigned}"}),
        steps("Jobs", "none", {"{{state}}": "max by (state) (wellworn_jobs)"}),
        steps("Version served", "none", {"{{instance}} {{problem}}": "wellworn_model_version"}),
        lines("Memory", "bytes", {"{{instance}}": "process_resident_memory_bytes and wellworn_database_up"}),
    ]
    return board("serving", "now-6h", panels)


def training() -> dashboard.Dashboard:
    def by(label: str, metric: str) -> Queries:
        legend = "{{" + label + "}}"
        return {legend: f"max by ({label}) ({metric}{{{PROBLEM}}})"}

    panels = [
        number("Tasks", "none", by("state", "wellworn_tasks")).span(16),
        number("Gate verdicts", "none", by("verdict", "wellworn_gate_verdicts_total")).span(8),
        bars("Gain of each update", "percentunit", by("task", "wellworn_update_gain_ratio"), may_be_negative=True)
        .span(24)
        .description("By how much the update narrowed the gap on its own task's held-out days. Rejected ones too."),
        lines("Progress", "percentunit", by("problem", "wellworn_training_progress_ratio")).max(1),
        steps("Queue depth", "none", {"queued": f'max(wellworn_tasks{{{PROBLEM}, state="queued"}})'}),
        bars("Decision steps remembered", "short", by("task", "wellworn_buffer_steps")),
        lines("Time since the trainer's heartbeat", "s", by("problem", "wellworn_training_heartbeat_age_seconds")),
        steps("New pattern in traffic", "bool_yes_no", by("problem", "wellworn_drift_detected")).max(1),
        lines("Requests under watch", "none", by("problem", "wellworn_drift_window_instances")),
    ]
    return board("training", "now-24h", panels).with_variable(problem_variable())


def sites() -> dashboard.Dashboard:
    def of(metric: str, *labels: str) -> Queries:
        legend = " ".join("{{" + label + "}}" for label in ("site", *labels))
        return {legend: f"max by ({', '.join(['site', *labels])}) (wellworn_site_{metric}{{{SITE}}})"}

    def of_tasks(metric: str) -> Queries:
        tasks = f"max by (site, task) (wellworn_site_task{{{SITE}}})"
        return {"{{site}}": f"max by (site) ({tasks} * on (task) group_left max by (task) ({metric}))"}

    version = {"version": 'max(wellworn_model_version{problem="cvrp"})'}
    panels = [
        number("Driven days", "none", of("days")),
        number("New habits", "bool_yes_no", of("drift_detected")),
        steps("Driven legs that the plans lacked", "percentunit", of("legs_missed_ratio")).description(
            "Of the last four weeks' days for which a plan was made."
        ),
        steps("Customers on another vehicle than planned", "percentunit", of("other_vehicle_ratio")),
        steps("Held-out days across versions", "percentunit", of_tasks("wellworn_task_gap_ratio") | version)
        .description("1 less the chance that the live model gives to what was driven. Each step is a promotion.")
        .override_by_name("version", on_right_axis()),
        steps("Forgetting across versions", "percentunit", of_tasks("wellworn_task_forgetting_ratio")),
        steps("Error of the arrivals", "s", of("arrival_error_seconds", "times")).description(
            "The latest dates' routes, as the given times and as those learned from earlier dates foretell them."
        ),
        steps("Late stops, recorded and foretold", "percentunit", of("late_ratio", "times")),
        bars("Pace by the hour", "none", of("pace_ratio", "hour"))
        .height(14)
        .description("How many times as long as given a drive takes on a workday."),
        bars("Slowest customers: time beyond the stated", "s", of("visit_excess_seconds", "rank"))
        .description("GET /sites/{site} and `wellworn sites` have their names, in this order.")
        .height(10),
        number("Customers who take much longer than stated", "none", of("slow_customers")),
    ]
    return board("sites", "now-30d", panels).with_variable(site_variable())


def rate(labels: str, counter: str) -> str:
    return f"sum by ({labels}) (rate({counter}[$__rate_interval]))"


def board(name: str, since: str, panels: list[Panel]) -> dashboard.Dashboard:
    siblings = dashboard.DashboardLink("Wellworn").type(DashboardLinkType.DASHBOARDS).tags(["wellworn"])
    built = dashboard.Dashboard(f"Wellworn: {name}").uid(f"wellworn-{name}").tags(["wellworn"]).link(siblings)
    for panel_id, panel in enumerate(panels, 1):
        built.with_panel(panel.id(panel_id))
    return built.time(since, "now").refresh("30s")


def problem_variable() -> dashboard.CustomVariable:
    return dashboard.CustomVariable("problem").label("Problem").values("cvrp,tsp")


def site_variable() -> dashboard.QueryVariable:
    variable = dashboard.QueryVariable("site").label("Site").datasource(PROMETHEUS)
    variable.query("label_values(wellworn_site_days, site)").refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
    return variable.multi(True).include_all(True)


def number(title: str, unit: str, queries: Queries) -> stat.Panel:
    panel = stat.Panel().height(4).reduce_options(latest()).text_mode(BigValueTextMode.VALUE_AND_NAME)
    panel.color_mode(BigValueColorMode.NONE).graph_mode(BigValueGraphMode.NONE)
    return filled(panel, title, unit, queries)


def bars(title: str, unit: str, queries: Queries, *, may_be_negative: bool = False) -> bargauge.Panel:
    blue = dashboard.FieldColor().mode(FieldColorModeId.FIXED).fixed_color("blue")
    panel = bargauge.Panel().height(9).reduce_options(latest()).orientation(VizOrientation.HORIZONTAL)
    if not may_be_negative:
        panel.min(0)
    return filled(panel.color_scheme(blue), title, unit, queries)


def lines(title: str, unit: str, queries: Queries) -> timeseries.Panel:
    legend = common.VizLegendOptions().show_legend(True).display_mode(LegendDisplayMode.LIST)
    return filled(timeseries.Panel().height(9).axis_soft_min(0).legend(legend), title, unit, queries)


def steps(title: str, unit: str, queries: Queries) -> timeseries.Panel:
    return lines(title, unit, queries).line_interpolation(LineInterpolation.STEP_AFTER)


def filled(panel: Panel, title: str, unit: str, queries: Queries) -> Panel:
    for ref_id, (legend, expr) in zip("ABCDEF", queries.items(), strict=False):
        query = prometheus.Dataquery().ref_id(ref_id).expr(expr).legend_format(legend)
        panel.with_target(query.range() if isinstance(panel, timeseries.Panel) else query.instant())
    return panel.title(title).unit(unit).span(12).datasource(PROMETHEUS)


def latest() -> common.ReduceDataOptions:
    return common.ReduceDataOptions().calcs(["lastNotNull"])


def on_right_axis() -> list[DynamicConfigValue]:
    return [
        DynamicConfigValue("custom.axisPlacement", "right"),
        DynamicConfigValue("custom.lineStyle", {"fill": "dash", "dash": [4, 4]}),
        DynamicConfigValue("unit", "none"),
        DynamicConfigValue("decimals", 0),
    ]


def files() -> dict[str, str]:
    """Each dashboard's file name, and its JSON."""
    encoder = JSONEncoder(sort_keys=True, indent=2)
    boards = (forgetting, serving, sites, training)
    return {f"{make.__name__}.json": encoder.encode(make().build()) + "\n" for make in boards}


if __name__ == "__main__":
    for name, text in files().items():
        (FOLDER / name).write_text(text)
