"""An experiment's folder: a small JSON file for each finished run, and the check that none is mixed with others."""

import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from wellworn.errors import InputError
from wellworn.experiment.cache import Cache
from wellworn.experiment.run import OptionValues, Record, Run
from wellworn.files import write


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.cache = Cache(path / "cache")

    def prepare(self) -> None:
        if not (ignored := self.path / ".gitignore").exists():
            write(ignored, b"cache/\nmodels/\n")

    def record(self, run: Run) -> Record | None:
        """That of the run's name, which may have been made with other settings."""
        path = self._file(run)
        try:
            return Record.model_validate_json(path.read_bytes()) if path.exists() else None
        except ValidationError as error:
            raise InputError(f"{path} is not a run's result: delete it to make the run again") from error

    def save(self, record: Record, model: bytes = b"") -> None:
        if model:
            write(self.model_file(record.run), model)
        fields = record.model_dump(exclude_none=True)
        lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
        write(self._file(record.run), f"{{\n{lines}\n}}\n".encode())

    def model_file(self, run: Run) -> Path:
        return self.path / "models" / f"{run.name}.safetensors"

    def refuse_others(self, runs: Iterable[Run], recipe: OptionValues) -> None:
        """Raises `InputError` if one of these runs was made here with other settings, or another default recipe."""
        for run in runs:
            if (record := self.record(run)) is None:
                continue
            then = record.recipe | dict(record.run)
            now = recipe | dict(run)
            if changed := [name for name in then if name in now and then[name] != now[name]]:
                changes = "; ".join(f"{name} {then[name]}, not {now[name]}" for name in changed)
                raise InputError(
                    f"{self._file(run)} was made with {changes}. Use the same settings or another --out, or delete it"
                )

    def _file(self, run: Run) -> Path:
        return self.path / "runs" / f"{run.name}.json"
