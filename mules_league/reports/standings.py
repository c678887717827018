"""A tournament's table and its head-to-head results."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise

from mules_league.games import GAMES
from mules_league.names import label_of
from mules_league.ratings.pooling import pooled_tallies
from mules_league.ratings.tally import Tally, places
from mules_league.reports.tournaments import TournamentRow
from mules_league.settings import Settings
from mules_league.store import players, tournaments
from mules_league.store.config import settings_of
from mules_league.store.database import Session
from mules_league.store.tables import Kind, Player, Tournament
from mules_league.text import counted
from mules_league.tournament.round_robin import RoundRobin, unmet_pairs

LUCK_KEY = "Shares and intervals have the luck of the dice taken out. Plain shares and head-to-head figures have it in."
_POOLED = "This counts all rated games among these bots under these settings, each opponent weighing the same."
_BY_THE_FIT = "A lower share can stand higher: a final's first places give its extra games their full weight."


@dataclass
class Standing:
    tournament: int | None
    game: str
    rank: int
    name: str
    version: int
    share: float
    """Less the luck of the dice, where that was measured."""
    low: float
    high: float
    games: int
    forfeits: int
    benched: bool
    too_close_to_next: bool
    versus: dict[str, float]
    """How often it outranked each opponent, a tie counting half."""
    plain_share: float
    kind: str
    """That of the tournament."""
    settled: bool | None
    """In a final: whether the first places of this game are."""
    source_hash: str | None

    @property
    def label(self) -> str:
        return label_of(self.name, self.version)


class Standings(list[Standing]):
    """The rows, game by game and the best first, and what a reader should know of them."""

    tournament: TournamentRow | None = None
    """None if there was nothing to play, and these are the standings of the games played before."""
    luck_removed = False
    explanations: tuple[str, ...] = ()
    """A sentence for whatever sets these apart from a plain round robin's."""
    unfit_for_grades = ""
    """The reason, if they are."""
    disqualified: tuple[str, ...] = ()
    """The entrants that are left out for that."""

    def by_game(self) -> dict[str, list[Standing]]:
        return {game: list(rows) for game, rows in groupby(self, key=lambda row: row.game)}


def standings(session: Session, tournament: Tournament) -> Standings:
    """Also of a top-up or a final that is not stored, since it had nothing to play."""
    found, everyone, unmet = Standings(), players.everyone(session), 0
    if tournament.id:
        found.tournament = TournamentRow.of(tournament)
    out = {bot for bots in tournament.entrants.values() for bot in bots if everyone[bot].disqualified}
    if out:
        found.disqualified = tuple(everyone[bot].label for bot in sorted(out))
        found.explanations += (f"Disqualified, with all their games: {', '.join(found.disqualified)}.",)
    for game in tournament.entrants:
        in_game = _InOneGame(session, tournament, game, out)
        found += (rows := in_game.rows(everyone))
        found.luck_removed |= any(tally.luck is not None for tally in in_game.tallies.values())
        found.explanations += (in_game.outcome(everyone),) if tournament.places_to_settle else ()
        against_shares = any(a.share < b.share - 1e-9 for a, b in pairwise(rows))
        if tournament.places_to_settle and against_shares and _BY_THE_FIT not in found.explanations:
            found.explanations += (_BY_THE_FIT,)
        unmet = max(unmet, unmet_pairs({bot: tally.versus for bot, tally in in_game.tallies.items()}))
    if tournament.pooled:
        found.explanations += (_POOLED,)
    elif tournament.kind == Kind.CHALLENGER:
        found.explanations += ("The others played only at the challenger's tables: rank them by the leaderboard.",)
    # A finished round robin is complete, even if it played only a selection of tables or some of its games are void.
    if unmet and (tournament.kind != Kind.ROUND_ROBIN or not tournament.finished):
        found.unfit_for_grades = (
            f"{counted(unmet, 'pair of bots has', 'pairs of bots have')} not met here, so these standings would make "
            f"unfair grades. {_how_to_complete(tournament, settings_of(session))}"
        )
    return found


def _how_to_complete(tournament: Tournament, defaults: Settings) -> str:
    if not (tournament.finished or tournament.voided):
        return "Finish the tournament with `league run-tournament --resume`."
    own = tournament.settings
    keys = ("game", "seats", "games", "time", "memory", "track", "board")
    options = "".join(f" --{key} {own.shown(key)}" for key in keys if own.value(key) != defaults.value(key))
    return f"`league run-tournament --top-up{options}` completes the round robin, and as CSV prints its grade sheet."


class _InOneGame:
    def __init__(self, session: Session, tournament: Tournament, game: str, left_out: set[int]) -> None:
        self._tournament, self._game = tournament, game
        bots, settings = (
            [bot for bot in dict.fromkeys(tournament.entrants[game]) if bot not in left_out],
            tournament.settings,
        )
        self._open_pairs = None
        if tournament.pooled:
            played = RoundRobin.played(session, settings, game, bots, tournament.id)
            pooled = pooled_tallies((pair for _, pair in played.pairs), settings.seats, settings.removes_luck)
            self.tallies, covered = {bot: pooled[bot] for bot in bots}, played.tournaments
        else:
            entries = tournaments.entries(session, tournament.id, game=game)
            self.tallies = {bot: entries[game, bot].tally if (game, bot) in entries else Tally() for bot in bots}
            covered = [tournament.id]
        self._benched = tournaments.benched(session, covered)
        self._order = sorted(bots, key=lambda bot: -round(self.tallies[bot].share, 9))
        self._ranks = places(self.tallies[bot].share for bot in self._order)
        if tournament.places_to_settle:
            from mules_league.tournament.final import order_of  # which loads numpy

            final = order_of(played, tournament.places_to_settle, settings.removes_luck)
            self._open_pairs, first = final.open_pairs, final.bots[: tournament.places_to_settle]
            rest = [bot for bot in self._order if bot not in first]
            self._order = first + rest
            self._ranks = [
                *range(1, len(first) + 1),
                *[len(first) + rank for rank in places(self.tallies[bot].share for bot in rest)],
            ]

    def rows(self, everyone: Mapping[int, Player]) -> list[Standing]:
        labels = {bot: everyone[bot].label for bot in self._order}
        close = [self._too_close(*pair) for pair in pairwise(self._order)]
        rows = []
        for bot, rank, too_close in zip(self._order, self._ranks, [*close, False], strict=False):
            tally, player = self.tallies[bot], everyone[bot]
            low, high = tally.interval
            rows.append(
                Standing(
                    tournament=self._tournament.id,
                    game=self._game,
                    rank=rank,
                    name=player.name,
                    version=player.version,
                    share=tally.share,
                    low=low,
                    high=high,
                    games=tally.games,
                    forfeits=tally.forfeits,
                    benched=(self._game, bot) in self._benched,
                    too_close_to_next=too_close,
                    versus={labels[other]: points / games for other, (games, points) in tally.versus.items()},
                    plain_share=tally.plain_share,
                    kind=str(self._tournament.kind),
                    settled=None if self._open_pairs is None else not self._open_pairs,
                    source_hash=player.digest,
                )
            )
        return rows

    def outcome(self, everyone: Mapping[int, Player]) -> str:
        """Of a final."""
        tournament, title = self._tournament, GAMES.described(self._game).title
        count = min(tournament.places_to_settle or 0, len(self._order))
        first = "first place" if count == 1 else f"order of the first {count}"
        if not self._open_pairs:
            return f"{title}: the {first} is settled, by a fit to all the games."
        upper, lower = (everyone[bot].label for bot in min(self._open_pairs, key=self._open_pairs.__getitem__))
        when = f"at the cap of {counted(tournament.max_games or 0, 'game')}" if tournament.finished else "so far"
        return f"{title}: the {first} is still open {when}. Closest are {upper} and {lower}."

    def _too_close(self, upper: int, lower: int) -> bool:
        if self._open_pairs is not None and upper in self._order[: self._tournament.places_to_settle]:
            return (upper, lower) in self._open_pairs
        return self.tallies[upper].interval[0] <= self.tallies[lower].interval[1]
