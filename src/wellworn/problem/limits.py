"""How much one request may ask for."""

from functools import cache

from pydantic import PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from wellworn.errors import Fault, InputError


class Limits(BaseSettings):
    """Each limit is read from its environment variable, such as `WELLWORN_MAX_STOPS`."""

    model_config = SettingsConfigDict(env_prefix="WELLWORN_", env_ignore_empty=True, frozen=True)

    max_stops: PositiveInt = 30_000
    max_matrix_stops: PositiveInt = 3_000
    max_vehicles: PositiveInt = 3_000
    """Entries of `vehicles`, whatever their `count`."""
    max_body_bytes: PositiveInt = 128 * 2**20
    max_time_limit: PositiveFloat = 300


@cache
def default_limits() -> Limits:
    """The environment's limits, read once."""
    try:
        return Limits()
    except ValidationError as error:
        faults = [Fault(f"WELLWORN_{str(found['loc'][0]).upper()}", found["msg"]) for found in error.errors()]
        raise InputError(faults=faults) from None
