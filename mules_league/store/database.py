"""Finding, opening and guarding a league's file."""

from __future__ import annotations

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError
from sqlalchemy import Connection, NullPool, StaticPool, create_engine
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlmodel import Session as Session

from mules_league.errors import ConflictError, InputError, NotFoundError, StoreError
from mules_league.progress import SILENT, Reporter

FOLDER = ".league"
FILE = "league.db"
REVISION = "0002"
MIGRATIONS = Path(__file__).parent / "migrations"
PATIENCE = 600
"""Seconds to wait for another command's write, such as a large import."""
_QUIET_WAIT = 1.5
LARGEST_ID = 2**63 - 1
LAGGING_RATINGS = "lagging ratings"

T = TypeVar("T")

_DAMAGED = "is damaged, or is not a league. Put a backup in its place with `league restore FILE`"
_TROUBLES = {
    "SQLITE_FULL": "cannot grow, because the disk is full. Free some space and try again",
    "SQLITE_IOERR": "cannot be read or written. Check whether the disk is full or failing",
    "SQLITE_READONLY": "is read-only. Make it and its folder writable, or work on a copy",
    "SQLITE_CANTOPEN": "cannot be opened. Check its permissions and those of its folder",
    "SQLITE_BUSY": "is locked by another program. Close that and try again",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


def find_home(home: Path | None) -> Path:
    if home is None and os.environ.get("LEAGUE_HOME"):
        home = Path(os.environ["LEAGUE_HOME"])
    if home is None:
        here = Path.cwd()
        home = next((f / FOLDER for f in (here, *here.parents) if (f / FOLDER).is_dir()), here / FOLDER)
    home = home.expanduser().absolute()
    if home.exists() and not home.is_dir():
        raise InputError(f"{home} is a file. A league's home is the folder that holds {FILE}.")
    return home


class Database:
    def __init__(
        self,
        file: Path,
        reporter: Reporter = SILENT,
        complete: Callable[[Session], None] = lambda _: None,
        lagging_ratings: bool = False,
    ) -> None:
        """`complete` fills in a league whose tables have just been made or migrated, in the same transaction."""
        self.file, self.home = file, file.parent
        self._reporter, self._complete = reporter, complete
        self._info = {LAGGING_RATINGS: lagging_ratings}
        self._engine = create_engine("sqlite://", creator=self.connect, poolclass=NullPool)

    @property
    def exists(self) -> bool:
        return self.file.exists()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A snapshot that other commands' writes do not disturb. Without a file, that of a new league."""
        if self.exists:
            with self._transaction("BEGIN") as session:
                if (revision := self._revision(session)) == REVISION:
                    yield session
                    return
            if revision:
                self._upgrade() if self._is_writable() else self._upgrade_a_copy()
                with self._transaction("BEGIN") as session:
                    yield session
                return
        with self._imagined() as session:
            yield session

    @contextmanager
    def write(self, *, keep: bool = True) -> Iterator[Session]:
        """One transaction: all of it is stored, or none. The first creates the league."""
        if not keep and not self.exists:
            with self._imagined() as session:
                yield session
            return
        self.make_home()
        with self._transaction("BEGIN IMMEDIATE") as session:
            self._migrate(session)
            yield session
            if keep:
                session.commit()

    def rehearse(self, edit: Callable[[Session], object]) -> None:
        """Where there is no league yet, raise what a new one would, so that a refusal creates nothing."""
        if not self.exists:
            with self._imagined() as session:
                edit(session)

    def change(self, edit: Callable[[Session], T]) -> T:
        self.rehearse(edit)
        with self.write() as session:
            return edit(session)

    @contextmanager
    def tournament_lock(self) -> Iterator[None]:
        """The kernel lets go of it when this process ends, however it ends."""
        self.make_home()
        with open(self.home / "tournament.lock", "a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ConflictError(
                    "Another tournament is running in this league. Wait for it to end, or stop it with Ctrl-C."
                ) from None
            yield

    @contextmanager
    def watch(self) -> Iterator[Callable[[], int]]:
        """Gives a function whose value changes with every write."""
        if not self.exists or self.format() != REVISION:
            self._upgrade()
        with closing(self.connect()) as connection:

            def version() -> int:
                with explained(self.file):
                    return int(connection.execute("PRAGMA data_version").fetchone()[0])

            yield version

    def format(self) -> str | None:
        """The file's revision, without migrating it. None for an empty file."""
        with self._transaction("BEGIN") as session:
            return self._revision(session)

    def make_home(self) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        if not self._is_writable():
            raise StoreError(f"{self.file} {_TROUBLES['SQLITE_READONLY']}.")

    def _upgrade(self) -> None:
        with self.write():
            pass

    def _upgrade_a_copy(self) -> None:
        """For a league that can only be read. SQLite removes a nameless file when it is closed."""
        copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        with explained(self.file), closing(self.connect()) as original:
            original.backup(copy)
        self._engine = create_engine("sqlite://", creator=lambda: copy, poolclass=StaticPool)
        with self._transaction("BEGIN IMMEDIATE") as session:
            self._migrate(session)
            session.commit()

    def _migrate(self, session: Session) -> None:
        revision = self._revision(session)
        if revision == REVISION:
            return
        if revision:
            self._reporter.note(
                f"Upgrading {self.file} from format {revision} to {REVISION}. If this is stopped, nothing changes."
            )
        migrate(session.connection(), self._reporter)
        self._complete(session)

    @contextmanager
    def _imagined(self) -> Iterator[Session]:
        """A new league, in memory."""
        from mules_league.store.rare_tables import SCHEMA

        with Session(create_engine("sqlite://", poolclass=NullPool), expire_on_commit=False) as session:
            SCHEMA.create_all(session.connection())
            self._complete(session)
            yield session

    def _is_writable(self) -> bool:
        return os.access(self.home, os.W_OK) and (os.access(self.file, os.W_OK) or not self.exists)

    def connect(self) -> sqlite3.Connection:
        # Even to read, SQLite makes files beside the database, unless it is told that nobody can write.
        frozen = not self._is_writable() and not os.path.exists(f"{self.file}-wal")
        address = self.file.as_uri() + ("?immutable=1" if frozen else "")
        connection = sqlite3.connect(address, uri=True, timeout=30, isolation_level=None)
        if not frozen and connection.execute("PRAGMA page_count").fetchone() == (0,):
            connection.execute("PRAGMA journal_mode = WAL")  # so that readers never wait for a tournament
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Session]:
        with explained(self.file), Session(self._engine, expire_on_commit=False, info=self._info) as session:
            _begin(session.connection(), begin, self._reporter)
            yield session

    def _revision(self, session: Session) -> str | None:
        run = session.connection().exec_driver_sql
        tables = run("SELECT name FROM sqlite_master").scalars().all()
        if not tables:
            return None
        if not {"alembic_version", "match"} <= set(tables):
            raise StoreError(f"{self.file} {_DAMAGED}.")
        revision = str(run("SELECT version_num FROM alembic_version").scalar())
        if revision != REVISION and not any(MIGRATIONS.glob(f"versions/{revision}_*.py")):
            raise StoreError(f"{self.file} was written by a newer version of the league. Upgrade mules-league.")
        return revision


@contextmanager
def explained(file: Path) -> Iterator[None]:
    """Turn SQLite's errors into ones that say what to do."""
    try:
        yield
    except DecodeError:
        raise StoreError(f"{file} {_DAMAGED}.") from None
    except (DBAPIError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        trouble = _TROUBLES.get(kind_of(error), f"gave the error '{cause}'. Run `league verify` to check it")
        raise StoreError(f"{file} {trouble}.") from None


def numbered(session: Session, table: type[T], number: int, listed_by: str) -> T:
    """The row with a number that a user gave. `listed_by` is the command that shows the numbers."""
    found = session.get(table, number) if 0 < number <= LARGEST_ID else None
    if found is None:
        raise NotFoundError(f"There is no {table.__name__.lower()} {number}. `league {listed_by}` lists them.")
    return found


def damage(session: Session) -> list[str]:
    """What SQLite itself finds wrong with the file."""
    return [line for line in session.connection().exec_driver_sql("PRAGMA quick_check").scalars() if line != "ok"]


def _begin(connection: Connection, statement: str, reporter: Reporter) -> None:
    """SQLite's own wait for a lock is deaf to Ctrl-C, so it is kept short and repeated."""
    began, told = time.monotonic(), False
    connection.exec_driver_sql("PRAGMA busy_timeout = 200")
    while True:
        try:
            connection.exec_driver_sql(statement)
            break
        except OperationalError as error:
            waited = time.monotonic() - began
            if kind_of(error) != "SQLITE_BUSY" or waited > PATIENCE:
                raise
            if waited > _QUIET_WAIT and not told:
                told = True
                reporter.note("Waiting for another command, which is writing to this league. Ctrl-C gives up.")
    connection.exec_driver_sql("PRAGMA busy_timeout = 30000")


def kind_of(error: Exception) -> str:
    """SQLite's name for an error, without the extension that says more."""
    return "_".join(getattr(getattr(error, "orig", error), "sqlite_errorname", "").split("_")[:2])


def migrate(connection: Connection, reporter: Reporter = SILENT) -> None:
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "reporter": reporter})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
