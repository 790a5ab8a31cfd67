"""A day with the habits' prices on its legs and visits, which the search can weigh against the objective."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array, csr_array

from wellworn.habits.memory import Driver
from wellworn.habits.prices import HabitPrices, Prices
from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Instance
from wellworn.problem.preferences import Preferences, SparsePrices
from wellworn.problem.units import single_out
from wellworn.search.search import Itinerary, Search
from wellworn.solver.drivers import Assignment, assign
from wellworn.solver.matching import MOST_PAIRINGS, MOST_TRIED_VISITS, match_vehicles

_NOBODYS_SKILL = frozenset({-(2**64)})  # No request can name it.
_DRIVER_WEIGHTS = (0.03, 0.3), (12, 2)
"""At these budgets, a nat of a driver counts as so many of a leg. A small budget goes first to the usual vans."""

_LEAST_CLAIM = 0.3
"""A driver who saves no stop this share of its price is not worth telling apart from the other units."""

_MOST_OWN_LEGS = 200_000  # from and to the vehicles' own places


class PricedDay:
    """`plain` is the day without habits, and `cheapest` its plan. Only the stops of that plan can be served here.

    The fleet has an entry for each usual driver, so routes have other kinds than in `plain`.
    """

    def __init__(
        self, plain: Search, cheapest: Sequence[Assignment], prices: HabitPrices, drivers: Sequence[Driver]
    ) -> None:
        self._plain = plain
        self._legs = prices.legs
        instance = _serving_only(plain.instance, {stop for each in cheapest for stop in each.route.stops})
        self._search_legs = _with_own_places(prices.legs, instance)
        self._visits: Prices | None = None
        is_driver_given = any(hint.vehicle is not None for hint in instance.hints)
        if prices.drivers is not None and instance.has_fleet and not is_driver_given:
            weight = float(np.interp(instance.options.habit_budget, *_DRIVER_WEIGHTS))
            instance, self._visits = _with_usual_drivers(instance, prices.drivers.times(weight), drivers)
        self._instance = instance

        self._any_search = self.search(weight=0)
        fleet = self._any_search.data.fleet
        self._counts = fleet.counts
        self._vehicle_of_kind = np.unique(fleet.type_of, return_index=True)[1]
        self._plain_kinds = np.array(
            [plain.data.fleet.type_of[self._plain_position(position)] for position in self._vehicle_of_kind]
        )
        self.cheapest = [
            route._replace(kind=fleet.type_of[self._position(vehicle, unit)]) for vehicle, unit, route in cheapest
        ]

    def search(self, weight: float) -> Search:
        """One nat costs `weight` in the objective's unit."""
        places = len(self._instance.geometry)
        visits = None if self._visits is None else _weighted(self._visits, weight, places)
        preferences = Preferences(_weighted(self._search_legs, weight, places), visits)
        return self._plain.of(replace(self._instance, preferences=preferences))

    def objective(self, routes: Sequence[Itinerary]) -> float:
        """Without the habits."""
        instance = self._plain.instance
        of_routes = self._plain.objectives([self._on_plain_kind(route) for route in routes])
        if instance.options.objective == "longest":
            return max(of_routes)
        served = {stop for route in routes for stop in route.stops}
        return math.fsum(of_routes) + instance.skip_cost_of(instance.skip_costs.keys() - served)

    def strangeness(self, routes: Sequence[Itinerary]) -> float:
        """The habits' price of a plan, in nats."""
        path = np.concatenate([np.insert(route.stops, [0, *route.reloads], 0) for route in routes])
        price = self._legs.at(path, np.roll(path, -1)).sum()
        if self._visits is not None:
            vehicles = self._vehicle_of_kind[[route.kind for route in routes]]
            price += self._visits.at(path[path > 0], np.repeat(vehicles, [len(route.stops) for route in routes])).sum()
        return float(price)

    def on_usual_vehicles(self, routes: list[Itinerary], weight: float) -> list[Itinerary]:
        """The same routes, each on the vehicle that is best at this weight. Between like vehicles that is free."""
        if self._visits is None:
            return routes
        counts = [min(count, len(routes)) for count in self._counts]
        if len(routes) * sum(counts) > MOST_PAIRINGS:
            return routes
        stops = np.concatenate([route.stops for route in routes])
        route_of = np.repeat(np.arange(len(routes)), [len(route.stops) for route in routes])
        on_route = csr_array((np.ones(len(stops)), (route_of, stops)), shape=(len(routes), len(self._visits.usual)))
        savings = (on_route @ self._visits.savings).toarray()[:, self._vehicle_of_kind]
        totals = self._costs_by_plain_kind(routes)[:, self._plain_kinds] - weight * savings
        kinds = match_vehicles(totals, counts)
        return [route._replace(kind=kinds[number]) for number, route in enumerate(routes)]

    def assignments(self, routes: list[Itinerary]) -> list[Assignment]:
        """As the day without habits numbers its vehicles."""
        return sorted(
            Assignment(self._plain_position(vehicle), unit, self._on_plain_kind(route))
            for vehicle, unit, route in assign(self._any_search, routes)
        )

    def _costs_by_plain_kind(self, routes: list[Itinerary]) -> Floats:
        """Against the route's own kind. `inf` where a kind cannot drive it, or the day is too large to try."""
        kinds = range(len(self._plain.data.fleet.types))
        own_kinds = self._plain_kinds[[route.kind for route in routes]]
        if len(kinds) == 1 or len(kinds) * self._instance.size > MOST_TRIED_VISITS:
            return np.where(own_kinds[:, None] == kinds, 0, np.inf)
        trials = [route._replace(kind=kind) for route in routes for kind in kinds]
        costs = np.reshape(self._plain.day.costs(trials), (len(routes), len(kinds)))
        return np.asarray(costs - costs[np.arange(len(routes)), own_kinds, None])

    def _on_plain_kind(self, route: Itinerary) -> Itinerary:
        return route._replace(kind=int(self._plain_kinds[route.kind]))

    def _position(self, plain_position: int, unit: int) -> int:
        return _same_unit(self._plain.instance, plain_position, unit, self._instance)

    def _plain_position(self, position: int) -> int:
        return _same_unit(self._instance, position, self._instance.vehicles[position].first_unit, self._plain.instance)


def _same_unit(instance: Instance, position: int, unit: int, other: Instance) -> int:
    """The position in the other day's fleet, which is the same or split differently."""
    if len(instance.vehicles) == len(other.vehicles):
        return position
    found = other.position_of(instance.vehicles[position].id, unit)
    assert found is not None
    return found


def _serving_only(instance: Instance, served: set[int]) -> Instance:
    """Otherwise a search would leave out the unfamiliar orders, where not all fit or some have a `skip_cost`."""
    left_out = set(range(1, instance.size + 1)) - served
    return replace(instance, skills={**instance.skills, **dict.fromkeys(left_out, _NOBODYS_SKILL)}, skip_costs={})


def _with_own_places(legs: Prices, instance: Instance) -> Prices:
    """A vehicle's own start, end or depot stands for the depot. With very many, only the likeliest legs are copied."""
    places = len(instance.geometry)
    own_places = np.arange(instance.size + 1, places)
    if not len(own_places):
        return legs
    cells = legs.savings.tocoo()
    at_depot = np.flatnonzero((cells.row == 0) | (cells.col == 0))
    copied = at_depot[np.argsort(-cells.data[at_depot])[: _MOST_OWN_LEGS // len(own_places)]]

    def with_copies(ends: Ints) -> Ints:
        return np.append(ends, np.where(ends[copied] == 0, own_places[:, None], ends[copied]))

    savings = np.append(cells.data, np.tile(cells.data[copied], len(own_places)))
    table = coo_array((savings, (with_copies(cells.row), with_copies(cells.col))), shape=(places, places))
    return Prices(np.append(legs.usual, np.full(len(own_places), legs.usual[0])), table.tocsr())


def _with_usual_drivers(
    instance: Instance, prices: Prices, drivers: Sequence[Driver]
) -> tuple[Instance, Prices | None]:
    """The fleet with an entry for each driver who has a claim to some stop, and the prices by those entries."""
    entry_of = {str(vehicle.id): position for position, vehicle in enumerate(instance.vehicles)}
    claims = prices.savings.max(axis=0).toarray().ravel() / prices.usual.max()
    at_work = {
        number: (entry_of[vehicle], unit)
        for number, (vehicle, unit) in enumerate(drivers)
        if claims[number] > _LEAST_CLAIM and vehicle in entry_of and unit <= instance.vehicles[entry_of[vehicle]].count
    }
    if not at_work:
        return instance, None
    split = single_out(instance, {(entry, unit) for entry, unit in at_work.values() if unit})
    drives = np.zeros((len(drivers), len(split.vehicles)))
    for number, (entry, unit) in at_work.items():
        name = instance.vehicles[entry].id
        drives[number] = [vehicle.id == name and (not unit or unit in vehicle.units) for vehicle in split.vehicles]
    savings = prices.savings @ csr_array(drives)
    savings.data = savings.data.clip(max=prices.usual.max())
    return split, Prices(prices.usual, savings)


def _weighted(prices: Prices, weight: float, places: int) -> SparsePrices:
    cells = prices.savings.tocoo()
    usual = np.pad(prices.usual, (0, places - len(prices.usual)))
    savings = np.minimum(cells.data, usual[cells.row])  # Against rounding errors, since no price may be negative.
    return SparsePrices(weight * usual, cells.row.astype(np.int64), cells.col.astype(np.int64), -weight * savings)
