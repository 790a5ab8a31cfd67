"""The stored form of a day with rules."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from wellworn.archive import Arrays, pack, unpack
from wellworn.problem.fleet import Hint, Profile, Span, Vehicle
from wellworn.problem.geometry import Geometry
from wellworn.problem.instance import Instance
from wellworn.problem.loads import Loads
from wellworn.problem.schema import Options

RULED_DAY = "day with rules"

_NARROW_TYPES = (np.uint8, np.uint16, np.uint32, np.float32)
Reference = dict[str, Any] | None
"""How the header names an array."""


class _Rules(BaseModel):
    """The fields of an `Instance` that hold no array. It restores the tuples, sets and keys that JSON loses."""

    problem: str
    metric: str
    speed: float | None
    sums_priorities: bool
    options: Options
    vehicles: list[Vehicle]
    hints: list[Hint]
    several_windows: dict[int, tuple[Span, ...]]
    late_costs: dict[int, float]
    pickups: dict[int, int]
    skills: dict[int, frozenset[int]]
    setups: dict[int, float]
    releases: dict[int, float]


def pack_day(instance: Instance) -> bytes:
    """Equal days give equal bytes. The instance must hold no text of the user's: see `day_of`."""
    writer = _ArrayWriter()
    loads = instance.loads
    header = {
        "size": instance.size,
        "rules": _rules_of(instance),
        "coordinates": instance.coordinates and writer.geometry(instance.coordinates),
        "geometry": writer.geometry(instance.geometry),
        "durations": writer.array(instance.durations),
        "services": writer.array(instance.services),
        "windows": writer.array(instance.windows),
        "priorities": writer.array(instance.priorities),
        "sites": writer.array(instance.sites),
        "demands": writer.array(loads.demands),
        "capacities": writer.array(loads.capacities),
        "collects": writer.array(loads.collects),
        "scales": loads.scales,
        "profiles": [writer.profile(profile) for profile in instance.profiles],
    }
    return pack(RULED_DAY, header, writer.arrays)


def unpack_day(data: bytes) -> Instance:
    header, arrays = unpack(RULED_DAY, data)
    reader = _ArrayReader(arrays)
    loads = Loads(
        demands=reader.array(header["demands"]),
        capacities=reader.array(header["capacities"]),
        scales=tuple(header["scales"]),
        collects=reader.array(header["collects"]),
    )
    return Instance(
        ids=list(range(1, header["size"] + 1)),
        coordinates=header["coordinates"] and reader.geometry(header["coordinates"]),
        geometry=reader.geometry(header["geometry"]),
        durations=reader.array(header["durations"]),
        services=reader.array(header["services"]),
        windows=reader.array(header["windows"]),
        priorities=reader.array(header["priorities"]),
        sites=reader.array(header["sites"]),
        loads=loads,
        profiles=tuple(reader.profile(profile) for profile in header["profiles"]),
        warnings=[],
        **dict(_Rules.model_validate(header["rules"])),
    )


def _rules_of(instance: Instance) -> dict[str, Any]:
    """Vehicles go through validation, so that a 0 and a 0.0 are written alike."""
    given = {name: getattr(instance, name) for name in _Rules.model_fields}
    given["vehicles"] = [asdict(vehicle) for vehicle in instance.vehicles]
    rules = _Rules.model_validate(given).model_dump()
    rules["skills"] = {stop: sorted(skills) for stop, skills in rules["skills"].items()}
    for vehicle in rules["vehicles"]:
        vehicle["skills"] = sorted(vehicle["skills"])
    return rules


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

    def geometry(self, geometry: Geometry) -> dict[str, Any]:
        return {"kind": geometry.kind, "values": self.array(geometry.values)}

    def profile(self, profile: Profile) -> dict[str, Any]:
        return {
            "geometry": self.geometry(profile.geometry),
            "durations": self.array(profile.durations),
            "speed": None if profile.speed is None else float(profile.speed),
            "services": self.array(profile.services),
            "setups": self.array(profile.setups),
            "tolls": self.array(profile.tolls),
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

    def geometry(self, stored: Mapping[str, Any]) -> Geometry:
        return Geometry(stored["kind"], self.array(stored["values"]))

    def profile(self, stored: Mapping[str, Any]) -> Profile:
        return Profile(
            geometry=self.geometry(stored["geometry"]),
            durations=self.array(stored["durations"]),
            speed=stored["speed"],
            services=self.array(stored["services"]),
            setups=self.array(stored["setups"]),
            tolls=self.array(stored["tolls"]),
        )


def _are_identical(first: NDArray[Any], second: NDArray[Any]) -> bool:
    return first.dtype == second.dtype and np.array_equal(first, second)


def _narrowest(array: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(invalid="ignore", over="ignore"):  # A value that does not fit comes back as another.
        for dtype in _NARROW_TYPES:
            narrow = array.astype(dtype)
            if np.array_equal(narrow.astype(array.dtype), array):
                return narrow
    return array
