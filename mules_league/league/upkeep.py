"""Looking after a league."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from mules_league.errors import NotFoundError, UsageError
from mules_league.league.base import AnyPath, Base
from mules_league.settings import options, parse, setting_named
from mules_league.store.config import change_setting, settings_of
from mules_league.tournament import bot_ratings

if TYPE_CHECKING:
    from mules_league.arena.doctor import Guard
    from mules_league.reports.differences import Verification


class Setting(Struct):
    key: str
    value: Any
    meaning: str


class Upkeep(Base):
    def config(self, key: str | None = None, value: object = None) -> list[Setting]:
        """The league's defaults, or just one of them, after changing it if a `value` is given."""
        if key is None and value is not None:
            raise UsageError("Name the setting that is to get this value.")
        keys = list(options()) if key is None else [setting_named(key)]
        if value is not None:
            parsed = parse(keys[0], str(value))
            with self._database.write() as session:
                change_setting(session, keys[0], parsed)
                if keys == ["luck"]:
                    bot_ratings.refit_all(session)
        with self._database.read() as session:
            settings = settings_of(session)
        return [Setting(key, settings.shown(key), options()[key].meaning) for key in keys]

    def doctor(self) -> list[Guard]:
        """Try each guard of the sandbox on this machine. Run strangers' bots only if none of them `FAILS`."""
        from mules_league.arena.doctor import examine

        guards, landlock = examine()
        if all(guard.status != "FAILS" for guard in guards):
            means = "and Landlock." if landlock else "alone. Without Landlock, bots cannot read their data files."
            self._reporter.note(f"The sandbox holds, with seccomp {means}")
        return guards

    def verify(self, *, repair: bool = False) -> Verification:
        """Referee every stored game again, and check all that follows from the games. `repair` first rebuilds that."""
        from mules_league.league.rebuilding import rebuild
        from mules_league.reports.differences import verify

        if not self.exists:
            raise NotFoundError(f"There is no league in {self.home} to verify. Name its folder with `--home`.")
        if repair:
            self._database.change(lambda session: rebuild(session, self._reporter, everything=True))
        with self._database.read() as session:
            return verify(session, self._reporter)

    def backup(self, file: AnyPath) -> None:
        """Write a consistent copy of the league to a new file, even during a tournament."""
        from mules_league.store.backups import back_up

        back_up(self._database, Path(file))

    def restore(self, file: AnyPath) -> Path | None:
        """Put a backup in the league's place. Gives the file that keeps what the league held, if it existed."""
        from mules_league.store.backups import restore

        return restore(self._database, Path(file))
