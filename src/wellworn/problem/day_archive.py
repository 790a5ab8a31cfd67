"""The stored form of a day with rules. A day's key is the digest of these bytes, so they must never change.

The fields of the first release are always written. A later field has a default, and is written only where it differs
from that. So a day that does not use it keeps its key, and a release that does not know it refuses the day.
"""

from collections.abc import Collection, Mapping
from dataclasses import asdict, is_dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from wellworn.archive import Arrays, pack, unpack
from wellworn.errors import CorruptError
from wellworn.problem.fields import STOP_FIELDS, Kind
from wellworn.problem.fleet import Break, Hint, Profile, Vehicle
from wellworn.problem.geometry import Geometry
from wellworn.problem.instance import Instance
from wellworn.problem.loads import Loads
from wellworn.problem.schema import Options

RULED_DAY = "day with rules"

_NARROW_TYPES = (np.uint8, np.uint16, np.uint32, np.float32)
Reference = dict[str, Any] | None
"""How the header names an array."""

_ARRAYS = ("durations", "services", "windows", "priorities", "sites")
_LOAD_ARRAYS = ("demands", "capacities", "collects")
_PROFILE_ARRAYS = ("durations", "services", "setups", "tolls")
_OTHER_ENTRIES = ("size", "rules", "coordinates", "geometry", "scales", "profiles")


_STOP_RULES: dict[str, Any] = {
    rule.attribute: (rule.held_as, {}) for rule in STOP_FIELDS if Kind.UNSTORED not in rule.kind
}
_StopRules: Any = create_model("StopRules", **_STOP_RULES)


class _Rules(_StopRules):  # type: ignore[misc]
    """The fields of an `Instance` that hold no array. It restores the tuples, sets and keys that JSON loses."""

    model_config = ConfigDict(extra="forbid")

    problem: str
    metric: str
    vehicles: list[Vehicle]
    speed: float | None = None
    sums_priorities: bool = False
    options: Options = Options()
    hints: list[Hint] = Field(default=[])
    traffic: tuple[tuple[float, float], ...] = ()


_FIRST_FIELDS: dict[type, str] = {
    _Rules: "problem metric vehicles speed sums_priorities options hints several_windows late_costs pickups skills "
    "setups releases",
    Vehicle: "id count load_is_list max_distance max_duration shift start end tied skills max_stops speed_factor "
    "breaks max_trips reload_time fixed_cost distance_cost time_cost driving_cost visit_cost max_driving profile "
    "stated_count stated_capacity",
    Break: "id duration windows always max_load",
    Hint: "vehicle stops unit reloads keep_order keep_first position",
    Options: "objective decode time_limit effort seed model_version",
}
"""Written even at their defaults. Never add to these."""

_FIRST_ARRAYS = ("durations", "services", "windows", "priorities", "sites", "collects", "setups", "tolls")
"""Written even where they are None. Never add to these."""


def pack_day(instance: Instance) -> bytes:
    """Equal days give equal bytes. The instance must hold no text of the user's: see `day_of`."""
    writer = _ArrayWriter()
    header = {
        "size": instance.size,
        "rules": _rules_of(instance),
        "coordinates": instance.coordinates and writer.geometry(instance.coordinates),
        "geometry": writer.geometry(instance.geometry),
        **writer.fields(instance, _ARRAYS),
        **writer.fields(instance.loads, _LOAD_ARRAYS),
        "scales": instance.loads.scales,
        "profiles": [writer.profile(profile) for profile in instance.profiles],
    }
    return pack(RULED_DAY, header, writer.arrays)


def unpack_day(data: bytes) -> Instance:
    header, arrays = unpack(RULED_DAY, data)
    _refuse_unknown(header, (*_ARRAYS, *_LOAD_ARRAYS, *_OTHER_ENTRIES))
    reader = _ArrayReader(arrays)
    return Instance(
        ids=list(range(1, header["size"] + 1)),
        coordinates=header["coordinates"] and reader.geometry(header["coordinates"]),
        geometry=reader.geometry(header["geometry"]),
        loads=Loads(scales=tuple(header["scales"]), **reader.fields(header, _LOAD_ARRAYS)),
        profiles=tuple(reader.profile(profile) for profile in header["profiles"]),
        warnings=[],
        **reader.fields(header, _ARRAYS),
        **dict(_read_rules(header["rules"])),
    )


def _rules_of(instance: Instance) -> Any:
    """Vehicles and hints go through validation, so that a 0 and a 0.0 are written alike."""
    given = {name: getattr(instance, name) for name in _Rules.model_fields}
    given["vehicles"] = [asdict(vehicle) for vehicle in instance.vehicles]
    given["hints"] = [asdict(hint) for hint in instance.hints]
    rules = _Rules.model_validate(given)
    return _written(rules, rules.model_dump(exclude_defaults=True))


def _written(value: Any, changed: Any) -> Any:
    """The value as JSON data. `changed` is its dump without the fields that have their defaults, or None."""
    if isinstance(value, BaseModel) or is_dataclass(value):
        changed = changed or {}
        names = {*_FIRST_FIELDS.get(type(value), "").split(), *changed}
        return {name: _written(getattr(value, name), changed.get(name)) for name in names}
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, dict):
        return {key: _written(item, changed[key]) for key, item in value.items()}
    if isinstance(value, list | tuple) and changed is not None:
        return [_written(item, dumped) for item, dumped in zip(value, changed, strict=True)]
    return value


def _read_rules(stored: Mapping[str, Any]) -> _Rules:
    try:
        return cast(_Rules, _Rules.model_validate(stored))
    except ValidationError as error:
        location = error.errors()[0]["loc"]
        raise _from_newer_release(".".join(map(str, location))) from None


def _refuse_unknown(stored: Mapping[str, Any], known: Collection[str]) -> None:
    for name in stored:
        if name not in known:
            raise _from_newer_release(name)


def _from_newer_release(rule: str) -> CorruptError:
    return CorruptError(f"a stored day has a rule that this release does not know ({rule}): upgrade Wellworn")


class _ArrayWriter:
    """Holds each array once, in the narrowest type that loses nothing: a matrix of seconds takes 2 bytes a cell."""

    def __init__(self) -> None:
        self.arrays: Arrays = {}

    def array(self, array: NDArray[Any] | None) -> Reference:
        if array is None:
            return None
        if array.dtype == object:  # Loads beyond 64 bits.
            return {"integers": array.tolist()}
        narrow = _narrowest(array)
        equal = (name for name, held in self.arrays.items() if _are_identical(held, narrow))
        name = next(equal, str(len(self.arrays)))
        self.arrays[name] = narrow
        return {"name": name, "type": array.dtype.name}

    def fields(self, owner: object, names: Collection[str]) -> dict[str, Reference]:
        arrays = {name: getattr(owner, name) for name in names}
        return {name: self.array(array) for name, array in arrays.items() if array is not None or name in _FIRST_ARRAYS}

    def geometry(self, geometry: Geometry) -> dict[str, Any]:
        return {"kind": geometry.kind, "values": self.array(geometry.values)}

    def profile(self, profile: Profile) -> dict[str, Any]:
        return {
            "geometry": self.geometry(profile.geometry),
            "speed": None if profile.speed is None else float(profile.speed),
            **self.fields(profile, _PROFILE_ARRAYS),
        }


class _ArrayReader:
    """Equal arrays come back as one, so a matrix that gives both distances and durations is in memory once."""

    def __init__(self, arrays: Arrays) -> None:
        self._stored = arrays
        self._widened: dict[tuple[str, str], NDArray[Any]] = {}

    def array(self, reference: Reference) -> Any:
        if reference is None:
            return None
        if "integers" in reference:
            return np.array(reference["integers"], dtype=object)
        name = reference["name"]
        dtype = reference["type"]
        if (name, dtype) not in self._widened:
            self._widened[name, dtype] = self._stored[name].astype(dtype)
        return self._widened[name, dtype]

    def fields(self, stored: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
        return {name: self.array(stored.get(name)) for name in names}

    def geometry(self, stored: Mapping[str, Any]) -> Geometry:
        return Geometry(stored["kind"], self.array(stored["values"]))

    def profile(self, stored: Mapping[str, Any]) -> Profile:
        _refuse_unknown(stored, ("geometry", "speed", *_PROFILE_ARRAYS))
        arrays = self.fields(stored, _PROFILE_ARRAYS)
        return Profile(geometry=self.geometry(stored["geometry"]), speed=stored["speed"], **arrays)


def _are_identical(first: NDArray[Any], second: NDArray[Any]) -> bool:
    return first.dtype == second.dtype and np.array_equal(first, second)


def _narrowest(array: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(invalid="ignore", over="ignore"):  # A value that does not fit comes back as another.
        for dtype in _NARROW_TYPES:
            narrow = array.astype(dtype)
            if np.array_equal(narrow.astype(array.dtype), array):
                return narrow
    return array
