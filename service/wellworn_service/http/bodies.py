"""Reading a body, whatever content type it claims: curl calls JSON a form unless it is told otherwise."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.requests import ClientDisconnect

from wellworn.errors import Fault, InputError, WellwornError
from wellworn.formats.json_body import load_json
from wellworn.problem.limits import Limits
from wellworn.problem.schema_faults import fault_of, findings
from wellworn_service.http.problems import AbandonedError

M = TypeVar("M", bound=BaseModel)


class Fields(BaseModel):
    """The base of a body's schema. A misspelt field is refused, and text is never taken for a number."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


async def read_body(request: Request) -> bytes:
    whole = io.BytesIO()  # Joining a list of parts would take twice the memory.
    try:
        async for part in request.stream():
            whole.write(part)
    except ClientDisconnect:
        raise AbandonedError from None
    return whole.getvalue()


Body = Annotated[bytes, Depends(read_body)]


def validated(schema: type[M], body: bytes, limits: Limits | None = None) -> M:
    """The body as `schema`. Raises `MalformedError`, `TooLargeError`, or an `InputError` that names the fields."""
    try:
        return schema.model_validate(load_json(body, limits, many=True))
    except ValidationError as error:
        raise InputError(faults=[fault_of(finding) for finding in findings(error)]) from None


@contextmanager
def within(field: str) -> Iterator[None]:
    """Names the faults of a nested request by their place in the whole body."""
    try:
        yield
    except WellwornError as error:
        faults = error.faults or [Fault("", error.detail)]
        nested = [replace(fault, field=f"{field}.{fault.field}".rstrip(".")) for fault in faults]
        raise type(error)(faults=nested, code=error.code) from None
