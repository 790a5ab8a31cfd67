"""From a column's heading to the field that it names."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from wellworn.formats.spreadsheet.fields import (
    IGNORE,
    LATITUDE,
    LONGITUDE,
    MEASURES,
    NOTES,
    PICKUP,
    STOP_FIELDS,
    VEHICLE_FIELDS,
    Field,
)
from wellworn.formats.spreadsheet.headings import Heading
from wellworn.formats.spreadsheet.units import LOAD_UNITS, unit_named

PICKUP_WORDS = frozenset(PICKUP.split())

_AXIS_OF = dict.fromkeys(LATITUDE.split(), "lat") | dict.fromkeys([*LONGITUDE.split(), "long"], "lon")
_BULK_WORDS = frozenset(" ".join(MEASURES[measure] for measure in ("weight", "volume", "pallets")).split())
_NO_LOAD = "unit each per pro price cost rate class type tare empty leer leergewicht kerb gvw co2 fuel tank"
"""Words by which a heading with kilograms or litres is still no load."""

_TOO_GENERAL = {"amount", "date", "day", "order", "stop", "customer", "client", "number", "code"}
"""Under `Order amount` or `Address code` stands something else than under the last word alone."""


class Certainty(IntEnum):
    """Why a column is taken for a field. Of several columns, the one with the lowest wins."""

    TOLD = 0
    OWN_NAME = 1
    KNOWN_NAME = 2
    GUESS = 3
    ONE_WORD = 4
    """Like the `lat` of `point.lat`, or the `kg` of `Chilled (kg)`."""
    UNKNOWN = 5


class Match(NamedTuple):
    field: str
    certainty: Certainty
    name: str


@dataclass(frozen=True)
class Vocabulary:
    """The fields of one kind of table. `fillers` are words that may stand in a heading without changing its field."""

    fields: Mapping[str, Field]
    fillers: str
    leftover: str
    """The field of a column that is not recognised."""

    def match(self, heading: Heading) -> Match | None:
        if heading.name in ("x", "y") and (axis := self._field_of_one_word(set(heading.units))) in ("lat", "lon"):
            return Match(axis, Certainty.KNOWN_NAME, "") if axis in self.fields else None
        for name in heading.whole_name, heading.name, heading.name + "".join(heading.units[-1:]):
            if (known := self._names.get(name)) and self._allows_index(known, heading):
                return known
        words = list(heading.words)
        fillers = self.fillers.split()
        while filler := next((word for word in words if word in fillers), None):
            words.remove(filler)
            known = self._names.get("".join(words))
            if known and known.name not in _TOO_GENERAL and self._allows_index(known, heading):
                return known._replace(certainty=Certainty.GUESS)
        field = self._field_of_one_word({*heading.words, *heading.units})
        return Match(field, Certainty.ONE_WORD, "") if field in self.fields and field else None

    def _field_of_one_word(self, words: set[str]) -> str | None:
        if axes := {_AXIS_OF[word] for word in words if word in _AXIS_OF}:
            return axes.pop() if len(axes) == 1 else "place"
        names_a_load = words & _BULK_WORDS or any(unit_named(word, LOAD_UNITS) for word in words)
        if not names_a_load or words.intersection(_NO_LOAD.split()):
            return None
        if "capacity" in self.fields:
            return "capacity"
        return "collect" if words & PICKUP_WORDS else "demand"

    def _allows_index(self, match: Match, heading: Heading) -> bool:
        return heading.index is None or self.fields[match.field].is_repeated

    @cached_property
    def _names(self) -> dict[str, Match]:
        names: dict[str, Match] = {}
        for key, field in self.fields.items():
            names |= {name: Match(key, Certainty.GUESS, name) for name in field.guesses.split() if name not in names}
        for key, field in self.fields.items():
            for name in field.names.split():
                is_own = name == key.replace("_", "")
                names[name] = Match(key, Certainty.OWN_NAME if is_own else Certainty.KNOWN_NAME, name)
        return names


_STOP_FILLERS = (
    "order customer cust client delivery deliver stop job task visit shipment total gross requested preferred promised"
    " estimated est dest destination drop dropoff off ship shipping consignee recipient address location site geo gps"
    " wgs84 decimal dd number num no nr of the to gesamt brutto totaal bruto brut de di del"
    " auftrags kunden liefer anliefer lieferung anlieferung levering leverings aflever livraison entrega consegna"
    " dostawy pedido destino cliente commande"
)
_VEHICLE_FILLERS = (
    "vehicle van truck driver route total number num no of the loading de del fahrzeug voertuig vehicule vehiculo"
)

STOPS = Vocabulary(STOP_FIELDS, _STOP_FILLERS, NOTES)
VEHICLES = Vocabulary(VEHICLE_FIELDS, _VEHICLE_FILLERS, IGNORE)
