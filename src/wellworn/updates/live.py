"""The model that a command with no server should solve with."""

from contextlib import closing

from wellworn.errors import NotFoundError
from wellworn.policies.model import Model, shipped_model
from wellworn.problem.plain import Problem
from wellworn.store.records import BASE_VERSIONS
from wellworn.store.settings import StoreSettings


def local_model(problem: Problem, version: int | None = None) -> tuple[Model, int]:
    """The problem's live model, or the given version, with its number.

    Where there is no store yet, it makes none and imports no SQL: the shipped models are versions 1 and 2.
    """
    settings = StoreSettings.load()
    has_store = settings.database_url or settings.sqlite_file.exists()
    stored = _stored(settings, problem, version) if has_store else None
    return stored or _shipped(BASE_VERSIONS[problem] if version is None else version)


def _stored(settings: StoreSettings, problem: Problem, version: int | None) -> tuple[Model, int] | None:
    """None if the store was never seeded. It does without `Store`, whose imports take twice as long."""
    from wellworn.store.database import Database
    from wellworn.store.files import Files
    from wellworn.store.schema import migrate
    from wellworn.store.versions import VersionStore

    with closing(Database(settings)) as database:
        migrate(database)
        versions = VersionStore(database, Files(settings, database))
        live = versions.live()
        if not live:
            return None
        number = live[problem] if version is None else version
        return versions.model(number), number


def _shipped(version: int) -> tuple[Model, int]:
    for problem, number in BASE_VERSIONS.items():
        if number == version:
            return shipped_model(problem), version
    raise NotFoundError(f"there is no model version {version}", code="unknown_version")
