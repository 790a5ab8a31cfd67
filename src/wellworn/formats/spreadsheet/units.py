"""The units that a heading, a cell or the caller may name."""

from collections.abc import Collection

from wellworn.formats.clock import HOUR, MINUTE

SECONDS_IN = {"s": 1, "min": MINUTE, "h": HOUR}
METRES_IN = {"m": 1, "km": 1000, "mi": 1609.344}
LOAD_UNITS = {
    "kg": ("weight", 1),
    "t": ("weight", 1000),
    "g": ("weight", 0.001),
    "lb": ("weight", 0.45359237),
    "m3": ("volume", 1),
    "l": ("volume", 0.001),
    "ft3": ("volume", 0.028316846592),
}
"""What each measures, and its size."""

_SPELLINGS = {
    "s": "sec secs second seconds sek sekunden seconden secondes segundos secondi",
    "min": "m mn mins minute minutes minuten minuto minutos minuti minuter minutter minut minuut minuty",
    "h": "hr hrs hour hours std stunde stunden uur uren heure heures hora horas ora ore",
    "m": "metre metres meter meters",
    "km": "kms kilometre kilometres kilometer kilometers",
    "mi": "mile miles",
    "kg": "kgs kilo kilos kilogram kilograms",
    "t": "ton tons tonne tonnes tonnen",
    "g": "gram grams",
    "lb": "lbs pound pounds",
    "m3": "cbm",
    "l": "ltr litre litres liter liters",
    "ft3": "cuft cbf",
}
_UNITS_OF = {
    word: [unit for unit, words in _SPELLINGS.items() if word == unit or word in words.split()]
    for word in " ".join([*_SPELLINGS, *_SPELLINGS.values()]).split()
}
UNIT_WORDS = frozenset(_UNITS_OF)
COUNTING_WORDS = frozenset({"pc", "pcs", "pieces", "units", "stk", "st", "x", "ea", "boxes", "parcels", "pallets"})


def unit_named(word: str, among: Collection[str]) -> str | None:
    """`m` is minutes among units of time, and metres among lengths."""
    return word if word in among else next((unit for unit in _UNITS_OF.get(word, ()) if unit in among), None)
