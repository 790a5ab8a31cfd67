"""Where state is kept and how updates run, from `WELLWORN_*` environment variables."""

from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from wellworn.cores import CORES
from wellworn.errors import Fault, InputError

_PREFIX = "WELLWORN_"

_Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class StoreSettings(BaseSettings):
    """An empty variable counts as unset. URLs may hold passwords, so they stay out of the `repr`."""

    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: _Folder = Field(default_factory=lambda: user_data_path("wellworn"))
    database_url: str | None = Field(default=None, repr=False)
    redis_url: str | None = Field(default=None, repr=False, pattern=r"^rediss?://")
    checkpoint_url: str | None = Field(default=None, repr=False)
    device: str = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    keep_versions: int = Field(default=10, ge=1)
    gate_tolerance: float = Field(default=0.001, ge=0, le=1)
    gate_instances: int = Field(default=200, ge=2)
    offer_base_models: bool = True
    lease_seconds: float = Field(default=30, ge=1, le=86_400)
    training_threads: int = Field(default=min(CORES, 8), ge=1, le=256)
    training_nice: int = Field(default=10, ge=0, le=19)
    osrm_url: str | None = Field(default=None, repr=False)
    job_concurrency: int = Field(default=min(CORES, 8), ge=1, le=256)
    max_job_time_limit: float = Field(default=3_600, gt=0)

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """The environment's settings, or an `InputError` that names each bad variable."""
        try:
            return cls(**overrides)
        except ValidationError as error:
            faults = [Fault(_variable(found["loc"]), found["msg"]) for found in error.errors()]
            raise InputError(faults=faults) from None

    @property
    def sqlite_file(self) -> Path:
        """The database when there is no `database_url`."""
        return self.data_dir / "wellworn.db"

    @property
    def checkpoint_folder(self) -> Path:
        """The checkpoint store when there is no `checkpoint_url`."""
        return self.data_dir / "checkpoints"


def _variable(location: tuple[str | int, ...]) -> str:
    """The variable in which pydantic found an error. Empty if the error is about no single field."""
    return f"{_PREFIX}{location[0]}".upper() if location else ""
