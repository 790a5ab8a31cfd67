"""The stored form of a driven day."""

import datetime
import hashlib
import zlib

import numpy as np

from wellworn.archive import pack, unpack
from wellworn.errors import CorruptError
from wellworn.sites.driven import DrivenDay, DrivenRoute

_KIND = "driven day"
_OF_PLACES = ("coordinates", "loads", "services", "setups", "windows")
_OF_PATHS = ("path", "arrivals", "departures", "seconds", "distances", "beelines")


def pack_driven(day: DrivenDay) -> bytes:
    return zlib.compress(_archive(day))


def digest_of(day: DrivenDay) -> str:
    """Equal days have equal digests."""
    return hashlib.blake2b(_archive(day), digest_size=12).hexdigest()


def unpack_driven(data: bytes) -> DrivenDay:
    try:
        header, arrays = unpack(_KIND, zlib.decompress(data))
    except zlib.error as error:
        raise CorruptError(f"the {_KIND} is cut short or damaged: {error}") from error
    routes = []
    begin = 0
    for vehicle, unit, length in header["routes"]:
        routes.append(DrivenRoute(vehicle, unit, *(arrays[name][begin : begin + length] for name in _OF_PATHS)))
        begin += length
    return DrivenDay(
        date=datetime.date.fromisoformat(header["date"]),
        customers=tuple(header["customers"]),
        zones=tuple(header["zones"]),
        is_on_globe=header["is_on_globe"],
        speed=header["speed"],
        routes=tuple(routes),
        **{name: arrays[name] for name in _OF_PLACES},
    )


def _archive(day: DrivenDay) -> bytes:
    header = {
        "date": day.date.isoformat(),
        "customers": day.customers,
        "zones": day.zones,
        "is_on_globe": day.is_on_globe,
        "speed": day.speed,
        "routes": [(route.vehicle, route.unit, len(route.path)) for route in day.routes],
    }
    of_places = {name: getattr(day, name) for name in _OF_PLACES}
    of_paths = {name: np.concatenate([getattr(route, name) for route in day.routes] or [[]]) for name in _OF_PATHS}
    return pack(_KIND, header, of_places | of_paths)
