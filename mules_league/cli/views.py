"""How results look in a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from textwrap import indent
from typing import TYPE_CHECKING, Any

from rich.text import Text

from mules_league.cli import output
from mules_league.cli.options import Format
from mules_league.cli.output import percent, ranked, say
from mules_league.games import GAMES
from mules_league.reports import standings as report
from mules_league.reports.records import result_of
from mules_league.store import tournaments
from mules_league.text import counted

if TYPE_CHECKING:
    from mules_league.club.roster import Recorded
    from mules_league.entry.admission import Verdict
    from mules_league.reports.leaderboard import Row
    from mules_league.store.database import League
    from mules_league.tournament.compare import Comparison

GRID_BOTS = 10


def verdicts(all_verdicts: Sequence[Verdict]) -> None:
    for verdict in all_verdicts:
        if verdict.version is None:
            first, _, rest = verdict.detail.partition("\n")
            output.note(f"Refused {verdict.path}: {first}", "red")
            if rest:
                output.note(indent(rest, "  "))
            continue
        label, games = (f"{verdict.name}@{verdict.version}", " and ".join(GAMES[game].title for game in verdict.games))
        told = {
            "accepted": f"Accepted {label}, for {games}.",
            "unchanged": f"Unchanged: {label} has this source already.",
            "restored": f"{label} is back from retirement.",
        }
        say(told[verdict.verdict])
    if len(all_verdicts) > 1:
        refused = sum(verdict.version is None for verdict in all_verdicts)
        output.note(f"{len(all_verdicts) - refused} in the league, {refused} refused.")


def leaderboard(rows: Sequence[Row]) -> None:
    for game, group in groupby(rows, key=lambda row: row.game):
        say(GAMES[game].title, "bold")
        output.table(
            [">#", ">", "Player", ">Rating", ">mu ± sigma", ">Games", ">Win share", ">Forfeits"],
            [
                (
                    *ranked(row),
                    row.label if row.active else f"{row.label} (retired)",
                    f"{row.rating:z.2f}",
                    f"{row.mu:.2f} ± {row.sigma:.2f}",
                    f"{row.games:,}",
                    percent(row.win_share),
                    f"{row.forfeits:,}",
                )
                for row in group
            ],
        )
        say()
    if rows:
        say("The rating is mu − 3 sigma: a cautious estimate, which more games raise.", "dim")
    output.explain_too_close(rows)


def standings(league: League, number: int | None, format: Format) -> None:
    with league.read() as session:
        tournament = tournaments.get(session, number)
        tables = report.standings(session, tournament)
    if format is Format.json:
        output.as_json(report.as_data(tournament, tables))
        return
    if format is Format.csv:
        if (status := report.status_of(tournament)) != "rated":
            finish = " `league run-tournament --resume` finishes it." if "unfinished" in status else ""
            output.note(f"These grades are of tournament {tournament.id} ({status}).{finish}", "yellow")
        sheet = report.grade_sheet(tables)
        output.as_data(sheet, format, sheet[0])
        return
    played = f"{counted(tournament.games_done, 'game')} at {tournament.settings.seats} seats"
    say(f"Tournament {tournament.id} ({report.status_of(tournament)}): {played}", "bold")
    for game, rows in tables.items():
        say(f"\n{GAMES[game].title}", "bold")
        output.table(
            [">#", ">", "Bot", ">Share", ">95% interval", ">Games", ">Forfeits"],
            [
                (
                    *ranked(row),
                    f"{row.player.label} (benched)" if row.benched else row.player.label,
                    percent(row.tally.share),
                    " to ".join(f"{percent(end):>5}" for end in row.tally.interval),
                    f"{row.tally.games:,}",
                    f"{row.tally.forfeits:,}",
                )
                for row in rows
            ],
        )
        say()
        _grid(rows)
    everyone = [row for rows in tables.values() for row in rows]
    say("\nA share is the fraction of opponents outranked, a tie counting half.", "dim")
    output.explain_too_close(everyone)
    if tournament.challenger_id:
        say("The others played only at the challenger's tables: rank them by the leaderboard.", "dim")
    if any(row.benched for row in everyone):
        say("A benched bot always timed out in the opening check, and forfeits unplayed.", "dim")
    if any(row.tally.forfeits for row in everyone):
        say("`league show NAME` says why a bot forfeited.", "dim")


def _grid(rows: Sequence[report.Standing]) -> None:
    """Each row's share against each column, the columns numbered like the rows."""
    shown = rows[:GRID_BOTS]
    cells = [
        [f"{number:>2} {row.player.label}", *[_shaded(row.share_against(other)) for other in shown]]
        for number, row in enumerate(shown, 1)
    ]
    output.table(["   Head to head, %", *[f">{number}" for number in range(1, len(shown) + 1)]], cells)
    if len(rows) > len(shown):
        say(f"The top {GRID_BOTS} of {len(rows)}. --format json has the whole grid.", "dim")


def _shaded(share: float | None) -> Text:
    if share is None:
        return Text("  ·", "dim")
    return Text(f"{share * 100:3.0f}", "green" if share > 0.55 else "red" if share < 0.45 else "")


def matches(rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        cells = [(row["match"], row["date"], row["game"], result_of(row)) for row in rows]
        output.table([">Match", ">Date", ">Game", "Result"], cells)
    else:
        output.note("No match fits.")


def comparison(result: Comparison) -> None:
    points = f"{result.margin * 100:g} points"
    told, style = {
        "better": (f"{result.a} is better than {result.b}.", "green"),
        "worse": (f"{result.a} is worse than {result.b}.", "red"),
        "same": (f"no difference as large as {points} between {result.a} and {result.b}.", ""),
        "undecided": ("undecided. A higher --max-games or a wider --margin would settle it.", "yellow"),
    }[result.verdict]
    say(f"{GAMES[result.game].title}: {told}", f"bold {style}")
    record = f"{result.wins:,} won, {result.draws:,} drawn, {result.losses:,} lost"
    say(f"  {result.a} scored {percent(result.score)} in {counted(result.games, 'game')}: {record}.")
    if result.first_forfeit:
        say(f"  Forfeits: {result.a_forfeits:,} by {result.a} and {result.b_forfeits:,} by {result.b}. The first:")
        say(indent(result.first_forfeit, "    "))


def recorded(done: Recorded, format: Format) -> None:
    for remark in done.remarks:
        output.note(remark, "yellow")
    if format is not Format.table:
        rows = [
            {
                "match": done.match,
                "rank": c.rank,
                "name": c.player.label,
                "before": c.before.rating,
                "rating": c.after.rating,
            }
            for c in done.changes
        ]
        output.as_data(rows, format, rows[0])
        return
    say(f"Recorded as match {done.match}. To take it back: league void {done.match}")
    output.table(
        [">#", "Player", ">Before", ">Rating", ">Change", ">mu ± sigma"],
        [
            (
                change.rank,
                change.player.label,
                f"{change.before.rating:z.2f}",
                f"{change.after.rating:z.2f}",
                "fixed" if change.player.is_bot else f"{change.after.rating - change.before.rating:+z.2f}",
                f"{change.after.mu:.2f} ± {change.after.sigma:.2f}",
            )
            for change in done.changes
        ],
    )
