"""How an analysis looks in a terminal."""

from collections.abc import Sequence
from textwrap import indent

from mules_league.arena.rerun import Rerun
from mules_league.cli import output
from mules_league.cli.options import Format
from mules_league.cli.output import percent, say
from mules_league.games import GAMES
from mules_league.reports.analysis import EventAnalysis, JudgedMove, MatchAnalysis, MoveChance, PlayerAnalysis
from mules_league.text import counted

_COLUMNS, _ROWS, _TICK = 70, 3, 10
_BARS = " ▁▂▃▄▅▆▇█"


def show(analysis: MatchAnalysis | EventAnalysis | list[PlayerAnalysis], format: Format) -> None:
    """CSV has the moves alone."""
    if format is Format.json:
        output.as_json(analysis)
    elif isinstance(analysis, EventAnalysis):
        output.show(analysis.moves, MoveChance, format, lambda _: _event(analysis))
    elif isinstance(analysis, MatchAnalysis):
        output.show(analysis.worst_moves, JudgedMove, format, lambda _: _match(analysis))
    else:
        moves = [move for in_game in analysis for move in in_game.worst_moves]
        output.show(moves, JudgedMove, format, lambda _: _player(analysis))


def _match(analysis: MatchAnalysis) -> None:
    say(f"Match {analysis.match}, {GAMES[analysis.game].title}: {analysis.result}", "bold")
    for seat in analysis.seats:
        say(f"\nThe chance to win of {seat.player}, by event")
        say(_chart(seat.chances))
    say()
    output.table(
        ["Player", ">Start", ">Dice", ">Own moves", ">The rest", ">Result"],
        [
            (s.player, percent(s.start, 0), *map(_change, (s.dice, s.own_moves, s.rest)), percent(s.result, 0))
            for s in analysis.seats
        ],
    )
    say("The rest is what the others' mistakes gave back, any forfeit, and the error of the estimates.", "dim")
    _worst_moves(analysis.worst_moves, named=True)
    _say_if_rough(analysis.rough)


def _player(analyses: Sequence[PlayerAnalysis]) -> None:
    for number, analysis in enumerate(analyses):
        games = counted(analysis.games, "game")
        say("\n" * bool(number) + f"{GAMES[analysis.game].title}: the latest {games} of {analysis.player}", "bold")
        if analysis.mean_loss is not None:
            say(f"Over {counted(analysis.moves, 'move')}, a move lost {analysis.mean_loss:z.2%} of a win on average.")
        _worst_moves(analysis.worst_moves)
        _say_if_rough(analysis.rough)


def _event(analysis: EventAnalysis) -> None:
    say(f"Match {analysis.match}, event {analysis.event}: {analysis.player} to move", "bold")
    say(f"\n{analysis.position}\n")
    best = analysis.moves[0].chance
    output.table(
        ["Move", ">Chance to win", ">Loss", ""],
        [(m.move, percent(m.chance), percent(best - m.chance), "played" * m.played) for m in analysis.moves],
    )
    _say_if_rough(analysis.rough)
    if analysis.rerun:
        _rerun(analysis.rerun, analysis.player, next((move.move for move in analysis.moves if move.played), None))


def _rerun(rerun: Rerun, name: str, played: str | None) -> None:
    say(f"\nPlayed again, {name} printed {'this' if rerun.printed else 'nothing'} here.", "bold")
    if rerun.printed:
        say(indent(rerun.printed.rstrip("\n"), "  ") + "\n  [the rest is cut]" * rerun.is_cut)
    if rerun.forfeit:
        say(f"It forfeited: {rerun.forfeit}")
    else:
        say(f"It chose {rerun.move}{', as in the match' * (rerun.move == played)}.")
    if rerun.first_difference is not None:
        say(f"At event {rerun.first_difference} it had chosen otherwise than in the match.", "yellow")
    if rerun.first_difference is not None or rerun.move != played:
        say("A bot that reads the clock, or remembers earlier games, need not repeat itself.", "yellow")


def _worst_moves(moves: Sequence[JudgedMove], *, named: bool = False) -> None:
    if not moves:
        say("No move lost anything to speak of.")
        return
    say("\nThe moves that cost most:")
    for move in moves:
        say(f"{percent(move.loss):>7}  {f'{move.player}: ' * named}{move.move}; better was {move.better}")
        say(f"{'':7}  {move.command}", "dim")


def _say_if_rough(rough: bool) -> None:
    if rough:
        say("These figures are rough: this game has no model, so they come from random playouts.", "yellow")


def _change(chance: float | None) -> str:
    return "-" if chance is None else f"{chance:+z.0%}"


def _chart(chances: Sequence[float]) -> str:
    """Bars from 0 to 100%, over the numbers of the events."""
    width = min(_COLUMNS, 3 * len(chances))
    events = [column * len(chances) // width for column in range(width - 1)] + [len(chances) - 1]
    steps = len(_BARS) - 1
    heights = [round(chances[event] * _ROWS * steps) for event in events]
    lines = []
    for row in reversed(range(_ROWS)):
        label = {_ROWS - 1: "100%", _ROWS // 2: "50%", 0: "0%"}[row]
        lines.append(f"{label:>4} │" + "".join(_BARS[max(0, min(steps, height - row * steps))] for height in heights))
    return "\n".join([*lines, " " * 6 + "".join(str(event).ljust(_TICK) for event in events[::_TICK]).rstrip()])
