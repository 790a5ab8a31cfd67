"""The caller's `matrix` and `durations`, as arrays."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from wellworn.errors import Fault, InputError
from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.values import LARGEST

_BAD_CELL = "must be a number from 0 to 1e30, or null where there is no road"
_NEAR_PLACES = 3
_STAND_IN = 2  # For a null, while its row is checked: any valid cell that cannot be a boolean.


def read_table(field: str, rows: Any, ids: Sequence[str | int], places: int) -> Floats:
    """[places, places], with `inf` where there is no road and zeros on the diagonal, whatever stood there."""

    def refusal(message: str, row: int, *column: int) -> InputError:
        stop = ids[row - 1] if 0 < row <= len(ids) else None
        indices = "".join(f"[{index}]" for index in (row, *column))
        return InputError(faults=[Fault(field + indices, message, stop)])

    if _length(rows) != places:
        own = f", then {places - 1 - len(ids)} places of vehicles" if places > 1 + len(ids) else ""
        message = f"must be a list of {places} rows (the depot, then {len(ids)} stops{own}){_instead(rows)}"
        raise InputError(faults=[Fault(field, message)])
    whole = _read_array(rows, places) if isinstance(rows, np.ndarray) else None
    if whole is not None:
        return whole
    table = np.empty((places, places))
    for i, row in enumerate(rows):
        if _length(row) != places:
            raise refusal(f"must be a list of {places} cells{_instead(row)}", i)
        cells = row.tolist() if isinstance(row, np.ndarray) else list(row)
        cells[i] = 0
        if not _fill(table[i], cells):
            raise refusal(_BAD_CELL, i, _first_bad_column(cells))
    return table


def extended_table(table: Floats, coordinates: Geometry) -> Floats:
    """The table with rows and columns for the further places of `coordinates`.

    Such a place is joined to a few near ones, at what a straight line usually costs in the table.
    """
    known = len(table)
    extended = np.zeros((len(coordinates), len(coordinates)))
    extended[:known, :known] = table
    for place in range(known, len(coordinates)):
        beelines = coordinates.between(place, np.arange(place))
        near = np.argsort(beelines[:known])[:_NEAR_PLACES]
        beelines_on = coordinates.between(near[:, None], np.arange(known))
        is_road = (beelines_on > 0) & np.isfinite(table[near])
        rate = np.median(table[near][is_road] / beelines_on[is_road]) if is_road.any() else 0
        to_near = rate * beelines[near, None]
        extended[place, :place] = (to_near + extended[near, :place]).min(axis=0)
        extended[:place, place] = (to_near + extended[:place, near].T).min(axis=0)
    return extended


def _first_bad_column(cells: list[Any]) -> int:
    scratch = np.empty(1)
    return next(column for column, cell in enumerate(cells) if not _fill(scratch, [cell]))


def _read_array(cells: np.ndarray, places: int) -> Floats | None:
    """All at once; or None if something is wrong, which going through the rows will name. A masked cell is null."""
    if cells.shape != (places, places) or cells.dtype.kind not in "iuf":
        return None
    table: Floats = np.array(np.ma.filled(cells, 0), dtype=np.float64, order="C")
    np.fill_diagonal(table, 0)
    if not (table.min() >= 0 and table.max() <= LARGEST):
        return None
    if np.ma.is_masked(cells):
        table[np.ma.getmaskarray(cells)] = np.inf
        np.fill_diagonal(table, 0)
    return table


def _length(value: Any) -> int | None:
    is_list = value.ndim > 0 if isinstance(value, np.ndarray) else isinstance(value, list | tuple)
    return len(value) if is_list else None


def _instead(value: Any) -> str:
    return "" if _length(value) is None else f", but has {len(value)}"


def _fill(row: Floats, cells: list[Any]) -> bool:
    """Copies the cells into `row`, and says whether all were valid. `struct` is the quickest way, and refuses text."""
    try:
        struct.pack_into(f"{len(cells)}d", row.data, 0, *cells)
    except struct.error:
        is_closed = np.array([cell is None for cell in cells])
        without_nulls = [_STAND_IN if cell is None else cell for cell in cells]
        is_valid = bool(is_closed.any()) and _fill(row, without_nulls)
        row[is_closed] = np.inf
        return is_valid
    could_be_booleans = np.flatnonzero((row == 0) | (row == 1)).tolist()
    in_range = row.min() >= 0 and row.max() <= LARGEST
    return bool(in_range) and not any(isinstance(cells[j], bool | np.bool_) for j in could_be_booleans)
