"""The ladder: it tops the round robin up whenever the league has changed, and idles when nothing is missing."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from mules_league.errors import LeagueError
from mules_league.league import League
from mules_league.progress import Progress
from mules_league.server.backend import become_helper
from mules_league.server.logs import start_logging
from mules_league.text import counted, printable

TURN_SECONDS = 20
"""A top-up is cut to about this long, and spread over all the tables that lack games.

So a new submission waits for one turn at most, and a bot that is replaced all the time gets only its part of each.
"""
LONGEST_TURN = 60
"""Seconds. A turn's size comes from the last one's pace, so one that meets a much slower bot could take hours."""
FIRST_TURN = 500
"""Games, while it is not known how long they take."""
_GREATEST_GROWTH = 20
_LOOK_EVERY, _RETRY_AFTER = 0.2, 5.0

log = logging.getLogger("league")


def run(home: Path, jobs: int | None, cluster: str | None) -> None:
    become_helper(niceness=10)
    start_logging()
    with suppress(KeyboardInterrupt):  # how a tournament ends on SIGTERM, with its games stored
        Ladder(home, jobs, cluster).keep_topped_up()


class _TooLong(Exception):
    pass


class Ladder:
    def __init__(self, home: Path, jobs: int | None, cluster: str | None) -> None:
        self._league, self._jobs, self._cluster = League(home, progress=self._mind_the_time), jobs, cluster
        self._games, self._began = FIRST_TURN, 0.0

    def keep_topped_up(self) -> None:
        trouble = None
        with self._league.watch() as version:
            while True:
                seen = version()
                try:
                    if self.take_a_turn():
                        continue
                except (LeagueError, OSError) as error:
                    cause = error.message if isinstance(error, LeagueError) else str(error)
                    if cause != trouble:
                        log.warning("The ladder waits: %s", printable(cause))
                    trouble = cause
                    time.sleep(_RETRY_AFTER)
                    continue
                trouble = None
                while version() == seen:
                    time.sleep(_LOOK_EVERY)

    def take_a_turn(self) -> bool:
        """False if nothing was missing. A turn that was cut off is not resumed, since the next plays what it lacks."""
        self._began = time.monotonic()
        try:
            played = self._league.run_tournament(
                top_up=True, max_games=self._games, jobs=self._jobs, cluster=self._cluster
            ).tournament
        except _TooLong:
            log.info("A turn was stopped after %d s. The next is a shorter one.", LONGEST_TURN)
            self._games = 1
            return True
        if played is None:
            self._league.catch_up_ratings()
            return False
        if played.games:
            took = time.monotonic() - self._began
            log.info("Tournament %d: %s in %.1f s", played.tournament, counted(played.games, "game"), took)
            if took > TURN_SECONDS or played.games >= self._games / 2:  # a short top-up says little of the pace
                self._games = max(1, int(played.games * min(_GREATEST_GROWTH, TURN_SECONDS / took)))
        return True

    def _mind_the_time(self, progress: Progress) -> None:
        """Only the play is timed: the opening check takes as long however few games follow it."""
        if progress.what != "Playing":
            self._began = time.monotonic()
            return
        # A turn with more games than were asked for is one deal at each table, and there is no shorter.
        could_be_shorter = progress.done < (progress.total or 0) <= self._games
        if could_be_shorter and not progress.ended and time.monotonic() - self._began > LONGEST_TURN:
            raise _TooLong
