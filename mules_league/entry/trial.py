"""Trial games, which keep a broken bot out of the league."""

from collections.abc import Callable, Mapping
from contextlib import closing

from msgspec import msgpack

from mules_league.arena.block import conditions_for
from mules_league.arena.seeds import new_seed
from mules_league.arena.trial import Trial, TrialResult
from mules_league.games import GAMES
from mules_league.games.registry import BUILT_IN
from mules_league.sandbox.source import Source
from mules_league.settings import Settings
from mules_league.workers.local import LocalPool
from mules_league.workers.pool import finished

_OUTPUT_LINES = 10


def try_out(
    sources: Mapping[str, Source], settings: Settings, sandboxed: bool, on_progress: Callable[[int], None]
) -> dict[str, list[str] | str]:
    """By the sources' keys: the games that the bot enters, or else what went wrong. Progress is in whole bots."""
    tables = {
        game: conditions_for(game, settings, sandboxed, _nearest(settings.seats, GAMES[game].table_sizes))
        for game in settings.game_names
    }
    trials = [
        ((key, game), Trial(conditions, [key], new_seed())) for key in sources for game, conditions in tables.items()
    ]
    results: dict[tuple[str, str], TrialResult] = {}
    with closing(LocalPool()) as pool:
        for batch in finished(pool, trials, sources):
            results |= {key: msgpack.decode(result, type=TrialResult) for key, result in batch}
            on_progress(len(results) // len(tables))
    return {key: _verdict({game: results[key, game] for game in tables}) for key in sources}


def _nearest(seats: int, sizes: range) -> int:
    return min(sizes, key=lambda size: abs(size - seats))


def _verdict(results: dict[str, TrialResult]) -> list[str] | str:
    for game, result in results.items():
        if result.forfeit:
            when = f"in a trial game of {GAMES[game].title}" if result.games else "while loading"
            told = [f"{result.forfeit.reason} {when}: {result.forfeit.detail}"]
            if printed := result.usage.last_words.splitlines():
                told += ["It printed:", *printed[-_OUTPUT_LINES:]]
            return "\n".join(told)
    if not any(game in result.games for game, result in results.items()):
        return f"its GAMES leaves out {' and '.join(results)}, which `league config game` names"
    allowed = next(iter(results.values())).games
    return [game for game in allowed if game in BUILT_IN or game in results]
