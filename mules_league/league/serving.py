"""What a server needs: invitations, entrants' own submissions, and pages one at a time."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from mules_league.errors import ConflictError, UsageError
from mules_league.league.base import AnyPath, Base
from mules_league.store.config import settings_of
from mules_league.store.database import Session
from mules_league.text import counted, printable, without_local_paths

if TYPE_CHECKING:
    from mules_league.course.invitations import Invitation
    from mules_league.entry.admission import Submission

LOCAL_URL = "http://127.0.0.1:8000"


class Serving(Base):
    def invite(
        self,
        *names: str,
        all: bool = False,
        roster: AnyPath | None = None,
        encoding: str | None = None,
        url: str = LOCAL_URL,
        revoke: bool = False,
    ) -> list[Invitation]:
        """Give each of these entrants a new token, or with `all` every student who has none. `revoke` ends theirs."""
        from mules_league.course import enrolling, invitations, rosters
        from mules_league.store import students

        if bool(names) == bool(all or roster):
            raise UsageError("Name the entrants, or pass `--all` or `--roster FILE` for a whole class.")
        if not url.lower().startswith(("http://", "https://")):
            raise UsageError("`--url` takes the address of the league's front page, like https://league.example.org.")
        enrolled = rosters.read_roster(Path(roster), encoding)[0] if roster else []

        def change(session: Session) -> list[Invitation]:
            chosen = [enrolling.enrol(session, None, row, self._reporter) for row in enrolled]
            chosen += [invitations.entrant_called(session, name, create=not revoke) for name in names]
            chosen = students.every(session) if all else list({student.id: student for student in chosen}.values())
            if not chosen:
                raise ConflictError("This league has no students yet. Pass `--roster FILE`, or name the entrants.")
            if revoke:
                for student in chosen:
                    student.token_hash, student.revoked = None, True
                return []
            fresh = [student for student in chosen if names or not (student.token_hash or student.revoked)]
            if kept := len(chosen) - len(fresh):
                self._reporter.note(f"Left as they are, with a token or with one revoked: {counted(kept, 'entrant')}.")
            return [invitations.invite(student, url) for student in fresh]

        return self._database.change(change)

    def may_submit(self, token: str, arrived: datetime) -> int:
        """A number that stands for the token's holder. Raises an error if the token is wrong or the deadline past."""
        from mules_league.course.invitations import holder_of

        with self._database.read() as session:
            holder, settings = holder_of(session, token), settings_of(session)
        if settings.is_closed_at(arrived):
            raise ConflictError(f"Submissions closed at {settings.deadline}.")
        return holder.id

    def submit_as(self, token: str, filename: str, content: bytes) -> Submission:
        """Enter an upload as the bot of the token's holder. Ask `may_submit` when the upload arrives."""
        from mules_league.course import collecting
        from mules_league.course.invitations import holder_of
        from mules_league.entry.admission import Submission
        from mules_league.entry.trial import try_out
        from mules_league.store import students

        work = collecting.uploaded(filename, content)
        with self._database.read() as session:
            settings = settings_of(session)
        trials = try_out({work.source.key(): work.source} if work.source else {}, settings, True, lambda _: None)
        with self._database.write() as session:
            student = holder_of(session, token)
            collecting.admit(session, student, work, next(iter(trials.values()), None), self._reporter)
            bot, name = students.bot_of(session, student), student.bot_name
            detail = without_local_paths(collecting.explanation(student, bot))
            if student.verdict == "refused" or bot is None:
                return Submission(printable(filename), name, detail=detail)
            return Submission(printable(filename), name, bot.version, student.verdict, bot.games, detail)  # type: ignore[arg-type]

    def page(self, name: str, *, title: str = "Mules League") -> str:
        """One file of the site, such as `index.html`. Every player has a page here, and every game a replay."""
        from mules_league.site.served import public_page

        with self._database.read() as session:
            return public_page(session, name, printable(title))

    def private_page(self, token: str, *, title: str = "Mules League") -> str:
        """The token's holder's own versions, tracebacks and output, with a form to submit."""
        from mules_league.course.invitations import holder_of
        from mules_league.site.served import private_page

        with self._database.read() as session:
            return private_page(session, holder_of(session, token), printable(title))

    def catch_up_ratings(self) -> None:
        """After a run was killed, a League with `lagging_ratings` misses its last games until this or the next run."""
        from mules_league.tournament import bot_ratings

        with self._database.write() as session:
            bot_ratings.refit(session)

    def watch(self) -> AbstractContextManager[Callable[[], int]]:
        """Gives a quick function whose value changes whenever anybody changes the league. It creates the league."""
        return self._database.watch()
