"""Transactions on SQLite and PostgreSQL."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, exc, func, make_url, select, text, update
from sqlalchemy.orm import Session

from wellworn.errors import Fault, InputError, UnavailableError
from wellworn.store.settings import StoreSettings
from wellworn.store.tables import StoreRow

_LOCK_WAIT_SECONDS = 10
_CONNECT_ARGUMENTS = {
    "sqlite+pysqlite": {"timeout": _LOCK_WAIT_SECONDS},
    "postgresql+psycopg": {
        "connect_timeout": 2,
        "tcp_user_timeout": 3000,  # ms; with the keepalives, this notices a host that has vanished.
        "keepalives_idle": 1,
        "keepalives_interval": 1,
    },
}
_DRIVERS = {"sqlite": "sqlite+pysqlite", "postgresql": "postgresql+psycopg", "postgres": "postgresql+psycopg"}

# The second limit makes the server take the lock back from a process that froze while it held it.
_POSTGRES_LIMITS = text(
    f"SELECT set_config('lock_timeout', '{_LOCK_WAIT_SECONDS}s', true),"
    " set_config('idle_in_transaction_session_timeout', '30s', true)"
)
_POSTGRES_MARKS = text("SELECT system_identifier, current_database(), 'store'::regclass::oid FROM pg_control_system()")


class Database:
    """Connects on first use. While the database is down, every transaction raises `UnavailableError`."""

    def __init__(self, settings: StoreSettings) -> None:
        try:
            address = settings.database_url or URL.create("sqlite", database=str(settings.sqlite_file))
            self._engine = _engine(address)
        except (exc.ArgumentError, ImportError, ValueError) as error:
            raise InputError(faults=[Fault("WELLWORN_DATABASE_URL", str(error))]) from None
        self._of_thread = threading.local()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session that takes no lock. Its rows can still be read after it ends."""
        try:
            with Session(self._engine, expire_on_commit=False) as session, session.begin():
                yield session
        except (exc.IntegrityError, exc.ProgrammingError, exc.DataError):
            raise
        except exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise UnavailableError(f"the database is unavailable: {cause}", code="database_unavailable") from error
        except exc.TimeoutError as error:
            raise UnavailableError("every database connection is busy", code="database_unavailable") from error

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        """A session whose queries all see the same moment. On SQLite, writers wait for its end."""
        with self.read() as session:
            session.execute(
                text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ" if is_postgres(session) else "BEGIN")
            )
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that is alone among all writers, so that what it has read stays true until it commits.

        Writes are few and short, so one lock for them all costs little, and rules out every race between them.
        Inside another of the same thread, it is a part of that one.
        """
        if outer := getattr(self._of_thread, "writing", None):
            yield outer
            return
        with self.read() as session:
            if is_postgres(session):
                session.execute(_POSTGRES_LIMITS)
            session.connection().execute(
                update(StoreRow).values(id=StoreRow.id)
            )  # Changes nothing, but takes the lock.
            self._of_thread.writing = session
            try:
                yield session
            finally:
                self._of_thread.writing = None

    def accepts_writes(self) -> bool:
        """False on a full disk or a read-only server, where reading still works. It waits for no other writer."""
        try:
            with self.read() as session:
                if is_postgres(session):
                    read_only: str = session.execute(text("SHOW transaction_read_only")).scalar_one()
                    return read_only == "off"
        except UnavailableError:
            return False
        if self._engine.dialect.name == "sqlite":
            return _sqlite_accepts_writes(str(self._engine.url.database))
        return True

    def close(self) -> None:
        self._engine.dispose()

    @cached_property
    def id(self) -> str:
        """A random name, which keeps this database's files and Redis keys apart from another's."""
        with self.read() as session:
            return session.scalars(select(StoreRow.id)).one()

    @cached_property
    def fingerprint(self) -> str:
        """A digest of where the database is. Unlike its `id`, it is another in a copy or a restored dump."""
        url = self._engine.url
        with self.read() as session:
            if is_postgres(session):
                marks = [url.host, url.port, *session.execute(_POSTGRES_MARKS).one()]
            else:
                file = Path(str(url.database)).resolve()
                marks = [str(file), file.stat().st_ino]
        return hashlib.sha256(repr(marks).encode()).hexdigest()


def is_postgres(session: Session) -> bool:
    return session.get_bind().dialect.name == "postgresql"


def now(session: Session) -> datetime:
    """The database's own time, so that hosts whose clocks differ agree on when a lease ends."""
    if not is_postgres(session):
        return datetime.now(UTC)
    moment: datetime = session.scalars(select(func.clock_timestamp())).one()
    return moment.astimezone(UTC)


def _sqlite_accepts_writes(file: str) -> bool:
    """Changes a row and takes that back, for which SQLite must write its journal. Being busy is no failure."""
    try:
        with closing(sqlite3.connect(file, timeout=0)) as connection:
            connection.execute(f"UPDATE {StoreRow.__tablename__} SET id = 'probe'")
            connection.rollback()
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return True


def _engine(address: str | URL) -> Engine:
    url = make_url(address)
    url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
    if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
        raise ValueError("updates run in other processes, so a SQLite database must be a file")
    defaults = _CONNECT_ARGUMENTS.get(url.drivername, {})
    is_psycopg = url.drivername == "postgresql+psycopg"
    engine = create_engine(
        url,
        connect_args={name: value for name, value in defaults.items() if name not in url.query},
        pool_pre_ping=not is_psycopg,
        pool_timeout=3,
        hide_parameters=True,  # They hold customers' places.
    )
    if is_psycopg:
        from wellworn.store.postgres import watch_for_silence

        watch_for_silence(engine)
    if engine.dialect.name == "sqlite":  # Deleted places must not linger in the file's free pages.
        event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA secure_delete = ON"))
    return engine
