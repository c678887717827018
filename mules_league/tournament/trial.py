"""Trial games, which keep a broken bot out of the league."""

from collections.abc import Callable, Mapping
from contextlib import closing

from msgspec import msgpack

from mules_league.games import GAMES
from mules_league.sandbox.source import Source
from mules_league.settings import Settings
from mules_league.tournament.block import Trial, TrialResult, table_for
from mules_league.tournament.pool import LocalPool, finished

_OUTPUT_LINES = 10


def try_out(
    sources: Mapping[str, Source], settings: Settings, sandboxed: bool, on_progress: Callable[[int], None]
) -> dict[str, list[str] | str]:
    """By the sources' keys: the games that the bot enters, or else what went wrong. Progress is in whole bots."""
    tables = {
        game: table_for(game, settings, sandboxed, min(settings.seats, rules.table_sizes[-1]))
        for game, rules in GAMES.items()
    }
    trials = [((key, game), Trial(table, [key], "trial")) for key in sources for game, table in tables.items()]
    results: dict[tuple[str, str], TrialResult] = {}
    with closing(LocalPool()) as pool:
        for batch in finished(pool, trials, sources):
            results |= {key: msgpack.decode(result, type=TrialResult) for key, result in batch}
            on_progress(len(results) // len(tables))
    return {key: _verdict({game: results[key, game] for game in tables}) for key in sources}


def _verdict(results: dict[str, TrialResult]) -> list[str] | str:
    for game, result in results.items():
        if result.forfeit:
            when = f"in a trial game of {GAMES[game].title}" if result.games else "while loading"
            told = [f"{result.forfeit.reason} {when}: {result.forfeit.detail}"]
            if printed := result.usage.last_words.splitlines():
                told += ["It printed:", *printed[-_OUTPUT_LINES:]]
            return "\n".join(told)
    return [game for game, result in results.items() if game in result.games] or "it enters no game"
