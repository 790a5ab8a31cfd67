"""A request's stops, read by place: their ids, windows, loads and pairs."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from wellworn.errors import InputError
from wellworn.problem.fields import STOP_FIELDS
from wellworn.problem.fleet import ALWAYS, Span
from wellworn.problem.loads import Loads
from wellworn.problem.schema import Stop
from wellworn.problem.validation import refusal, unique_ids

Amounts = list[float]


class Stops:
    """A stop's place is its position in the request, counted from 1."""

    def __init__(self, entries: Sequence[Stop]) -> None:
        self._entries = entries
        self.ids = unique_ids("stops", entries)
        # Most requests use few of the fields, and the others then cost no pass over the stops.
        self._fields_in_use = set().union(*(entry.model_fields_set for entry in entries))

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def place_of(self) -> dict[str, int]:
        """By the text of each id."""
        return {str(name): place for place, name in enumerate(self.ids, 1)}

    def places_of(self, names: Iterable[str | int]) -> tuple[int, ...]:
        """Of those that are stops."""
        return tuple(self.place_of[str(name)] for name in names if str(name) in self.place_of)

    def as_given(self, name: str | int) -> str | int:
        """A stop's id as the stop has it, which may be 7 for "7". Any other name stays."""
        return self.ids[self.place_of[str(name)] - 1] if str(name) in self.place_of else name

    def given(self, field: str) -> dict[int, Any]:
        """The field's value at each place where it is not null."""
        if field not in self._fields_in_use:
            return {}
        values = (getattr(entry, field) for entry in self._entries)
        return {place: value for place, value in enumerate(values, 1) if value is not None}

    def in_effect(self, field: str) -> dict[int, Any]:
        """The field's value at each place where it is neither null, 0 nor empty."""
        return {place: value for place, value in self.given(field).items() if value}

    def refusal(self, place: int, field: str, message: str) -> InputError:
        return refusal(f"stops[{place - 1}].{field}", message, self.ids[place - 1])

    def outer_windows(self) -> list[Span]:
        """For each stop, from its first opening to its last closing."""
        outer = [entry.window or ALWAYS for entry in self._entries]
        for place, spans in self.given("windows").items():
            outer[place - 1] = (spans[0][0], spans[-1][1])
        return outer

    def rules(self) -> dict[str, Any]:
        """The `StopRules`, by attribute."""
        rules = {}
        for rule in STOP_FIELDS:
            values = ((place, rule.read(value)) for place, value in self.given(rule.name).items())
            rules[rule.attribute] = {place: value for place, value in values if value is not None}
        only_collect = {
            place: True for place in self.given("collect") if not any(_as_list(self._entries[place - 1].demand))
        }
        return rules | {"pickups": self.pickups(), "needs_no_goods": only_collect}

    def pickups(self) -> dict[int, int]:
        """For each paired delivery, the place of its pickup."""
        delivery_of: dict[int, int] = {}
        for delivery, name in self.given("pickup_at").items():
            pickup = self.place_of.get(str(name))
            if pickup is None:
                raise self.refusal(delivery, "pickup_at", f"no stop has the id {name!r}")
            if pickup == delivery:
                raise self.refusal(delivery, "pickup_at", "names the stop itself")
            if pickup in delivery_of:
                other = self.ids[delivery_of[pickup] - 1]
                message = f"{name!r} is already the pickup of {other!r}: give each delivery a pickup stop of its own"
                raise self.refusal(delivery, "pickup_at", message)
            entry = self._entries[pickup - 1]
            if entry.pickup_at is not None:
                raise self.refusal(delivery, "pickup_at", f"{name!r} has a pickup_at itself, and so cannot be a pickup")
            if any(_as_list(entry.demand)):
                message = f"{name!r} has a demand of its own, but a pickup takes on only the demand of its delivery"
                raise self.refusal(delivery, "pickup_at", message)
            delivery_of[pickup] = delivery
        return {delivery: pickup for pickup, delivery in delivery_of.items()}

    def loads(self, capacities: Sequence[Amounts | None], places: int) -> Loads:
        """`places` also counts the depot and the vehicles' own places, which have no load."""
        given = {field: self.in_effect(field) for field in ("demand", "collect")}
        capacity = next((room for room in capacities if room is not None), None)
        if capacity is None:
            sizes = (len(_as_list(load)) for loads in given.values() for load in loads.values())
            dimensions = max(sizes, default=1)
            standard = "another stop's"
        else:
            dimensions = len(capacity)
            standard = "the capacity"
        rows = {}
        for field, loads in given.items():
            rows[field] = [[0.0] * dimensions] * places
            for place, load in loads.items():
                amounts = _as_list(load)
                if len(amounts) != dimensions:
                    raise self.refusal(place, field, f"has {len(amounts)} dimensions, but {standard} has {dimensions}")
                rows[field][place] = amounts
        has_collects = any(any(rows["collect"][place]) for place in given["collect"])
        return Loads.of(rows["demand"], capacities, rows["collect"] if has_collects else None)


def _as_list(load: float | Amounts) -> Amounts:
    return load if isinstance(load, list) else [load]
