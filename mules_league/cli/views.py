"""How results look in a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from textwrap import indent
from typing import TYPE_CHECKING

from mules_league.cli import output
from mules_league.cli.options import Format
from mules_league.cli.output import percent, say
from mules_league.games import GAMES
from mules_league.reports.closeness import close_marks
from mules_league.reports.leaderboard import LeaderboardRow, has_groups

if TYPE_CHECKING:
    from mules_league.arena.doctor import Guard
    from mules_league.club.recording import RatingChange
    from mules_league.entry.admission import Submission
    from mules_league.league.upkeep import Setting
    from mules_league.reports.records import MatchSummary
    from mules_league.reports.tournaments import TournamentRow


def submissions(rows: Sequence[Submission]) -> None:
    for row in rows:
        if row.version is None:
            first, _, rest = row.detail.partition("\n")
            output.note(f"Refused {row.path}: {first}", "red")
            if rest:
                output.note(indent(rest, "  "))
            continue
        label, games = f"{row.name}@{row.version}", " and ".join(GAMES[game].title for game in GAMES.among(row.games))
        told = {
            "accepted": f"Accepted {label}, for {games}.",
            "unchanged": f"Unchanged: {label} has this source already.",
            "restored": f"{label} is active again, with its games.",
        }
        say(f"{told[row.verdict]} {row.detail}".rstrip())
    if len(rows) > 1:
        refused = sum(row.version is None for row in rows)
        output.note(f"{len(rows) - refused} in the league, {refused} refused.")


def leaderboard(rows: list[LeaderboardRow]) -> None:
    for game, of_game in groupby(rows, key=lambda row: row.game):
        board = list(of_game)
        grouped = has_groups(board)
        say(GAMES[game].title, "bold")
        output.table(
            [">#", ">", "Player", *[">Group"] * grouped, ">Rating", ">mu ± sigma", ">Games", ">Win share", ">Forfeits"],
            [
                (
                    row.rank if row.rated else "",
                    mark,
                    row.label if row.active else f"{row.label} (retired)",
                    *[row.group or ""] * grouped,
                    f"{row.rating:z.2f}" if row.rated else "unrated",
                    f"{row.mu:.2f} ± {row.sigma:.2f}" if row.rated else "",
                    f"{row.games:,}",
                    percent(row.win_share),
                    f"{row.forfeits:,}",
                )
                for row, mark in zip(board, close_marks(board), strict=True)
            ],
        )
        say()
    if has_groups(rows):
        say("No games link bots of different groups, so their ratings cannot be compared.", "yellow")
    if not all(row.rated for row in rows):
        say("An unrated bot has yet to play: `league run-tournament --top-up` places it.", "dim")
    if rows:
        say("The rating is mu − 3 sigma: a cautious estimate, which more games raise.", "dim")
        say("The win share counts the real results, luck and all.", "dim")
    output.explain_too_close(rows)


def tournaments(rows: Sequence[TournamentRow]) -> None:
    if rows:
        output.table(
            [">#", "Started", "Kind", "Game", ">Seats", ">Bots", ">Games", "Status"],
            [(r.tournament, r.started[:16], r.kind, r.game, r.seats, r.bots, f"{r.games:,}", r.status) for r in rows],
        )
    else:
        output.note("This league has had no tournament yet. Start one with `league run-tournament`.")


def matches(rows: Sequence[MatchSummary]) -> None:
    if rows:
        output.table([">Match", ">Date", ">Game", "Result"], [(r.match, r.date, r.game, r.result) for r in rows])
    else:
        output.note("No match fits.")


def settings(rows: Sequence[Setting]) -> None:
    output.table(["Setting", "Value", "Meaning"], [(row.key, row.value, row.meaning) for row in rows])


def guards(rows: Sequence[Guard]) -> None:
    output.table(["A bot tries to", "The guard"], [(guard.against, guard.status) for guard in rows])


def recorded(changes: list[RatingChange], format: Format) -> None:
    if format is not Format.table:
        output.as_data(changes, format, vars(changes[0]))
        return
    say(f"Recorded as match {changes[0].match}. To take it back: league void {changes[0].match}")
    output.table(
        [">#", "Player", ">Before", ">Rating", ">Change", ">mu ± sigma"],
        [
            (
                change.rank,
                change.name,
                f"{change.before:z.2f}",
                f"{change.rating:z.2f}",
                "fixed" if change.fixed else f"{change.rating - change.before:+z.2f}",
                f"{change.mu:.2f} ± {change.sigma:.2f}",
            )
            for change in changes
        ],
    )
