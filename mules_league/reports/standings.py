"""One tournament alone: its table, its head-to-head grid and its grade sheet."""

from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from mules_league.ratings.standings import Tally, places
from mules_league.store import players, tournaments
from mules_league.store.tables import Player, Tournament


@dataclass
class Standing:
    player: Player
    tally: Tally
    rank: int
    too_close_to_next: bool
    benched: bool

    def share_against(self, other: "Standing") -> float | None:
        games, points = self.tally.versus.get(other.player.id, (0, 0.0))
        return points / games if games else None


def standings(session: Session, tournament: Tournament) -> dict[str, list[Standing]]:
    """By game, best first."""
    everyone, entries = players.everyone(session), tournaments.entries(session, tournament.id)
    tables = {}
    for game, bots in tournament.entrants.items():
        rows = sorted((entries[game, bot] for bot in bots), key=lambda entry: -round(entry.tally.share, 9))
        order = places([row.tally.share for row in rows], [row.tally.interval for row in rows])
        tables[game] = [
            Standing(everyone[row.player_id], row.tally, rank, too_close, row.benched)
            for row, (rank, too_close) in zip(rows, order, strict=True)
        ]
    return tables


def status_of(tournament: Tournament) -> str:
    words = ["void" if tournament.voided else "rated" if tournament.rated else "friendly"]
    if tournament.games_done < tournament.games:
        words.append("unfinished")
    if not tournament.sandboxed:
        words.append("no sandbox")
    return ", ".join(words)


@dataclass
class TournamentRow:
    tournament: int
    started: str
    status: str
    game: str
    seats: int
    bots: int
    games: int
    games_planned: int
    games_a_table: int
    time: float
    memory: int
    track: int
    board: str
    seed: str


def all_tournaments(session: Session) -> list[TournamentRow]:
    """The latest first."""
    return [
        TournamentRow(
            tournament=t.id,
            started=t.started,
            status=status_of(t),
            game="both" if len(t.entrants) > 1 else next(iter(t.entrants)),
            seats=t.settings.seats,
            bots=len({bot for bots in t.entrants.values() for bot in bots}),
            games=t.games_done,
            games_planned=t.games,
            games_a_table=t.settings.games,
            time=t.settings.time,
            memory=t.settings.memory,
            track=t.settings.shown("track"),
            board=t.settings.shown("board"),
            seed=t.seed,
        )
        for t in session.exec(select(Tournament).order_by(col(Tournament.id).desc()))
    ]


def as_data(tournament: Tournament, tables: dict[str, list[Standing]]) -> list[dict[str, Any]]:
    labels = {row.player.id: row.player.label for table in tables.values() for row in table}
    return [
        {
            "tournament": tournament.id,
            "game": game,
            "rank": row.rank,
            "name": row.player.name,
            "version": row.player.version,
            "share": row.tally.share,
            "low": row.tally.interval[0],
            "high": row.tally.interval[1],
            "games": row.tally.games,
            "forfeits": row.tally.forfeits,
            "benched": row.benched,
            "too_close_to_next": row.too_close_to_next,
            "versus": {labels[other]: points / games for other, (games, points) in row.tally.versus.items()},
        }
        for game, table in tables.items()
        for row in table
    ]


def grade_sheet(tables: dict[str, list[Standing]]) -> list[dict[str, Any]]:
    """A row for each entrant. Every game weighs the same, and one that a bot did not enter counts 0."""
    by_bot: dict[int, dict[str, Standing]] = {}
    for game, table in tables.items():
        for row in table:
            by_bot.setdefault(row.player.id, {})[game] = row
    sheet: list[dict[str, Any]] = []
    for rows in by_bot.values():
        bot = next(iter(rows.values())).player
        shares = {game: rows[game].tally.share if game in rows else 0.0 for game in tables}
        sheet.append(
            {
                "name": bot.name,
                "version": bot.version,
                "source_hash": bot.digest,
                **shares,
                "overall": sum(shares.values()) / len(shares),
                "forfeits": sum(row.tally.forfeits for row in rows.values()),
                "benched": " ".join(game for game, row in rows.items() if row.benched),
            }
        )
    return sorted(sheet, key=lambda row: (-row["overall"], row["name"]))
