"""How a comparison looks in a terminal."""

from collections.abc import Sequence
from textwrap import indent

from mules_league.cli.output import percent, say
from mules_league.games import GAMES
from mules_league.text import counted
from mules_league.tournament.compare import Comparison


def comparisons(results: Sequence[Comparison]) -> None:
    for result in results:
        _comparison(result)


def _comparison(result: Comparison) -> None:
    points = f"{result.margin * 100:g} points"
    told, style = {
        "better": (f"{result.a} is better than {result.b}.", "green"),
        "worse": (f"{result.a} is worse than {result.b}.", "red"),
        "same": (f"no difference as large as {points} between {result.a} and {result.b}.", ""),
        "undecided": (
            "undecided. Even a wide lead takes dozens of games to confirm: raise --max-games or --margin.",
            "yellow",
        ),
    }[result.verdict]
    say(f"{GAMES[result.game].title}: {told}", f"bold {style}")
    record = f"{result.wins:,} won, {result.draws:,} drawn, {result.losses:,} lost"
    plain = f" ({percent(result.plain_score)} plain)" if result.luck_removed else ""
    say(f"  {result.a} scored {percent(result.score)}{plain} in {counted(result.games, 'game')}: {record}.")
    if result.luck_removed:
        say("  The verdict and the score have the luck of the dice taken out. --luck kept leaves it in.", "dim")
    if result.tournament:
        say(f"  The games are kept: league matches --tournament {result.tournament}")
    if result.first_forfeit:
        say(f"  Forfeits: {result.a_forfeits:,} by {result.a} and {result.b_forfeits:,} by {result.b}. The first:")
        say(indent(result.first_forfeit, "    "))
