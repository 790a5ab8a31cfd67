"""Which rules a day uses, and the origin from which the search counts its times."""

import math
from dataclasses import dataclass

import numpy as np

from wellworn.problem.instance import Instance

_LATE_ORIGIN = 1e6  # Times above this are not counted from the day's own midnight.


@dataclass(frozen=True)
class Rules:
    """They choose the search's code path. `native/search/problem_data.hpp` says what each means."""

    balances: bool
    has_windows: bool
    has_pairs: bool
    has_setups: bool
    has_releases: bool
    limits_break_loads: bool
    has_changing_loads: bool
    needs_timetable: bool
    fits_a_clock: bool

    @classmethod
    def of(cls, instance: Instance) -> "Rules":
        vehicles = instance.vehicles
        has_setups = bool(instance.setups) or any(profile.setups.any() for profile in instance.profiles)
        has_trips = any(vehicle.max_trips > 1 for vehicle in vehicles)
        breaks = [rest for vehicle in vehicles for rest in vehicle.breaks]
        limits_break_loads = any(rest.max_load is not None for rest in breaks)
        takes_loads_on = bool(instance.pickups) or instance.loads.collects is not None
        has_timed_stops = bool(
            instance.several_windows or instance.late_costs or instance.releases or instance.deadlines
        )
        minds_traffic = bool(instance.traffic) and not instance.is_plain
        has_changing_loads = takes_loads_on or has_trips or limits_break_loads or bool(instance.on_board)
        has_odd_breaks = any(len(each.breaks) > 1 for each in vehicles) or any(len(rest.windows) > 1 for rest in breaks)
        is_beyond_a_clock = has_timed_stops or has_setups or has_trips or has_odd_breaks
        needs_clock = bool(breaks) or minds_traffic
        balances = instance.options.objective == "longest"
        return cls(
            balances=balances,
            has_windows=instance.has_windows or bool(instance.releases),
            has_pairs=bool(instance.pickups),
            has_setups=has_setups,
            has_releases=bool(instance.releases),
            limits_break_loads=limits_break_loads,
            has_changing_loads=has_changing_loads,
            needs_timetable=is_beyond_a_clock or needs_clock,
            fits_a_clock=needs_clock and not (is_beyond_a_clock or has_changing_loads or balances),
        )


def time_origin(instance: Instance) -> float:
    """Zero, unless the day is in Unix time or the like, where a float's last digit is too coarse to add up legs."""
    shifts = [vehicle.shift for vehicle in instance.vehicles]
    times = np.concatenate([instance.windows.ravel(), np.ravel(shifts), list(instance.releases.values())])
    late_times = times[(times > _LATE_ORIGIN) & (times < math.inf)]
    is_mostly_late = 2 * len(late_times) > np.count_nonzero((times > 0) & (times < math.inf))
    opens_late = (instance.windows[:, 0] > _LATE_ORIGIN).any() or any(opens > _LATE_ORIGIN for opens, _ in shifts)
    return math.floor(late_times.min()) if is_mostly_late and opens_late else 0.0
