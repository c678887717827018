"""Copying a whole league out, and putting a copy back."""

import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from mules_league.errors import InputError, NotFoundError, StoreError
from mules_league.store.database import FILE, Database, explained, kind_of

_COMPANIONS = ("-wal", "-shm", "-journal")


def back_up(database: Database, target: Path) -> None:
    if not database.exists:
        raise NotFoundError(f"There is no league in {database.home} to back up. Name its folder with `--home`.")
    if os.path.lexists(target):
        raise InputError(f"{target} exists already. Choose a new name for the backup.")
    database.format()  # a file that is no league is refused, and an older one is copied as it is
    with explained(target):
        _copy(database, target)


def restore(database: Database, backup: Path) -> Path | None:
    """Gives the file in which the league's former contents are kept, if it had any."""
    source = Database(backup.absolute())
    _check(source)
    if database.exists and database.file.samefile(backup):
        raise InputError(f"{backup} is the league itself. Name a file that `league backup` wrote.")
    with database.tournament_lock(), explained(database.file):
        former = _free_name(database)
        if database.exists and _overwritten(database, source, former):
            return former
        existed = database.exists
        with tempfile.TemporaryDirectory(dir=database.home) as unfinished:
            _copy(source, Path(unfinished, FILE))
            # A log that was left behind would be played into the new file, so it goes first.
            for suffix in (*_COMPANIONS, ""):
                if os.path.lexists(f"{database.file}{suffix}"):
                    os.replace(f"{database.file}{suffix}", f"{former}{suffix}")
            os.replace(Path(unfinished, FILE), database.file)
        return former if existed else None


def _overwritten(database: Database, source: Database, former: Path) -> bool:
    """In one transaction, which is safe while other commands run. False if the file is too damaged for that."""
    try:
        _copy(database, former)
        with closing(source.connect()) as backup, closing(database.connect()) as league:
            backup.backup(league)
    except sqlite3.DatabaseError as error:
        if kind_of(error) not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise
        return False
    return True


def _check(backup: Database) -> None:
    if not backup.file.is_file():
        raise InputError(f"There is no file {backup.file}. Name one that `league backup` wrote.")
    try:
        if backup.file.stat().st_size and backup.format():
            with explained(backup.file), closing(backup.connect()) as connection:
                if connection.execute("PRAGMA quick_check").fetchall() == [("ok",)]:
                    return
        cause = f"{backup.file} is damaged, or is not a league"
    except StoreError as error:
        cause = error.message.rpartition(". ")[0]
    raise InputError(f"{cause}. Nothing was changed: name a sound backup that this version can read.")


def _copy(database: Database, target: Path) -> None:
    """The target appears whole, or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as unfinished:
        with closing(database.connect()) as source, closing(sqlite3.connect(Path(unfinished, FILE))) as copy:
            source.backup(copy)
        os.replace(Path(unfinished, FILE), target)


def _free_name(database: Database) -> Path:
    return database.home / f"before-restore-{datetime.now():%Y%m%d-%H%M%S-%f}.db"
