"""What an operator may set, each as a `WELLWORN_*` variable."""

import re
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)
from pydantic_settings import NoDecode

from wellworn.cores import CORES
from wellworn.problem.limits import Limits
from wellworn.store.settings import StoreSettings

_MOST_PROCESSES_BY_DEFAULT = 8
"""Each has connections to the database, and a container sees all the cores of its host."""

_Key = Annotated[str, BeforeValidator(str.strip), Field(pattern=r"^[!-~]+$")]
"""Stripped, because a secret that was read from a file often ends in a newline."""

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/*?#]+")
_TILE_SERVER = re.compile(r"https?://(\{s\}\.)?[A-Za-z0-9.-]+(:[0-9]+)?/\S*")


def _entries(text: str) -> list[str]:
    """Of a list that is written with commas or spaces."""
    return text.replace(",", " ").split()


_Names = Annotated[frozenset[str], NoDecode, BeforeValidator(lambda text: _entries(text.lower()))]


def _read_origins(text: str) -> list[str]:
    """As a browser writes them: with no slash at the end, and no port that is the scheme's own."""
    origins = [entry.removesuffix("/") for entry in _entries(text.lower())]
    if not all(origin == "*" or _ORIGIN.fullmatch(origin) for origin in origins):
        raise ValueError("must be like https://app.example.com,http://localhost:5173, or * for any")
    return [origin.removesuffix(":443" if origin.startswith("https:") else ":80") for origin in origins]


_Origins = Annotated[frozenset[str], NoDecode, BeforeValidator(_read_origins)]


def _check_tile_url(url: str) -> str:
    """Its host becomes a part of the console's security policy, and the map fills in the names in braces."""
    placeholders = set(re.findall(r"\{(.*?)\}", url)) - {"s", "r"}
    if not _TILE_SERVER.fullmatch(url) or placeholders not in ({"z", "x", "y"}, {"z", "x", "-y"}):
        raise ValueError("must be like https://tiles.example.com/{z}/{x}/{y}.png")
    return url


_TileUrl = Annotated[str, BeforeValidator(str.strip), AfterValidator(_check_tile_url)]


def _read_pairs(text: str) -> tuple[tuple[str, str], ...]:
    pairs = []
    for entry in _entries(text):
        name, _, url = entry.partition("=")
        if not name or not url:
            raise ValueError("must be like bike=http://localhost:5001,foot=http://localhost:5002")
        pairs.append((name, url))
    return tuple(pairs)


_NamedUrls = Annotated[tuple[tuple[str, str], ...], NoDecode, BeforeValidator(_read_pairs)]
"""Not a dict, because settings must be hashable: each process keeps a store for them."""


class ServiceSettings(StoreSettings, Limits):
    """The store's settings, a request's limits, and the service's own."""

    api_key: _Key | None = Field(default=None, repr=False)
    admin_key: _Key | None = Field(default=None, repr=False)
    allow_anonymous: bool = False
    """Listen beyond loopback although no key is set."""
    allowed_hosts: _Names = Field(default=frozenset(), validate_default=False)
    """The host names by which a service without keys may be reached, besides `localhost` and addresses."""
    allowed_origins: _Origins = Field(default=frozenset(), validate_default=False)
    """The web pages from elsewhere that may call the service. Without keys, they may only solve and read."""

    osrm_profiles: _NamedUrls = Field(default=(), validate_default=False)
    """An OSRM server for each profile of VROOM requests. `osrm_url` is the one for `car`."""
    tile_url: _TileUrl | None = Field(default=None, repr=False)
    """Where the console's map gets its streets. The browser asks this server, not the service."""
    tile_attribution: str = "© OpenStreetMap contributors"
    processes: int | None = Field(default=None, ge=1, le=256)
    header_seconds: PositiveFloat = 20
    """How long a caller has to send a request's header."""
    max_batch_requests: PositiveInt = 1_000
    max_quick_solves: PositiveInt = 128
    """How many quick solves may be running or waiting."""
    max_long_solves: PositiveInt = 32
    """How many long solves may be running. None of them waits, because their time limits have started."""
    max_jobs: PositiveInt = 1_000
    """How many jobs may be queued or running, on all replicas together."""
    job_keep_seconds: int = Field(default=86_400, ge=1, le=365 * 86_400)
    """How long a job may wait for a worker, and how long its plan is kept."""
    shutdown_seconds: NonNegativeInt = 30
    """How long running requests may go on after SIGTERM."""

    drift_sampling: bool = True
    drift_keep_mib: NonNegativeInt = 64
    """Memory for each problem's recent days, from which a new pattern can be registered. 0 keeps none."""
    drift_auto_register: bool = False
    drift_cooldown_seconds: NonNegativeFloat = 86_400

    @property
    def server_processes(self) -> int:
        """By default one a core. But a GPU gains from taking requests together, which needs them in one process."""
        if self.processes is not None:
            return self.processes
        return 1 if self.device.startswith("cuda") else min(CORES, _MOST_PROCESSES_BY_DEFAULT)

    @property
    def osrm_urls(self) -> dict[str, str]:
        """The OSRM server of each VROOM profile."""
        urls = {"car": self.osrm_url} if self.osrm_url else {}
        return urls | dict(self.osrm_profiles)

    @property
    def has_keys(self) -> bool:
        return self.api_key is not None or self.admin_key is not None
