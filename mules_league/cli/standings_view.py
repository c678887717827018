"""How standings look in a terminal."""

from collections.abc import Sequence

from rich.text import Text

from mules_league.cli import output
from mules_league.cli.options import Format
from mules_league.cli.output import percent, say
from mules_league.games import GAMES
from mules_league.league import League
from mules_league.reports.closeness import close_marks
from mules_league.reports.standings import LUCK_KEY, Standing, Standings
from mules_league.text import counted

GRID_BOTS = 10


def show(league: League, standings: Standings, format: Format) -> None:
    if format is Format.table:
        _tables(standings)
        return
    if format is Format.json:
        output.as_json(list(standings))
    else:
        sheet, tournament = league.grade_sheet(standings), standings.tournament
        if tournament:
            finish = " `league run-tournament --resume` finishes it." * (tournament.games < tournament.games_planned)
            about = f"tournament {tournament.tournament} ({tournament.kind}, {tournament.status})"
            output.note(f"These grades are of {about}.{finish}", "yellow" if finish else "")
        output.as_data(sheet, format, sheet[0] if sheet else ())
    for line in standings.explanations:
        output.note(line)
    if standings.luck_removed:
        output.note(LUCK_KEY)


def _tables(standings: Standings) -> None:
    if t := standings.tournament:
        say(f"Tournament {t.tournament} ({t.kind}, {t.status}): {counted(t.games, 'game')} at {t.seats} seats", "bold")
    for game, rows in standings.by_game().items():
        say(f"\n{GAMES.described(game).title}", "bold")
        plain = any(row.share != row.plain_share for row in rows)
        output.table(
            [">#", ">", "Bot", ">Share", ">95% interval", *[">Plain"] * plain, ">Games", ">Forfeits"],
            [
                (
                    row.rank,
                    mark,
                    f"{row.label} (benched)" if row.benched else row.label,
                    percent(row.share),
                    f"{percent(row.low):>5} to {percent(row.high):>5}",
                    *[percent(row.plain_share)] * plain,
                    f"{row.games:,}",
                    f"{row.forfeits:,}",
                )
                for row, mark in zip(rows, close_marks(rows), strict=True)
            ],
        )
        say()
        _grid(rows)
    say()
    for line in standings.explanations:
        say(line)
    if standings.unfit_for_grades:
        say(standings.unfit_for_grades, "yellow")
    say("A share is the fraction of opponents outranked, a tie counting half.", "dim")
    if standings.luck_removed:
        say(LUCK_KEY, "dim")
    output.explain_too_close(standings)
    if any(row.benched for row in standings):
        say("A benched bot forfeits unplayed: it always timed out in the opening check, or was taken out.", "dim")
    if any(row.forfeits for row in standings):
        say("`league show NAME` says why a bot forfeited.", "dim")


def _grid(rows: Sequence[Standing]) -> None:
    """Each row's share against each column, the columns numbered like the rows."""
    shown = rows[:GRID_BOTS]
    cells = [
        [f"{number:>2} {row.label}", *[_shaded(row.versus.get(other.label)) for other in shown]]
        for number, row in enumerate(shown, 1)
    ]
    output.table(["   Head to head, %", *[f">{number}" for number in range(1, len(shown) + 1)]], cells)
    if len(rows) > len(shown):
        say(f"The top {GRID_BOTS} of {len(rows)}. --format json has the whole grid.", "dim")


def _shaded(share: float | None) -> Text:
    if share is None:
        return Text("  ·", "dim")
    return Text(f"{share * 100:3.0f}", "green" if share > 0.55 else "red" if share < 0.45 else "")
