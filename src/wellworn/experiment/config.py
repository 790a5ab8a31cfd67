"""An experiment's TOML file: tables of rows, each row a method that is run on every order and seed."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from wellworn.errors import Fault, InputError
from wellworn.experiment.paper import ABLATIONS, ORDERS
from wellworn.experiment.run import Allowance, Conditions, OptionValues, Order, Problems, Run, Seed, Variant
from wellworn.learning.names import METHODS

PRESETS = ("smoke", "tuning", "small", "paper")


class Row(Variant):
    name: str


def _spell_out(row: Any) -> Any:
    """A bare name stands for a method or an ablation."""
    if isinstance(row, str):
        return {"name": row, "options": ABLATIONS[row]} if row in ABLATIONS else {"name": row, "method": row}
    return {"name": row.get("method", "llr-bc")} | row if isinstance(row, dict) else row


class TableSettings(Conditions):
    """Set at the top of the file for all tables, or in one table, where it replaces the file's."""

    problems: list[Problems] = Field(default=["cvrp"], min_length=1)
    orders: list[Order] = Field(default=list(ORDERS), min_length=1)
    seeds: list[Seed] = Field(default=[0], min_length=1)
    method_options: dict[str, OptionValues] = Field(default={})
    zero_shot: bool = False

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        for kind, values in ("problem", self.problems), ("order", self.orders), ("seed", self.seeds):
            _refuse_repeats(kind, values)
        if unknown := self.method_options.keys() - set(METHODS):
            raise ValueError(f"method_options: {min(unknown)} is not a method")
        return self


class ResultTable(TableSettings):
    name: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,40}$")
    title: str = ""
    headline: bool = False
    published: Literal["comparison", "ablations"] | None = None
    rows: list[Annotated[Row, BeforeValidator(_spell_out)]] = Field(min_length=1)
    sweep: dict[str, list[Any]] = Field(default={})
    strengths: dict[str, list[float]] = Field(default={})

    @model_validator(mode="after")
    def _rows_differ(self) -> Self:
        _refuse_repeats("row", [row.name for row in self.all_rows])
        return self

    @property
    def all_rows(self) -> list[Row]:
        swept = [(option, value) for option, values in self.sweep.items() for value in values]
        swept_rows = [Row(name=f"{option}={value}", options={option: value}) for option, value in swept]
        tuned_rows = [
            Row(name=f"{method}, strength={value:g}", method=method, options={"strength": value})
            for method, values in self.strengths.items()
            for value in values
        ]
        return [*self.rows, *swept_rows, *tuned_rows]

    def cells(self) -> Iterator["Cell"]:
        conditions = self.model_dump(include=set(Conditions.model_fields))
        for seed, order, row, problem in product(self.seeds, self.orders, self.all_rows, self.problems):
            options = self.method_options.get(row.method, {}) | row.options
            variant: dict[str, Any] = row.model_dump(exclude={"name"}) | {"options": options}
            yield Cell(self, row.name, Run(problem=problem, order=order, seed=seed, **conditions, **variant))


class Cell(NamedTuple):
    """A run's place. Cells of several tables may have the same run."""

    table: ResultTable
    row: str
    run: Run


class _File(TableSettings):
    tables: list[ResultTable] = Field(min_length=1)

    @model_validator(mode="after")
    def _tables_differ(self) -> Self:
        _refuse_repeats("table", [table.name for table in self.tables])
        return self


def load(source: str, budget: Allowance | None = None) -> list[ResultTable]:
    """The tables of a preset or a file, each with all its settings. `budget` overrides theirs."""
    path = files(__package__) / "presets" / f"{source}.toml" if source in PRESETS else Path(source)
    try:
        file = _File.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{source} is no preset ({', '.join(PRESETS)}), and no file: {error.strerror}") from error
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(f"{source} is not TOML: {error}") from error
    except ValidationError as error:
        raise InputError(faults=[_fault(each["loc"], each["msg"]) for each in error.errors()]) from None
    return [_complete(table, file, budget) for table in file.tables]


def select(
    tables: Sequence[ResultTable],
    names: Collection[str] = (),
    rows: Collection[str] = (),
    problems: Collection[str] = (),
    orders: Collection[int] = (),
) -> list[Cell]:
    """The cells that pass every filter that is given.

    All rows get one order before any gets the next, so that an experiment cut short still compares like with like.
    """
    cells = [cell for table in tables for cell in table.cells()]
    keys = [(cell.table.name, cell.row, cell.run.problem, cell.run.order) for cell in cells]
    filters: dict[str, Collection[Any]] = {"--table": names, "--row": rows, "--problem": problems, "--order": orders}
    for (flag, wanted), column in zip(filters.items(), zip(*keys, strict=True), strict=True):
        if unknown := [value for value in wanted if value not in column]:
            known = ", ".join(map(str, dict.fromkeys(column)))
            raise InputError(faults=[Fault(flag, f"this experiment has no {unknown[0]}, only {known}")])
    chosen = [
        cell
        for cell, key in zip(cells, keys, strict=True)
        if all(not wanted or value in wanted for value, wanted in zip(key, filters.values(), strict=True))
    ]
    if not chosen:
        raise InputError("no run passes all the filters")
    return sorted(chosen, key=_turn)


def _turn(cell: Cell) -> tuple[int, int]:
    return cell.table.seeds.index(cell.run.seed), cell.table.orders.index(cell.run.order)


def _complete(table: ResultTable, file: TableSettings, budget: Allowance | None) -> ResultTable:
    inherited = {name: getattr(file, name) for name in TableSettings.model_fields if name not in table.model_fields_set}
    override = {"budget": budget} if budget else {}
    return table.model_copy(update=inherited | override)


def _fault(path: Sequence[str | int], message: str) -> Fault:
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")
    message = message.replace("Extra inputs are not permitted", "is not a known field")
    return Fault(field, message.removeprefix("Value error, ").replace("Input should", "must"))


def _refuse_repeats(kind: str, values: Sequence[object]) -> None:
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise ValueError(f"has the {kind} {repeated[0]} twice")
