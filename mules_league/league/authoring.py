"""What a bot's author needs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from mules_league.bots import STARTER
from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.league.base import MOST_JOBS, AnyPath, Base, check_range
from mules_league.store.config import settings_of

if TYPE_CHECKING:
    from mules_league.reports.replay import Replay
    from mules_league.tournament.compare import Comparison


class Authoring(Base):
    def new_bot(self, path: AnyPath) -> Path:
        """Write a starter bot, as a .py file or as a folder's bot.py. Gives the file."""
        file = Path(path) if Path(path).suffix == ".py" else Path(path, "bot.py")
        if file.exists() or file.is_symlink():
            raise InputError(f"{file} exists already. Choose another name.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(STARTER.read_bytes())
        return file

    def compare(
        self,
        a: AnyPath,
        b: AnyPath,
        *,
        margin: float = 0.05,
        max_games: int = 5000,
        seed: str | int | None = None,
        jobs: int | None = None,
        no_sandbox: bool = False,
        **settings: object,
    ) -> list[Comparison]:
        """Is A better than B? Each is a path, a name or `name@version`. Gives a verdict for each game."""
        from mules_league.arena.block import conditions_for
        from mules_league.arena.seeds import new_seed
        from mules_league.tournament import compare

        check_range("--margin", margin, 0.005, 0.4)
        check_range("--max-games", max_games, 2, 10**9)
        check_range("--jobs", jobs, 1, MOST_JOBS)
        with self._database.read() as session:
            chosen = settings_of(session).changed(settings)
            pair = compare.contender(session, str(a)), compare.contender(session, str(b))
        seed, results = new_seed() if seed is None else str(seed), []
        for game in compare.common_games(*pair, chosen, not no_sandbox):
            conditions, title = conditions_for(game, chosen, not no_sandbox), GAMES[game].title
            with self._reporter.step(title, max_games, may_end_early=True) as advance:
                for result in compare.compare(
                    *pair, conditions, seed=seed, margin=margin, max_games=max_games, jobs=jobs
                ):
                    advance(result.games, what=f"{title}: A scores {result.score:.1%}")
            results.append(result)
        return results

    def replay(self, match: int, *, html: AnyPath | None = None) -> Replay:
        """A stored game, frame by frame. With `html`, also write it as a page that stands alone."""
        from mules_league.reports.replay import replay_of

        with self._database.read() as session:
            replayed = replay_of(session, match)
        if html is not None:
            from mules_league.site.build import write_replay

            write_replay(replayed, Path(html))
        return replayed
