"""The list of tournaments."""

from dataclasses import dataclass
from typing import Self

from mules_league.settings import BOTH
from mules_league.store.tables import Tournament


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
    kind: str
    """`round robin`, `challenger`, `top-up`, `final` or `comparison`."""
    luck: str

    @classmethod
    def of(cls, tournament: Tournament) -> Self:
        settings = tournament.settings
        words = ["void" if tournament.voided else "rated" if tournament.rated else "friendly"]
        words += ["unfinished"] * (not tournament.finished) + ["no sandbox"] * (not tournament.sandboxed)
        return cls(
            tournament=tournament.id,
            started=tournament.started,
            status=", ".join(words),
            game=BOTH if len(tournament.entrants) > 1 else next(iter(tournament.entrants)),
            seats=settings.seats,
            bots=len({bot for bots in tournament.entrants.values() for bot in bots}),
            games=tournament.games_done,
            games_planned=tournament.games,
            games_a_table=settings.games,
            time=settings.time,
            memory=settings.memory,
            track=settings.shown("track"),
            board=settings.shown("board"),
            seed=tournament.seed,
            kind=str(tournament.kind),
            luck=settings.luck,
        )
