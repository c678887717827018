"""Matches as data: summaries, whole records, and the rows of a results sheet."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlmodel import Session, select

from mules_league.games import GAMES
from mules_league.games.record import result_in_words
from mules_league.store import matches, players
from mules_league.store.tables import Match, Tournament

SUMMARY_COLUMNS = ("match", "date", "tournament", "game", "players", "scores", "ranks", "forfeits", "rated", "void")
SHEET_COLUMNS = ("match", "date", "game", "player", "rank", "score", "bot_mu", "bot_sigma", "tournament")


def result_of(summary: dict[str, Any]) -> str:
    """A summary's finishing order, in words."""
    words = result_in_words(
        GAMES[summary["game"]], *[summary[key] for key in ("players", "ranks", "scores", "forfeits")]
    )
    return ("VOID " if summary["void"] else "") + words


class Records:
    def __init__(self, session: Session) -> None:
        self._labels = {number: player.label for number, player in players.everyone(session).items()}
        self._reader = matches.Reader(session)
        self._tournaments: dict[int | None, tuple[bool, bool]] = {None: (True, False)}
        for number, rated, voided in session.exec(select(Tournament.id, Tournament.rated, Tournament.voided)):
            self._tournaments[number] = rated, voided

    def summary(self, match: Match) -> dict[str, Any]:
        rated, voided = self._tournaments[match.tournament_id]
        voided = voided or match.voided
        return {
            "match": match.id,
            "date": match.day,
            "tournament": match.tournament_id,
            "game": match.game,
            "players": [self._labels[player] for player in match.players],
            "scores": match.scores,
            "ranks": match.ranks,
            "forfeits": match.forfeits or [],
            "rated": rated and not voided,
            "void": voided,
        }

    def record(self, match: Match) -> dict[str, Any]:
        """With all that it takes to replay the match. One that was entered as a result has no events."""
        if match.events is None:
            return self.summary(match) | {"setup": None, "events": []}
        rules, record = self._reader.rules(match), self._reader.record(match)
        events = rules.events
        return self.summary(match) | {
            "setup": rules.options | record.deal,
            "events": [events[code].notation for code in record.codes],
        }

    def sheet_rows(self, games: Iterable[Match]) -> Iterator[tuple[object, ...]]:
        """SHEET_COLUMNS, a row for each player."""
        for match in games:
            # After a forfeit the ranks are the result, and the scores would contradict them.
            scores = None if match.forfeits else match.scores
            shared, yardsticks, tournament = ((match.id, match.day, match.game), match.yardsticks, match.tournament_id)
            for seat, (player, rank) in enumerate(zip(match.players, match.ranks, strict=True)):
                yardstick = (yardsticks and yardsticks[seat]) or (None, None)
                yield *shared, self._labels[player], rank, scores and scores[seat], *yardstick, tournament
