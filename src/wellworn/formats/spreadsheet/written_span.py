"""One window, shift or break of one row, as it stands in the file."""

from dataclasses import dataclass

from wellworn.formats.base import quoted
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.moments import Moment
from wellworn.formats.spreadsheet.table import Table

Window = list[float]


@dataclass(frozen=True)
class WrittenSpan:
    """`columns` has the column of each end, which may be the same."""

    row: int
    opens: Moment | None
    closes: Moment | None
    columns: tuple[Column, Column]

    @property
    def moments(self) -> list[Moment]:
        return [moment for moment in (self.opens, self.closes) if moment]

    @property
    def is_one_cell(self) -> bool:
        return self.columns[0].field.endswith("window")

    @property
    def has_only_hours(self) -> bool:
        """Like `4-7`."""
        return all(moment.bare_number and len(moment.bare_number) <= 2 for moment in self.moments)

    def shown(self, table: Table) -> str:
        """Its cells, as the user wrote them."""
        columns = [column for column in dict.fromkeys(self.columns) if table.cell(self.row, column)]
        cells = " to ".join(quoted(table.cell(self.row, column)) for column in columns)
        return f"{cells} under {' and '.join(quoted(column.heading) for column in columns)}"
