"""Entering bots."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from mules_league.errors import UsageError
from mules_league.league.base import AnyPath, Base
from mules_league.store.config import settings_of

if TYPE_CHECKING:
    from mules_league.entry.admission import Submission


class Bots(Base):
    def submit(
        self, *paths: AnyPath, name: str | None = None, to: str | None = None, no_sandbox: bool = False
    ) -> list[Submission]:
        """Enter bots after trial games, or make `name@version` the active one again.

        Each path gets its own verdict, so a bot that is refused raises no error. With `to`, the bot goes to
        that league's server, and the token is in the environment variable LEAGUE_TOKEN.
        """
        from mules_league.entry.admission import Candidate, admit, refuse, screen
        from mules_league.entry.trial import try_out

        if to is not None:
            from mules_league.entry.remote import send

            if len(paths) != 1 or name is not None or no_sandbox:
                raise UsageError("With `--to`, give one path and nothing else: your token names the bot.")
            return [send(Path(paths[0]), to, self._reporter)]
        if name is not None and len(paths) > 1:
            raise UsageError("`--name` names one bot, so give one path with it.")
        with self._database.read() as session:
            settings = settings_of(session)
            screened = [screen(session, Path(path), name, self.home.parent, settings) for path in paths]
        candidates = [found for found in screened if isinstance(found, Candidate)]
        untried = {candidate.source.key(): candidate.source for candidate in candidates if candidate.needs_trial}
        with self._reporter.step("Trial games", len(untried)) as advance:
            trials = try_out(untried, settings, not no_sandbox, advance)
        for candidate in candidates:
            outcome = trials.get(candidate.source.key())
            if isinstance(outcome, str):
                with self._database.read() as session:
                    refuse(session, candidate.submission, outcome)
                continue
            with self._database.write() as session:
                admit(session, candidate, outcome, settings)
        return [found.submission if isinstance(found, Candidate) else found for found in screened]
