"""What a site's files leave unsaid, day after day. It is stored as JSON, so a field here is never renamed."""

from typing import Any

from pydantic import BaseModel, ConfigDict

MAX_LAYOUTS = 20
MAX_SETTINGS_BYTES = 2**20


class FileLayout(BaseModel):
    """How to read a table that has these `headings`. The other fields are keywords of `wellworn.read`."""

    model_config = ConfigDict(frozen=True)

    headings: list[str]
    columns: dict[str, str] = {}
    sheet: str | None = None
    vehicles_sheet: str | None = None
    decimal: str | None = None
    timezone: str | None = None


class SiteSettings(BaseModel):
    """Keywords of `wellworn.read`, for a table that lacks them. Capacities are text, with their unit."""

    model_config = ConfigDict(frozen=True)

    in_degrees: bool = True
    """The settings are only for tables whose places are of this kind."""
    depot: str | None = None
    speed: float | None = None
    metric: str | None = None
    traffic: str | None = None
    capacity: str | None = None
    vehicles: list[dict[str, Any]] | None = None
    layouts: list[FileLayout] = []
    """The latest first."""
