"""Matches as data: summaries, whole records, and the rows of a results sheet."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from mules_league.games import GAMES
from mules_league.games.record import Forfeit, luck_in_wins, result_in_words
from mules_league.store import matches, players, tournaments
from mules_league.store.database import Session
from mules_league.store.tables import Match


class MatchSummary(Struct):
    match: int
    date: str
    tournament: int | None
    game: str
    players: list[str]
    scores: list[int] | None
    ranks: list[int]
    forfeits: list[Forfeit]
    rated: bool
    void: bool

    @property
    def result(self) -> str:
        """The finishing order, in words."""
        words = result_in_words(GAMES.described(self.game), self.players, self.ranks, self.scores, self.forfeits)
        return f"VOID {words}" if self.void else words


class MatchRecord(MatchSummary, omit_defaults=True):
    """With all that it takes to replay the match. One that was entered as a result has no set-up and no events."""

    setup: dict[str, Any] | None
    events: list[str]
    luck: list[float] | None = None
    """By seat, in wins, if it was measured."""


class SheetRow(NamedTuple):
    """One player in one match."""

    match: int
    date: str
    game: str
    player: str
    rank: int
    score: int | None
    bot_mu: float | None
    bot_sigma: float | None
    tournament: int | None


class Records:
    def __init__(self, session: Session) -> None:
        self._labels = {number: player.label for number, player in players.everyone(session).items()}
        self._reader = matches.Reader(session)
        self._disqualified = players.disqualified(session)
        self._tournaments = tournaments.flags_of_each(session)

    def summary(self, match: Match) -> MatchSummary:
        return MatchSummary(*self._summary_fields(match))

    def record(self, match: Match) -> MatchRecord:
        setup, notation = None, []
        if match.events is not None:
            rules, record = self._reader.rules(match), self._reader.record(match)
            events = rules.events
            setup, notation = rules.options | record.deal, [events[code].notation for code in record.codes]
        return MatchRecord(*self._summary_fields(match), setup, notation, luck_in_wins(match.luck))  # type: ignore[call-arg]

    def sheet_rows(self, match: Match) -> Iterator[SheetRow]:
        # After a forfeit the ranks are the result, and the scores would contradict them.
        scores, yardsticks = None if match.forfeits else match.scores, match.yardsticks
        number, day, game, tournament = match.id, match.day, match.game, match.tournament_id
        for seat, (player, rank) in enumerate(zip(match.players, match.ranks, strict=True)):
            mu, sigma = (yardsticks and yardsticks[seat]) or (None, None)
            score = scores[seat] if scores else None
            yield SheetRow(number, day, game, self._labels[player], rank, score, mu, sigma, tournament)

    def _summary_fields(self, match: Match) -> tuple[Any, ...]:
        rated, voided = self._tournaments[match.tournament_id] if match.tournament_id else (True, False)
        voided = voided or match.voided or bool(match.tournament_id and self._disqualified.intersection(match.players))
        names = [self._labels[player] for player in match.players]
        played = names, match.scores, match.ranks, match.forfeits or []
        return match.id, match.day, match.tournament_id, match.game, *played, rated and not voided, voided
