"""A few games of one bot against random moves, to see whether it works."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

from msgspec import Struct, ValidationError, json

from mules_league.arena.referee import StandIn, referee
from mules_league.arena.sandboxed_bot import SandboxedBot, Usage
from mules_league.arena.seeds import bot_seeds, draws
from mules_league.errors import InputError
from mules_league.games.record import Forfeit, Reason
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.wire import Conditions, Fault

TRIAL_GAMES = 4


class TrialResult(Struct):
    games: list[str]
    """The games that the bot enters; none if it did not load."""
    forfeit: Forfeit | None
    """Set if the bot failed the trial."""
    usage: Usage


class Trial(Struct, tag=True):
    """A few games of one bot against random moves, from different seats."""

    conditions: Conditions
    bots: list[str]
    seed: str
    opening_check: bool = False
    """If so, the bot fails only by timing out in every game. Otherwise any forfeit fails it."""

    def run(self, launcher: Launcher, on_game: Callable[[], None]) -> TrialResult:
        usage = Usage()
        with SandboxedBot(launcher, self.bots[0], self.conditions, usage) as bot:
            forfeits = (self._play(bot, number) for number in range(TRIAL_GAMES))
            if self.opening_check:
                timeouts = list(takewhile(lambda forfeit: forfeit and forfeit.reason is Reason.TIMEOUT, forfeits))
                failure = timeouts[-1] if len(timeouts) == TRIAL_GAMES else None
            else:
                failure = next(filter(None, forfeits), None)
        return TrialResult(bot.games, failure, usage)

    def _play(self, bot: SandboxedBot, number: int) -> Forfeit | None:
        rules, seat, seed = self.conditions.rules(), number % self.conditions.seats, f"{self.seed}/{number}"
        try:
            bot.load(*bot_seeds(seed, 1))
        except Fault as fault:
            return Forfeit(seat, fault.reason, fault.detail, 0)
        if self.conditions.game not in bot.games:
            return None
        players, draw = [bot if at == seat else StandIn() for at in range(rules.seats)], draws(seed)
        state = rules.start(deal := rules.deal(draw))
        forfeits = referee(state, players, draw, seed)
        _check_storable(rules.name, "Rules.deal", deal, dict[str, Any])
        _check_storable(rules.name, "State.scores", state.scores, list[int])
        return next(iter(forfeits), None)


def _check_storable(game: str, source: str, value: object, kind: Any) -> None:
    """A slip in another package's game shows here, before a tournament's result is refused by the store."""
    try:
        json.decode(json.encode(value), type=kind)
    except (ValidationError, TypeError) as error:
        raise InputError(
            f"In the game {game!r}, {source} must give a {str(kind).replace('typing.', '')} of plain data ({error})."
        ) from None
