"""Numbers the distinct locations of a VROOM request."""

from typing import NamedTuple

from wellworn.formats.vroom.parts import Location
from wellworn.problem.validation import refusal


class Mention(NamedTuple):
    """A location, with the field that gave it and the task that it is of."""

    location: Location
    field: str
    task_id: int | None


class Sites:
    """With matrices, locations are the same if their indices are. Without, if their coordinates are."""

    def __init__(self, is_indexed: bool) -> None:
        self.is_indexed = is_indexed
        self.firsts: list[Mention] = []
        """The first mention of each site."""
        self._mentions: list[Mention] = []
        self._numbers: dict[object, int] = {}

    def locate(
        self, field: str, index: int | None, coordinates: tuple[float, float] | None, task_id: int | None = None
    ) -> Location | None:
        """`field` is that of the coordinates. None if there is neither an index nor coordinates."""
        if index is None and coordinates is None:
            return None
        if self.is_indexed and index is None:
            raise refusal(f"{field}_index", "is required where the request has matrices", task_id)
        if not self.is_indexed and index is not None:
            raise refusal(f"{field}_index", "is given, but the request has no matrices", task_id)
        site = self._numbers.setdefault(index if self.is_indexed else coordinates, len(self._numbers))
        mention = Mention(Location(site, index, coordinates), field, task_id)
        self._mentions.append(mention)
        if site == len(self.firsts):
            self.firsts.append(mention)
        return mention.location

    def require_coordinates(self, reason: str) -> None:
        """Only a road server needs them to be on the globe; with matrices alone they are merely handed back."""
        for location, field, task_id in self._mentions:
            if location.coordinates is None:
                raise refusal(field, f"is required, because {reason}", task_id)
            lon, lat = location.coordinates
            if abs(lon) > 180 or abs(lat) > 90:
                raise refusal(field, "must be [lon, lat] in degrees", task_id)

    def coordinates(self) -> list[tuple[float, float]] | None:
        """(lon, lat) of each site, if each has them."""
        known = [first.location.coordinates for first in self.firsts if first.location.coordinates is not None]
        return known if len(known) == len(self.firsts) else None
