"""What a bot's author needs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mules_league.bots import STARTER
from mules_league.errors import InputError, UsageError
from mules_league.games import GAMES
from mules_league.league.base import MOST_JOBS, AnyPath, Base, check_range
from mules_league.names import game_named
from mules_league.progress import SILENT
from mules_league.store import matches, players, tournaments
from mules_league.store.config import settings_of

if TYPE_CHECKING:
    from mules_league.reports.analysis import EventAnalysis, MatchAnalysis, PlayerAnalysis
    from mules_league.reports.positions import StoredPosition
    from mules_league.reports.replay import Replay
    from mules_league.tournament.compare import Comparison

LATEST_GAMES = 20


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
        keep: bool = False,
        no_sandbox: bool = False,
        **settings: object,
    ) -> list[Comparison]:
        """Is A better than B? Each is a path, a name or `name@version`. Gives a verdict for each game.

        With `keep` the games are stored as a friendly, and a path that was not submitted as the bot NAME-draft.
        """
        from mules_league.arena.block import conditions_for
        from mules_league.arena.seeds import new_seed
        from mules_league.tournament import compare, kept

        check_range("--margin", margin, 0.005, 0.4)
        check_range("--max-games", max_games, 2, 10**9)
        check_range("--jobs", jobs, 1, MOST_JOBS)
        with self._database.read() as session:
            chosen = settings_of(session).changed(settings)
            pair = compare.contender(session, a, self._reporter), compare.contender(session, b, self._reporter)
            table = compare.table_of(*pair, chosen)
            if pair[0].source.digest() == pair[1].source.digest():
                self._reporter.note(f"{pair[0].label} and {pair[1].label} have the same files.", "warning")
            if keep:
                kept.check_names(session, table)
        games = compare.common_games(*pair, chosen, not no_sandbox)
        if keep:
            self._database.make_home()  # a league that cannot be written is refused before the games
        seed = new_seed() if seed is None else str(seed)
        results: list[Comparison] = []
        for game in games:
            conditions, title = conditions_for(game, chosen, not no_sandbox), GAMES[game].title
            comparer = compare.Comparer(table, conditions, seed=seed, margin=margin)
            with self._reporter.step(title, max_games, may_end_early=True) as advance:
                for result in comparer.run(max_games, jobs, remove_luck=chosen.removes_luck, keep=keep):
                    advance(result.games, what=f"{title}: A scores {result.score:.1%}")
            if keep:
                with self._database.write() as session:
                    result.tournament = kept.keep(session, comparer, chosen, SILENT if results else self._reporter)
            results.append(result)
        return results

    def replay(self, match: int, *, event: int = 0, html: AnyPath | None = None) -> Replay:
        """A stored game, frame by frame from `event` on. With `html`, also write it as a page that stands alone."""
        from mules_league.reports.replay import replay_of

        with self._database.read() as session:
            replayed = replay_of(session, match, event=event)
        if html is not None:
            from mules_league.site.build import write_replay

            write_replay(replayed, Path(html))
        return replayed

    def analyse(
        self,
        subject: int | str,
        *,
        event: int | None = None,
        printed: bool = False,
        game: str | None = None,
        limit: int | None = None,
        no_sandbox: bool = False,
    ) -> MatchAnalysis | EventAnalysis | list[PlayerAnalysis]:
        """Where the chances turned in a match; or, for a name, that player's worst moves in each game.

        With `event`, what each move was worth there. `printed` then also plays the bot up to that event again.
        """
        from mules_league.reports import analysis

        is_match = isinstance(subject, int) or re.fullmatch(r"[0-9]{1,30}", subject)
        if printed and event is None:
            raise UsageError("With `--printed`, say at which move of the match, by `--event N`.")
        if is_match and (game or limit is not None):
            raise UsageError("`--game` and `--limit` choose among a player's matches. Leave them out, or give a name.")
        if not is_match and event is not None:
            raise UsageError("`--event` is a move of one match, so give the match's number in place of the name.")
        check_range("--limit", limit, 1, 100_000)
        with self._database.read() as session:
            if not is_match:
                player, games = players.find(session, str(subject)), [game_named(game)] if game else list(GAMES)
                return analysis.analyse_player(session, player, games, limit or LATEST_GAMES, self._reporter)
            stored = analysis.StoredGame(session, matches.get(session, int(subject)))
            if event is None:
                return analysis.analyse_match(stored)
            found = analysis.analyse_event(session, stored, event)
            if printed:
                found.rerun = analysis.rerun_at(session, stored, event, sandboxed=not no_sandbox)
            return found

    def positions(
        self, *, game: str | None = None, tournament: int | None = None, player: str | None = None
    ) -> Iterator[StoredPosition]:
        """Every position in which a player, or this one, had a choice. Void matches are left out."""
        from mules_league.reports.positions import positions

        with self._database.read() as session:  # now, and not when the first position is asked for
            if tournament is not None:
                tournaments.get(session, tournament)
            seated = [] if player is None else players.find_all(session, player)
        wanted = matches.Filter(seated, game and game_named(game), tournament, void=False)

        def found() -> Iterator[StoredPosition]:
            with self._database.read() as session:
                yield from positions(session, wanted)

        return found()
