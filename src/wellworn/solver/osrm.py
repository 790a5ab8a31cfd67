"""A client of OSRM's table and route services. No error or log line repeats a query: they hold customers' places."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Self

import httpx
import numpy as np
from pydantic_core import from_json
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_chain, wait_fixed

from wellworn.errors import CancelledError, InputError, UnavailableError
from wellworn.problem.geometry import Floats

TIMEOUT = httpx.Timeout(15, connect=3)
TOTAL_SECONDS = 300

_PROXY_OUTAGES = (429, 502, 503, 504)
_with_retries = retry(
    retry=retry_if_exception_type((httpx.NetworkError, httpx.ProtocolError, httpx.HTTPStatusError)),
    wait=wait_chain(*map(wait_fixed, (0, 0.1, 0.5))),  # None at first: `osrm-routed` hangs up after 512 queries.
    stop=stop_after_attempt(4),
    reraise=True,
)


class TooBigError(Exception):
    """The server allows fewer places in one query."""


@dataclass(frozen=True)
class Tile:
    """[sources, destinations] of metres and seconds, `inf` where there is no road; and how far each place was moved."""

    distances: Floats
    durations: Floats
    sources_to_road: Floats
    destinations_to_road: Floats


@dataclass(frozen=True)
class Drive:
    """[points, 2] of (lat, lon) along the roads, and the metres by which each place was moved onto them."""

    line: Floats
    to_road: Floats


class Osrm:
    """The queries of one request, which share `TOTAL_SECONDS`. Threads may share it. Places are rows of (lat, lon)."""

    def __init__(self, url: str, is_cancelled: Callable[[], bool] | None = None) -> None:
        self._url = url.rstrip("/")
        self._is_cancelled = is_cancelled
        self._deadline = time.monotonic() + TOTAL_SECONDS
        self._headers = {"User-Agent": f"wellworn/{version('wellworn')}"}
        self._transport = httpx.HTTPTransport()  # `httpx.Client` would log each URL.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    def table(self, sources: Floats, destinations: Floats) -> Tile:
        places = np.concatenate([sources, destinations])
        positions = [str(position) for position in range(len(places))]
        options = [
            f"sources={';'.join(positions[: len(sources)])}",
            f"destinations={';'.join(positions[len(sources) :])}",
            "annotations=distance,duration",
        ]
        answer = self._ask("table", places, options)
        try:
            tables = np.array([answer["distances"], answer["durations"]], dtype=np.float64)
            tables = tables.reshape(2, len(sources), len(destinations))
            sources_to_road = _metres_to_road(answer["sources"], len(sources))
            destinations_to_road = _metres_to_road(answer["destinations"], len(destinations))
        except (KeyError, TypeError, ValueError):
            raise unavailable("did not answer with tables of distances and durations") from None
        # No road is null. Between places a few metres apart, OSRM can give a slightly negative cell.
        distances, durations = np.where(np.isnan(tables), np.inf, tables.clip(0))
        return Tile(distances, durations, sources_to_road, destinations_to_road)

    def route(self, places: Floats) -> Drive:
        """Through two or more places, in order. A vehicle may turn round at each, as it may in a table."""
        answer = self._ask("route", places, ["overview=full", "geometries=geojson", "continue_straight=false"])
        try:
            lon_lat = np.array(answer["routes"][0]["geometry"]["coordinates"], dtype=np.float64)
            return Drive(lon_lat[:, [1, 0]], _metres_to_road(answer["waypoints"], len(places)))
        except (IndexError, KeyError, TypeError, ValueError):
            raise unavailable("did not answer with a route") from None

    def _ask(self, service: str, places: Floats, options: Sequence[str]) -> dict[str, Any]:
        coordinates = ";".join(f"{lon:.6f},{lat:.6f}" for lat, lon in places.tolist())
        query = "&".join([*options, "generate_hints=false"])
        reply = self._get_with_retries(f"{self._url}/{service}/v1/driving/{coordinates}?{query}")
        try:
            answer: dict[str, Any] = from_json(reply.content)
            code = answer["code"]
        except (KeyError, TypeError, ValueError):
            raise unavailable(f"answered with status {reply.status_code}, and not as OSRM does") from None
        if code == "TooBig":
            raise TooBigError
        if code in ("NoSegment", "NoTable", "NoRoute"):
            message = f"OSRM finds no road at or between some of these places ({code}): are they on its map?"
            raise InputError(message, code="no_road")
        if code != "Ok":
            raise unavailable(f"refused the query ({str(code)[:40]})")
        return answer

    def _get_with_retries(self, url: str) -> httpx.Response:
        try:
            return self._get(url)
        except httpx.TimeoutException:
            raise unavailable("did not answer in time") from None
        except httpx.HTTPStatusError as error:
            return error.response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise unavailable(f"cannot be reached ({type(error).__name__})") from None

    @_with_retries
    def _get(self, url: str) -> httpx.Response:
        self._check_it_is_still_wanted()
        request = httpx.Request("GET", url, headers=self._headers, extensions={"timeout": TIMEOUT.as_dict()})
        if request.url.userinfo:
            request = next(httpx.BasicAuth(request.url.username, request.url.password).auth_flow(request))
        reply = self._transport.handle_request(request)
        reply.read()
        if reply.status_code in _PROXY_OUTAGES:
            raise httpx.HTTPStatusError("", request=request, response=reply)
        return reply

    def _check_it_is_still_wanted(self) -> None:
        if self._is_cancelled is not None and self._is_cancelled():
            raise CancelledError("the solve was stopped")
        if time.monotonic() > self._deadline:
            raise unavailable(f"did not give all roads within {TOTAL_SECONDS} s")


def unavailable(what: str) -> UnavailableError:
    return UnavailableError(f"the OSRM server {what}", code="osrm_unavailable")


def _metres_to_road(waypoints: Any, count: int) -> Floats:
    return np.array([float(waypoint["distance"]) for waypoint in waypoints]).reshape(count)
