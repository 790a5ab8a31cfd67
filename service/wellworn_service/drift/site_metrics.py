"""A site's figures for Prometheus. They name no customer, because a deletion could not reach them there."""

from collections.abc import Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily

from wellworn.sites.times.report import TimesReport
from wellworn.store.site_report import SiteReport, mean_of_known

Review = dict[str, dict[str, float]]
"""By a metric's name, its values by their label besides `site`. Where it has no such label, that is empty."""

_METRICS = {
    "days": (None, "Driven days that are stored."),
    "drift_detected": (None, "1 while the latest driven days do not follow the earlier habits."),
    "legs_missed_ratio": (None, "The driven legs that the last four weeks' plans lacked."),
    "other_vehicle_ratio": (None, "The customers whom another vehicle served than those plans said."),
    "pace_ratio": ("hour", "How many times as long as given a drive takes on a workday."),
    "slow_customers": (None, "Customers whose visits take much longer than stated."),
    "visit_excess_seconds": ("rank", "By how much the slowest customers' visits take longer than stated."),
    "arrival_error_seconds": ("times", "The mean error of the latest dates' arrivals, by given and by learned times."),
    "late_ratio": ("times", "The latest dates' late stops: as recorded, and as given and learned times foretold."),
}
_RANKED_CUSTOMERS = 10
_Sample = tuple[str, str, float | None]


def review_of(report: SiteReport) -> Review:
    review: Review = {}
    for name, label, value in _samples(report):
        if value is not None:
            review.setdefault(name, {})[label] = float(value)
    return review


def has_drifted(review: Review) -> bool:
    return review.get("drift_detected") == {"": 1}


def gauges_of(reviews: Mapping[str, Review], site_of_task: Mapping[str, str]) -> list[GaugeMetricFamily]:
    tasks = GaugeMetricFamily("wellworn_site_task", "1 for each task of a site.", labels=["site", "task"])
    for task, site in site_of_task.items():
        tasks.add_metric([site, task], 1)
    gauges = [tasks]
    for name, (label, meaning) in _METRICS.items():
        gauge = GaugeMetricFamily(f"wellworn_site_{name}", meaning, labels=["site", label] if label else ["site"])
        for site, review in reviews.items():
            for label_value, value in review.get(name, {}).items():
                gauge.add_metric([site, label_value] if label else [site], value)
        gauges.append(gauge)
    return gauges


def _samples(report: SiteReport) -> Iterator[_Sample]:
    yield "days", "", report.days
    yield "drift_detected", "", report.drift.verdict == "new"
    if report.nearness:
        yield "legs_missed_ratio", "", report.nearness.legs_missed
        yield "other_vehicle_ratio", "", report.nearness.other_vehicle
    if report.times:
        yield from _samples_of_times(report.times)


def _samples_of_times(times: TimesReport) -> Iterator[_Sample]:
    for pace in times.pace:
        yield "pace_ratio", f"{pace.hour:02}", pace.workday
    yield "slow_customers", "", times.slow_customers
    for rank, visit in enumerate(times.long_visits[:_RANKED_CUSTOMERS], 1):
        yield "visit_excess_seconds", f"{rank:02}", visit.learned - visit.stated
    yield "late_ratio", "recorded", mean_of_known(date.late for date in times.recent)
    given = [date.given for date in times.recent if date.given]
    learned = [date.learned for date in times.recent if date.learned]
    for source, foretold in ("given", given), ("learned", learned):
        yield "arrival_error_seconds", source, mean_of_known(each.error for each in foretold)
        yield "late_ratio", source, mean_of_known(each.late for each in foretold)
