"""Finding, opening and guarding a league's file."""

from __future__ import annotations

import fcntl
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError
from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlmodel import Session

from mules_league.errors import LeagueError
from mules_league.store import players
from mules_league.store.tables import Table

FOLDER = ".league"
FILE = "league.db"
REVISION = "0001"
MIGRATIONS = Path(__file__).parent / "migrations"
PATIENCE = 600
"""Seconds to wait for another command's write, such as a large import."""

T = TypeVar("T")

_DAMAGED = "is damaged, or is not a league. Put a copy from `league backup` in its place"
_TROUBLES = {
    "SQLITE_FULL": "cannot grow, because the disk is full. Free some space and try again",
    "SQLITE_IOERR": "cannot be read or written. Check whether the disk is full or failing",
    "SQLITE_READONLY": "is read-only. Make it and its folder writable, or work on a copy",
    "SQLITE_CANTOPEN": "cannot be opened. Check its permissions and those of its folder",
    "SQLITE_BUSY": "is locked by another program. Close that and try again",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


class League:
    def __init__(self, home: Path | None = None) -> None:
        if home is None and os.environ.get("LEAGUE_HOME"):
            home = Path(os.environ["LEAGUE_HOME"])
        if home is None:
            here = Path.cwd()
            home = next((f / FOLDER for f in (here, *here.parents) if (f / FOLDER).is_dir()), here / FOLDER)
        self.home = home.expanduser().absolute()
        self.file = self.home / FILE
        if self.home.exists() and not self.home.is_dir():
            raise LeagueError(f"{self.home} is a file. A league's home is the folder that holds {FILE}.")
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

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
                with self.write() as session:  # which migrates it
                    yield session
                return
        with _imagined() as session:
            yield session

    @contextmanager
    def write(self, *, keep: bool = True) -> Iterator[Session]:
        """One transaction: all of it is stored, or none. The first creates the league."""
        if not keep and not self.exists:
            with _imagined() as session:
                yield session
            return
        self._make_home()
        with self._transaction("BEGIN IMMEDIATE") as session:
            if self._revision(session) != REVISION:
                migrate(session.connection())
                players.install_house_bots(session)
            yield session
            if keep:
                session.commit()

    def rehearse(self, edit: Callable[[Session], object]) -> None:
        """Where there is no league yet, raise what a new one would, so that a refusal creates nothing."""
        if not self.exists:
            with _imagined() as session:
                edit(session)

    def change(self, edit: Callable[[Session], T]) -> T:
        self.rehearse(edit)
        with self.write() as session:
            return edit(session)

    @contextmanager
    def tournament_lock(self) -> Iterator[None]:
        """The kernel lets go of it when this process ends, however it ends."""
        self._make_home()
        with open(self.home / "tournament.lock", "a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise LeagueError(
                    "Another tournament is running in this league. Wait for it to end, or stop it with Ctrl-C."
                ) from None
            yield

    def backup(self, target: Path) -> None:
        if not self.exists:
            raise LeagueError(f"There is no league in {self.home} to back up. Name its folder with --home.")
        if os.path.lexists(target):
            raise LeagueError(f"{target} exists already. Choose a new name for the backup.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with self.read() as session, tempfile.TemporaryDirectory(dir=target.parent) as unfinished:
            source = session.connection().connection.driver_connection
            assert isinstance(source, sqlite3.Connection)
            with self._explained(target), closing(sqlite3.connect(f"{unfinished}/{FILE}")) as copy:
                source.backup(copy)
            os.replace(f"{unfinished}/{FILE}", target)

    def _make_home(self) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        if not self._is_writable():
            raise LeagueError(f"{self.file} {_TROUBLES['SQLITE_READONLY']}.")

    def _is_writable(self) -> bool:
        return os.access(self.home, os.W_OK) and (os.access(self.file, os.W_OK) or not self.exists)

    def _connect(self) -> sqlite3.Connection:
        # Even to read, SQLite makes files beside the database, unless it is told that nobody can write.
        frozen = not self._is_writable() and not os.path.exists(f"{self.file}-wal")
        address = self.file.as_uri() + ("?immutable=1" if frozen else "")
        connection = sqlite3.connect(address, uri=True, timeout=30, isolation_level=None)
        if not frozen and connection.execute("PRAGMA page_count").fetchone() == (0,):
            connection.execute("PRAGMA journal_mode = WAL")  # so that readers never wait for a tournament
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Session]:
        with self._explained(self.file), Session(self._engine, expire_on_commit=False) as session:
            _begin(session.connection(), begin)
            yield session

    def _revision(self, session: Session) -> str | None:
        """None for an empty file."""
        run = session.connection().exec_driver_sql
        tables = run("SELECT name FROM sqlite_master").scalars().all()
        if not tables:
            return None
        if not {"alembic_version", "match"} <= set(tables):
            raise LeagueError(f"{self.file} {_DAMAGED}.")
        revision = str(run("SELECT version_num FROM alembic_version").scalar())
        if revision != REVISION and not any(MIGRATIONS.glob(f"versions/{revision}_*.py")):
            raise LeagueError(f"{self.file} was written by a newer version of the league. Upgrade mules-league.")
        return revision

    @contextmanager
    def _explained(self, file: Path) -> Iterator[None]:
        try:
            yield
        except DecodeError:
            raise LeagueError(f"{file} {_DAMAGED}.") from None
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            trouble = _TROUBLES.get(_kind(error), f"gave the error '{cause}'. Run `league verify` to check it")
            raise LeagueError(f"{file} {trouble}.") from None


@contextmanager
def _imagined() -> Iterator[Session]:
    """A new league, in memory."""
    engine = create_engine("sqlite://", poolclass=NullPool)
    with Session(engine, expire_on_commit=False) as session:
        Table.metadata.create_all(session.connection())
        players.install_house_bots(session)
        yield session


def _begin(connection: Connection, statement: str) -> None:
    """SQLite's own wait for a lock is deaf to Ctrl-C, so it is kept short and repeated."""
    deadline = time.monotonic() + PATIENCE
    connection.exec_driver_sql("PRAGMA busy_timeout = 200")
    while True:
        try:
            connection.exec_driver_sql(statement)
            break
        except OperationalError as error:
            if _kind(error) != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
    connection.exec_driver_sql("PRAGMA busy_timeout = 30000")


def _kind(error: Exception) -> str:
    """SQLite's name for an error, without the extension that says more."""
    return "_".join(getattr(getattr(error, "orig", error), "sqlite_errorname", "").split("_")[:2])


def migrate(connection: Connection) -> None:
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
