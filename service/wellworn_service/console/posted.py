"""The day that the page posts back: the service keeps nothing of it between calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from wellworn.errors import InputError
from wellworn.formats.base import Json
from wellworn.formats.tours import left_out, tours
from wellworn.problem.instance import Instance
from wellworn.problem.request import parse_request
from wellworn_service.console.wording import in_the_pages_words
from wellworn_service.http.bodies import Fields, validated
from wellworn_service.settings import ServiceSettings


class PostedDay(Fields):
    request: Json
    plan: Json


Posted = TypeVar("Posted", bound=PostedDay)


def read_day(schema: type[Posted], body: bytes, settings: ServiceSettings) -> tuple[Posted, Instance]:
    day = validated(schema, body, settings)
    with in_the_pages_words(day.request):
        instance = parse_request(day.request, settings)
    with as_an_answer():
        tours(day.request, day.plan)
        left_out(day.request, day.plan)
    return day, instance


@contextmanager
def as_an_answer() -> Iterator[None]:
    """For code that takes a posted plan for what the service once answered."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError("the plan is not an answer to this request") from error
