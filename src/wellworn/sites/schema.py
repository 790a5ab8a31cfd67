"""The body of a `POST /sites/{site}/days`, as the API's documentation shows it. `reading.py` takes more than this."""

from pydantic import ConfigDict, Field

from wellworn.problem.schema import InitialRoute, Request
from wellworn.problem.values import Amount, Ids


class RecordedRoute(InitialRoute):
    """A route as it was driven. Times are seconds, and null where nothing was recorded."""

    start: Amount | None = None
    end: Amount | None = None
    arrivals: list[Amount | None] | None = Field(default=None, description="One for each stop.")
    departures: list[Amount | None] | None = Field(default=None, description="One for each stop.")


class DrivenRequest(Request):
    """A request with its `date`, and the routes that were really driven. They need not keep its rules."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "date": "2026-03-02",
                    "depot": {"lat": 51.2194, "lon": 4.4025},
                    "stops": [{"id": "A-17", "customer": "Bakery", "lat": 51.2301, "lon": 4.416}],
                    "routes": [{"stops": ["A-17"], "start": 28800, "arrivals": [29220], "departures": [29640]}],
                }
            ]
        }
    )

    routes: list[Ids | RecordedRoute]
