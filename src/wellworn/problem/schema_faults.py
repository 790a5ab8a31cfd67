"""What pydantic finds wrong with JSON data, in the words of this project's errors."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from wellworn.errors import Fault
from wellworn.problem.values import MAX_FAULTS

_LONGEST_FIELD_NAME = 100
_MESSAGES = {
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "model_type": "must be an object",
    "dict_type": "must be an object",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "int_type": "must be a whole number",
    "bool_type": "must be true or false",
    "too_short": "must not be empty",
    "string_too_short": "must not be empty",
}


def findings(error: ValidationError) -> list[ErrorDetails]:
    return error.errors(include_url=False, include_input=False)[:MAX_FAULTS]


def fault_of(finding: ErrorDetails, stop: str | int | None = None) -> Fault:
    steps = [f"[{step}]" if isinstance(step, int) else f".{step[:_LONGEST_FIELD_NAME]}" for step in finding["loc"]]
    if finding["type"] == "too_long":
        message = f"must have at most {finding['ctx']['max_length']:,} entries"
    else:
        message = _MESSAGES.get(finding["type"], finding["msg"].replace("Input should", "must"))
    return Fault("".join(steps).removeprefix("."), message, stop)
