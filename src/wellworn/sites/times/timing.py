"""A request with the times that its site has learned."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from wellworn.problem.geometry import Floats
from wellworn.problem.instance import Instance
from wellworn.sites.driven import handled_loads, keys_of
from wellworn.sites.history import History
from wellworn.sites.names import coordinates_of, customers_of, zone_names
from wellworn.sites.recorded_times import DAY
from wellworn.sites.times.clock import Clock, Source, Widening, clock_of
from wellworn.sites.times.drives import SLOT_SECONDS, Drives, Ends
from wellworn.sites.times.spread import Spans
from wellworn.sites.times.visits import Calls, Visits

_MOST_PLACES_IN_A_TABLE = 3_200
"""Beyond that, a day with a `speed` gets a learned one, and no table of all its legs."""
_SAMPLED_PLACES = 50
_LEAST_SPEED = 1e-9
_PACE_STEP = 0.03
"""A smaller change of pace is left out: it may be chance, and fewer changes are searched faster."""
_MOST_DAYS_OF_TRAFFIC = 3


@dataclass(frozen=True, eq=False)
class Variation:
    """How much a site's times vary. It reads a day's expected times, whether those are the learned or the given."""

    drives: Drives | None
    visits: Visits | None
    widening: Widening
    usual_sd: float
    """Of an arrival, on the site's latest routes."""

    def of_drives(self, seconds: Floats) -> Spans:
        return self.drives.spans(seconds) if self.drives else Spans.certain(seconds)

    def of_visits(self, instance: Instance) -> Spans:
        """For the depot and each stop."""
        seconds = instance.services[: instance.size + 1]
        return self.visits.spans(seconds, _calls(instance)) if self.visits else Spans.certain(seconds)


@dataclass(frozen=True, eq=False)
class Timing:
    """`instance` has the expected times. `source` is `learned` if any of them is."""

    instance: Instance
    source: Source = "given"
    variation: Variation | None = None


def with_learned_times(instance: Instance, history: History | None) -> Timing:
    """Drives and visits each keep their given times unless the site's own have foretold its latest days better."""
    if history is None or not instance.is_timed or instance.options.times == "given" or instance.size == 0:
        return Timing(instance)
    clock = clock_of(history.before(instance.date), is_by_road=_is_by_road(instance))
    if clock is None or clock.trial is None:
        return Timing(instance)
    learned = _with_visits(_with_drives(instance, clock), clock)
    widening = clock.trial.widening(plans_breaks=any(vehicle.breaks for vehicle in instance.vehicles))
    variation = Variation(clock.models.drives, clock.models.visits, widening, clock.trial.usual_sd)
    return Timing(learned, "given" if learned is instance else "learned", variation)


def _is_by_road(instance: Instance) -> bool:
    return instance.durations is not None or instance.geometry.kind == "matrix"


def _calls(instance: Instance) -> Calls:
    return Calls(
        customers=keys_of(customers_of(instance)),
        zones=keys_of(zone_names(instance.zones, instance.size)),
        coordinates=coordinates_of(instance),
        loads=handled_loads(instance),
        services=instance.services[: instance.size + 1],
    )


def _with_visits(instance: Instance, clock: Clock) -> Instance:
    visits = clock.models.visits
    if visits is None or not clock.knows_visits():
        return instance
    calls = _calls(instance)
    services = instance.services.copy()
    services[instance.stops] = visits.seconds(calls._replace(services=visits.as_recorded(calls.services)))[1:].round()
    return replace(instance, services=services)


def _with_drives(instance: Instance, clock: Clock) -> Instance:
    drives = clock.models.drives
    if drives is None or (lengths_of := _lengths_by_ruler(instance, clock)) is None:
        return instance
    given_speed = _given_speed(lengths_of, drives.usual_seconds)
    if not clock.knows_drives(given_speed):
        return instance
    level = drives.slowness * given_speed / drives.speed
    traffic = _traffic(instance, drives, level)
    places = np.arange(len(instance.geometry))
    if instance.speed is not None and len(places) > _MOST_PLACES_IN_A_TABLE:
        return replace(instance, speed=instance.speed / level, traffic=traffic)
    customers = np.zeros(len(places), dtype=np.int64)
    customers[: instance.size + 1] = keys_of(customers_of(instance))
    coordinates = np.full((len(places), 2), np.nan) if instance.coordinates is None else instance.coordinates.values
    _, given = instance.legs(places[:, None], places)
    origins = Ends(customers[:, None], coordinates[:, None])
    durations = drives.seconds(lengths_of(given) / drives.speed, origins, Ends(customers, coordinates))
    return replace(instance, durations=durations, speed=None, traffic=traffic)


def _lengths_by_ruler(instance: Instance, clock: Clock) -> Callable[[Floats], Floats] | None:
    """From the request's seconds to what the clock's ruler measures. None if it cannot measure this request."""
    if clock.ruler == "road":
        return lambda seconds: seconds
    straight = instance.coordinates
    if straight is None or (straight.kind == "haversine") != clock.book.is_on_globe[-1]:
        return None
    if not _is_by_road(instance):
        return lambda seconds: seconds * (instance.speed or 1)
    # The records know only straight lines. A leg that is among the longer ones by road counts as such a line.
    places = np.arange(len(straight))
    origins = places[:: math.ceil(len(places) / _SAMPLED_PLACES), None]
    _, by_road = instance.legs(origins, places)
    is_open = np.isfinite(by_road) & (by_road > 0)
    if not is_open.any():
        return None
    known_seconds = np.sort(by_road[is_open])
    speeds = np.sort(straight.between(origins, places)[is_open]) / known_seconds
    return lambda seconds: seconds * np.interp(seconds, known_seconds, np.maximum(speeds, _LEAST_SPEED))


def _given_speed(lengths_of: Callable[[Floats], Floats], seconds: float) -> float:
    return float(lengths_of(np.array(seconds)) / seconds)


def _traffic(instance: Instance, drives: Drives, level: float) -> tuple[tuple[float, float], ...]:
    """The site's pace by the hour. Where the request's own `traffic` is slower, that holds.

    `level` is how many times as long as given the learned drives take at the average hour.
    """
    changes = dict(instance.traffic)
    own_pace: dict[float, float] = {}
    for number, midnight in enumerate(_midnights(instance)):
        weekday = None if instance.date is None else (instance.date.weekday() + number) % 7
        slots = midnight + SLOT_SECONDS * np.arange(DAY // SLOT_SECONDS + 1.0)
        own_pace |= zip(slots.tolist(), [*drives.pace(weekday).tolist(), 1], strict=True)
    traffic: list[tuple[float, float]] = []
    given = learned = held = 1.0
    for moment in sorted({*changes, *own_pace}):
        given = changes.get(moment, given)
        learned = own_pace.get(moment, learned)
        factor = learned if given == 1 else max(learned, given / level)
        if abs(math.log(factor / held)) > _PACE_STEP:
            held = round(factor, 3)
            traffic.append((moment, held))
    return tuple(traffic)


def _midnights(instance: Instance) -> range:
    """Of the days on which the request's clock runs. There are none if nothing says when its routes begin."""
    shifts = [vehicle.shift for vehicle in instance.vehicles]
    times = np.concatenate([instance.windows.ravel(), np.ravel(shifts), [instance.now or 0]])
    stated = times[(times > 0) & np.isfinite(times)]
    if len(stated) == 0:
        return range(0)
    first_day = int(stated.min() // DAY)
    days = min(math.ceil(stated.max() / DAY) - first_day, _MOST_DAYS_OF_TRAFFIC)
    return range(first_day * DAY, (first_day + days) * DAY, DAY)
