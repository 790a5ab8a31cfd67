"""The ways in which one cell may write a time of day, or a span between two. What they mean is left to `windows`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from wellworn.formats.clock import DAY, HOUR, MINUTE
from wellworn.formats.spreadsheet.cells import CellError, Stored
from wellworn.formats.spreadsheet.dates import is_date, serial_date
from wellworn.formats.spreadsheet.numbers import plain, without_unit
from wellworn.formats.spreadsheet.units import SECONDS_IN, unit_named

DAWN = 6 * HOUR
NOON = 12 * HOUR

_HOUR_WORD = r"(?:h|hrs?|hs|u|uur|uhr|o'?clock)\.?"
_CLOCK = re.compile(
    rf"""(?P<hours>\d{{1,3}}?)
    (?: (?P<mark>[:.,]|\ ?[hu時时]\ ?)?(?P<minutes>[0-5]\d)
        (?:[:.](?P<seconds>[0-5]\d)(?:[.,]\d{{1,9}})?)?(?:分|min|m)? )?
    \ ?(?: (?P<half>[ap])\.?\ ?(?:m\.?)? | (?P<word>{_HOUR_WORD}|[時时]) )?
    (?:\ \(?\+(?P<days>\d)\ ?d?\)?)?""",
    re.X,
)
_NAMED = {"noon": NOON, "midday": NOON, "12 noon": NOON, "midnight": 0, "12 midnight": 0}
_NUMBER = re.compile(r"(?:\d[\d.,' ]*|[.,]\d+)(?:e[+-]?\d+)?")
_ZONE = re.compile(
    r"(.*[t ]\d?\d:?\d\d:?\d\d(?:\.\d+)?|.*\dt\d\d:\d\d|.*\d:\d\d(?= ?[+zug])) ?(z|utc|gmt|[+-][01]\d(?::?[03]0|:?45)?)"
)
_BEFORE_CLOCK = re.compile(r"(?<=\d)t(?=\d)|,? (?:at |um |om )?(?=\d|noon|mid)")
_COMPACT = re.compile(r"(20\d\d[01]\d[0-3]\d)t?(?:([0-2]\d)([0-5]\d)([0-5]\d)?)?")
_BETWEEN = re.compile(
    r" - | ?(?:--?>?|~|〜|→|\.\.+) ?| (?:to|till?|until|and|bis|und|tot|en|a|à|et|às|alle|hasta|y|do) "
    r"|(?<=:\d\d) ?/ ?(?=\d+[:-])"
)
_LEADING = re.compile(r"(?:between|from|von|van|de|das|dalle|od|desde|zwischen|tussen|entre) ")
_AFTER = "after|from|not before|ab|nach|vanaf|na|après|dès|desde|después de|dopo le|após|od|po|>=?|≥"
_BEFORE = "before|by|until|till|not after|bis|vor|tot|voor|avant|hasta|antes de|entro le|até|do|przed|<=?|≤"
_OPENS_ONLY = re.compile(rf"(?:{_AFTER}) ?(.+)|(.+?) ?(?:-|onwards?)")
_CLOSES_ONLY = re.compile(rf"(?:{_BEFORE}) ?(.+)|- (.+)")
_SEVERAL = [re.compile(pattern) for pattern in (r"[;|&\n]| (?:and|or|und|en|et) ", r", ", r" \+ |/", ",", " ")]
_ANY_TIME = {"any", "anytime", "any time", "all day", "flexible", "ganztags", "ganztägig", "hele dag", "24/7", "24h"}


@dataclass(frozen=True)
class Moment:
    """A time as it is written. It has a `number`, whose meaning its column decides; or `seconds`; or only a `date`."""

    number: str | None = None
    seconds: float | None = None
    """From midnight."""
    half: str | None = None
    """`a` or `p`, if it is on the 12-hour clock."""
    may_be_afternoon: bool = False
    """Like `2:00`, but not like `02:00` or `2 am`."""
    date: str | None = None
    zone: int | None = None
    """Seconds ahead of UTC."""
    unit: str | None = None
    """Of the number, as in `90 min`."""
    may_be_noon: bool = False
    """Like `12am`, which many write for noon."""

    @property
    def bare_number(self) -> str | None:
        return None if self.unit else self.number


Span = tuple[Moment | None, Moment | None]


def parse_moment(cell: str) -> Moment | None:
    """None for any time."""
    text = plain(cell)
    if text in _ANY_TIME:
        return None
    if isinstance(cell, Stored) and _NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
        return Moment(number=cell)
    moment = _moment(text)
    if moment is None:
        raise CellError("is not a time like 8:30, 2 pm or 2026-03-09 14:00")
    if isinstance(cell, Stored) and not moment.date and HOUR <= (moment.seconds or 0) < DAWN:
        return replace(moment, may_be_afternoon=True)  # A spreadsheet stores a typed 2:00 as the night's.
    return moment


def parse_date(cell: str) -> str:
    """The date in a cell, without its time."""
    moment = _moment(plain(cell))
    date = serial_date(cell) or (moment.date if moment else None)
    if date is None:
        raise CellError("is not a date like 2026-03-09")
    return date


def parse_spans(cell: str) -> list[Span]:
    text = plain(cell).strip("[]()")
    if text in _ANY_TIME:
        return []
    if span := _span(text):
        return [span]
    if cell.startswith(("[", "(")):  # Pairs like [08:30,11:30].
        pairs = [
            _span(re.sub(r" ?[,;] ?", " - ", pair.replace("'", "").replace('"', "").strip()))
            for pair in re.split(r"[)\]][ ,;]*[(\[]", text)
        ]
        if all(pairs):
            return [pair for pair in pairs if pair]
    for separator in _SEVERAL:
        parts = [_span(part.strip(" []()")) for part in separator.split(text) if part.strip()]
        if len(parts) > 1 and all(parts):
            return [part for part in parts if part]
    if is_date(text) or re.fullmatch(r"\d\d?-[a-z]{3}|[a-z]{3}-\d\d?", text):
        raise CellError("is a date, not a window: a spreadsheet turns 8-11 into one, so write 8:00-11:00")
    raise CellError("is not a window like 8:00-12:00, 2-4 pm or before 12:00")


@lru_cache(maxsize=4096)
def _span(text: str) -> Span | None:
    if is_date(text):
        return None
    both_ends = _LEADING.sub("", text, count=1) if _LEADING.match(text) else text
    for between in sorted(_BETWEEN.finditer(both_ends), key=lambda found: found[0] != " - "):
        opens = _moment(both_ends[: between.start()])
        closes = _moment(both_ends[between.end() :])
        if opens and closes:
            return opens, closes
    if (found := _OPENS_ONLY.fullmatch(text)) and (opens := _moment(found[1] or found[2])):
        return opens, None
    if (found := _CLOSES_ONLY.fullmatch(text)) and (closes := _moment(found[1] or found[2])):
        return None, closes
    return None


@lru_cache(maxsize=4096)
def _moment(text: str) -> Moment | None:
    if (compact := _COMPACT.fullmatch(text.removesuffix("z"))) and is_date(compact[1]):
        hours, minutes, seconds = (int(part or 0) for part in compact.groups()[1:])
        time = hours * HOUR + minutes * MINUTE + seconds if compact[2] else None
        return Moment(seconds=time, date=compact[1], zone=0 if text.endswith("z") else None)
    is_dotted_time = re.fullmatch(r"\d\d?\.\d\d\.00", text)
    if not is_dotted_time and is_date(text):
        return Moment(date=text)
    if not is_dotted_time and _NUMBER.fullmatch(text) and (" " not in text or re.fullmatch(r"\d+( \d{3})+", text)):
        return Moment(number=text.removesuffix(".0"))  # Some programs write every number with a decimal.
    if clock := _clock(text):
        return clock
    amount, word = without_unit(text)
    if word and (unit := unit_named(word, SECONDS_IN)) and _NUMBER.fullmatch(amount):
        return Moment(number=amount, unit=unit)
    return next(_dated(text), None)


def _dated(text: str) -> Iterator[Moment]:
    zone = None
    if zoned := _ZONE.fullmatch(text):
        text = zoned[1]
        zone = _zone_offset(zoned[2])
    for gap in _BEFORE_CLOCK.finditer(text):
        date = text[: gap.start()].removesuffix(" -")
        time = text[gap.end() :]
        if is_date(date) and (clock := _clock(time)):
            yield replace(clock, date=date, zone=zone)


def _zone_offset(text: str) -> int:
    digits = re.sub(r"\D", "", text).ljust(4, "0")
    return (-1 if text.startswith("-") else 1) * (int(digits[:2]) * HOUR + int(digits[2:]) * MINUTE)


def as_clock(number: str) -> Moment | None:
    """A bare number as a time on the clock: `8`, `830`, `0830`, `083000`, `8.30`, or `8.3` with its zero dropped."""
    if re.fullmatch(r"\d\d?[.,][0-5]", number):
        number += "0"
    elif re.fullmatch(r"\d{5,6}", number):
        number = f"{number[:-4]}:{number[-4:-2]}:{number[-2:]}"
    elif re.fullmatch(r"\d\d?", number):
        number += ":00"
    clock = _clock(number)
    return clock if clock and clock.seconds is not None and clock.seconds <= DAY else None


def _clock(text: str) -> Moment | None:
    if text in _NAMED:
        return Moment(seconds=_NAMED[text], half="p" if _NAMED[text] else "a")
    found = _CLOCK.fullmatch(text)
    if not found:
        return None
    hours, minutes, seconds, days = (int(found[part] or 0) for part in ("hours", "minutes", "seconds", "days"))
    half = found["half"]
    if len(found["hours"]) == 3 and found["mark"] != ":":
        return None
    if half and (hours > 23 or (half == "a" and hours > 12)):
        return None
    may_be_noon = (hours, half, days) == (12, "a", 0)
    if half:
        hours = hours % 12 + (12 if half == "p" else 0)
    is_plain = not (half or found["word"] or days or found["hours"].startswith("0"))
    may_be_afternoon = is_plain and hours <= 12 and (found["mark"] or ":") in ":.,"
    time = days * DAY + hours * HOUR + minutes * MINUTE + seconds
    return Moment(seconds=time, half=half, may_be_afternoon=may_be_afternoon, may_be_noon=may_be_noon)
