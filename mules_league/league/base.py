"""What all of `League`'s methods share."""

import datetime
import os
from collections.abc import Callable
from pathlib import Path

from mules_league.errors import UsageError
from mules_league.progress import Note, Progress, Reporter
from mules_league.store.database import FILE, Database, Session, find_home
from mules_league.store.pairings import Scope

AnyPath = str | os.PathLike[str]
Day = str | datetime.date
MOST_JOBS = 1024


class Base:
    def __init__(
        self,
        home: AnyPath | None = None,
        *,
        progress: Callable[[Progress], object] | None = None,
        notes: Callable[[Note], object] | None = None,
        lagging_ratings: bool = False,
    ) -> None:
        """Without a `home` it is found as the command finds it. The first method that writes creates it.

        `progress` hears how far long work has come, and `notes` the remarks that a command prints beside its result.
        With `lagging_ratings`, bots' ratings may be seconds old during a run, and are much quicker to read.
        """
        self.home = find_home(None if home is None else Path(home))
        self._reporter = Reporter(progress, notes)
        self._database = Database(self.home / FILE, self._reporter, self._complete, lagging_ratings)

    def __repr__(self) -> str:
        return f"League({str(self.home)!r})"

    @property
    def exists(self) -> bool:
        return self._database.exists

    def _complete(self, session: Session) -> None:
        from mules_league.entry import house
        from mules_league.league.rebuilding import rebuild

        house.install(session)
        rebuild(session, self._reporter, everything=False)


def day_of(day: Day) -> str:
    """In ISO form."""
    from mules_league.club.dates import typed_day

    return typed_day(str(day))


def scope_of(since: Day | None, until: Day | None, seats: int | None = None) -> Scope:
    scope = Scope(seats, *[None if day is None else day_of(day) for day in (since, until)])
    if scope.since and scope.until and scope.since > scope.until:
        raise UsageError(f"`--since {scope.since}` comes after `--until {scope.until}`. Swap them.")
    return scope


def check_range(option: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise UsageError(f"`{option}` must be from {least:,} to {most:,}, not {value}.")
