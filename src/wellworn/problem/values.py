"""The kinds of value that a request holds, each with its limits and the message for a value that is not of it."""

import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, SkipValidation
from pydantic_core import core_schema

LARGEST = 1e30
"""No number may be larger, so that sums and squares stay finite."""

MAX_DIMENSIONS = 32
MAX_WINDOWS = 100
MAX_SKILLS = 1000
MAX_BREAKS = 20
MAX_NOTES = 100
MAX_NOTE_NAME = 200
MAX_NOTE_LENGTH = 10_000
MAX_UNIT = 100_000
MAX_FAULTS = 20
MAX_TRAFFIC = 2000
MAX_UNDER_WAY_WITH_A_MATRIX = 1000
MAX_SITE_NAME = 100
_INT64 = 2**63 - 1


def _or_say(message: str) -> GetPydanticSchema:
    """One plain message for a value that fits none of its forms, in place of one message for each form."""
    return GetPydanticSchema(
        lambda source, handler: core_schema.custom_error_schema(
            handler(source), "invalid", custom_error_message=message
        )
    )


def _without_point(value: Any) -> Any:
    """pandas and spreadsheets write 2 as 2.0. Above 2**53, a float may have lost digits."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53 else value


def _integer(least: int, most: int) -> Any:
    return GetPydanticSchema(
        lambda *_: core_schema.no_info_before_validator_function(
            _without_point, core_schema.int_schema(strict=True, ge=least, le=most)
        )
    )


def _as_date(value: Any) -> Any:
    """Pydantic would take a number as Unix time."""
    if isinstance(value, str):
        return datetime.date.fromisoformat(value)
    return value


def _site_name(name: str) -> str:
    if not name.isprintable() or "/" in name or name in (".", "..") or name != name.strip():
        raise ValueError(name)
    return name


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Coordinate = Annotated[Number, Field(ge=-LARGEST, le=LARGEST), _or_say("must be a number from -1e30 to 1e30")]
Latitude = Annotated[Number, Field(ge=-90, le=90), _or_say("must be a number from -90 to 90; are lat and lon swapped?")]
Longitude = Annotated[Number, Field(ge=-180, le=180), _or_say("must be a number from -180 to 180")]
Amount = Annotated[Number, Field(ge=0, le=LARGEST), _or_say("must be a number from 0 to 1e30")]
Positive = Annotated[Number, Field(gt=0, le=LARGEST), _or_say("must be a number above 0, up to 1e30")]
Speed = Annotated[Number, Field(ge=1 / LARGEST, le=LARGEST), _or_say("must be a number from 1e-30 to 1e30")]
WholeNumber = Annotated[int, _integer(0, _INT64), _or_say("must be a whole number from 0 to 2**63 - 1")]
Count = Annotated[int, _integer(1, _INT64), _or_say("must be a whole number from 1 to 2**63 - 1")]
Id = Annotated[
    Annotated[str, Field(strict=True, max_length=1000)] | Annotated[int, _integer(-_INT64, _INT64)],
    _or_say("must be Unicode text of at most 1,000 characters, or a 64-bit integer"),
]
Ids = Annotated[list[Id], Field(fail_fast=True)]
Span = Annotated[tuple[Amount, Amount], _or_say("must be two times in seconds, each from 0 to 1e30")]
Demand = Annotated[
    Amount | Annotated[list[Amount], Field(min_length=1, max_length=MAX_DIMENSIONS, fail_fast=True)],
    _or_say(f"must be a number from 0 to 1e30, or a list of 1 to {MAX_DIMENSIONS} such numbers"),
]
Capacity = Annotated[
    Positive | Annotated[list[Amount], Field(min_length=1, max_length=MAX_DIMENSIONS, fail_fast=True)],
    _or_say(f"must be a number above 0, up to 1e30, or a list of 1 to {MAX_DIMENSIONS} numbers from 0 to 1e30"),
]
Windows = Annotated[
    list[Span],
    Field(min_length=1, max_length=MAX_WINDOWS, fail_fast=True),
    _or_say(f"must be a list of 1 to {MAX_WINDOWS} windows, each two times in seconds from 0 to 1e30"),
]
SkillNames = Annotated[
    list[Id],
    Field(max_length=MAX_SKILLS, fail_fast=True),
    _or_say(f"must be a list of at most {MAX_SKILLS:,} texts or integers"),
]
Notes = Annotated[
    dict[
        Annotated[str, Field(strict=True, max_length=MAX_NOTE_NAME)],
        Annotated[str, Field(strict=True, max_length=MAX_NOTE_LENGTH)],
    ],
    Field(max_length=MAX_NOTES),
    _or_say(
        f"must be an object of at most {MAX_NOTES} texts, each of at most {MAX_NOTE_LENGTH:,} characters, "
        f"under names of at most {MAX_NOTE_NAME}"
    ),
]
Factor = Annotated[Number, Field(ge=0.001, le=1000), _or_say("must be a number from 0.001 to 1,000")]
Effort = Annotated[Number, Field(ge=0, le=1e6), _or_say("must be a number from 0 to 1,000,000")]
Unit = Annotated[int, _integer(1, MAX_UNIT), _or_say(f"must be a whole number from 1 to {MAX_UNIT:,}")]
Share = Annotated[Number, Field(ge=0, le=1), _or_say("must be a number from 0 to 1")]
OnTime = Annotated[Number, Field(ge=0.5, le=1), _or_say("must be a number from 0.5 to 1")]
Zone = Annotated[Id, AfterValidator(str)]
Date = Annotated[
    datetime.date, Field(strict=True), BeforeValidator(_as_date), _or_say("must be a date such as 2026-03-02")
]
SiteName = Annotated[
    str,
    Field(strict=True, min_length=1, max_length=MAX_SITE_NAME),
    AfterValidator(_site_name),
    _or_say(f'must be 1 to {MAX_SITE_NAME} printable characters, with no "/" and no space at either end'),
]
Done = Annotated[WholeNumber | Ids, _or_say("must be a number of stops, or a list of their ids")]
Traffic = Annotated[
    list[tuple[Amount, Factor]],
    Field(max_length=MAX_TRAFFIC, fail_fast=True),
    _or_say(f"must be a list of at most {MAX_TRAFFIC:,} pairs of a time in seconds and a factor from 0.001 to 1,000"),
]
Table = SkipValidation[list[list[Amount | None]] | None]
"""Millions of cells are checked faster as an array: see `tables.read_table`."""

Metric = Literal["euclidean", "euclidean_rounded", "haversine", "road"]
Objective = Literal["distance", "duration", "cost", "longest"]
