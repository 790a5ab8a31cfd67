"""What an experiment may vary: the policy's recipe, the buffer, a method's strength, and LLR-BC's ablations."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wellworn.errors import Fault, InputError
from wellworn.learning.buffer import CAPACITY
from wellworn.learning.experience import INSTANCES
from wellworn.policies.base import Recipe

_STRICT = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class LearningOptions(BaseModel):
    """The defaults are the service's."""

    model_config = _STRICT

    capacity: int = Field(default=CAPACITY, ge=1)
    last_pass: int = Field(default=INSTANCES, ge=1)
    strength: float | None = Field(default=None, ge=0)
    weighting: Literal["variance", "entropy", "none"] = "variance"
    divergence: Literal["reverse", "forward"] = "reverse"
    double_softmax: bool = False
    adaptive_experiences: bool = False
    buffering: Literal["last-pass", "every-epoch"] = "last-pass"
    buffer_level: Literal["step", "instance"] = "step"
    reservoir: Literal["equal", "scaled"] = "equal"


class _RecipeLimits(BaseModel):
    model_config = _STRICT

    learning_rate: float = Field(gt=0)
    update_learning_rate: float = Field(gt=0)
    batch_stops: int = Field(ge=1)
    samples: int = Field(ge=2)
    best_of: int = Field(ge=1)
    replayed: float = Field(gt=0, le=1)
    alpha: float = Field(ge=0)
    experiences: int = Field(ge=1)
    soap: bool
    together: int = Field(ge=1)
    remembered_plans: int = Field(ge=1)
    spread: float = Field(gt=0)


def read_options(given: Mapping[str, Any], recipe: Recipe) -> tuple[LearningOptions, Recipe]:
    """A name of one of the recipe's fields overrides that field."""
    fields = asdict(recipe)
    try:
        options = LearningOptions.model_validate({name: value for name, value in given.items() if name not in fields})
        limited = _RecipeLimits.model_validate({name: given.get(name, value) for name, value in fields.items()})
    except ValidationError as error:
        known = ", ".join([*LearningOptions.model_fields, *fields])
        faults = [
            Fault(
                f"options.{each['loc'][0]}",
                f"is not one of {known}"
                if each["type"] == "extra_forbidden"
                else each["msg"].replace("Input should", "must"),
            )
            for each in error.errors()
        ]
        raise InputError(faults=faults) from None
    if limited.best_of > limited.samples:
        raise InputError(faults=[Fault("options.samples", f"must be at least best_of, which is {limited.best_of}")])
    return options, Recipe(**limited.model_dump())
