"""Takes a heading apart: `CUSTOMER_SERVICE_TIME_MIN` is three words and a unit."""

import re
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import combining, normalize

from wellworn.formats.spreadsheet.units import UNIT_WORDS

_LONGEST = 80
_PATTERNS = {
    "24h": re.compile(r"\b24[ -]?h(?:rs?|ours?)?\b"),
    "hh:mm": re.compile(r"\bh?h[:._ ]?mm(?:[:._ ]?ss)?\b"),
    "mm:ss": re.compile(r"\bm?m(?:in)?[:._ ]?s(?:s|ec)\b"),
}
_WORD = re.compile(r"(?:m3|ft3|wgs ?84)\b|\d+|[^\W\d]+")
_COMPOUND = re.compile(
    r"^(auftrags|anliefer|liefer|kunden|aflever|leverings|gesamt|brutto|totaal|bruto)(?!ung)(?=\w{4})"
)
_BEFORE_UNITS = {"in", "per", "pro", "en", "pcs", "deg", "degrees", "eur", "usd", "gbp"}


@dataclass(frozen=True)
class Heading:
    """`words` leave out the `units`, and the `index` of a heading like `Window 2`."""

    words: tuple[str, ...]
    units: tuple[str, ...]
    index: int | None
    whole_name: str
    """The words and the units after them, which may be part of the name, as in `Opening hours`."""

    @property
    def name(self) -> str:
        return "".join(self.words)


@lru_cache(maxsize=4096)
def parse_heading(text: str) -> Heading:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|_", " ", normalize("NFKC", text[:_LONGEST]))
    folded = without_accents(spaced)
    units = []
    for unit, pattern in _PATTERNS.items():
        folded, found = pattern.subn("", folded)
        units += [unit] * found
    name, *remarks = re.split(r"[(\[]", folded)
    words = [part for word in _WORD.findall(name) for part in _COMPOUND.split(word) if part]
    numbers = [word for word in words if word.isdecimal() and len(word) <= 2]
    index = int(numbers[0]) if len(numbers) == 1 else None
    words = [word for word in words if index is None or word not in numbers]
    whole_name = "".join(words)
    while len(words) > 1 and (words[-1] in UNIT_WORDS or words[-1] in _BEFORE_UNITS):
        units.append(words.pop())
    return Heading(tuple(words), (*units, *_WORD.findall(" ".join(remarks))), index, whole_name)


def without_accents(text: str) -> str:
    """Also in lower case."""
    return "".join(character for character in normalize("NFKD", text.casefold()) if not combining(character))
