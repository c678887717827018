"""Why a game was lost: the chances along a match, what one move was worth, and a bot's worst moves."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest
from statistics import fmean
from typing import NamedTuple

from mules_league.arena.block import conditions_for
from mules_league.arena.rerun import Rerun, rerun
from mules_league.errors import InputError, NotFoundError
from mules_league.games import State
from mules_league.games.analysis import Decision, Judgement, decisions_of, judge_for, states_of, win_of
from mules_league.games.record import luck_in_wins, result_in_words
from mules_league.progress import Reporter
from mules_league.reports.replay import check_event, checked_replay, replay_of
from mules_league.store import matches, players, sources, tournaments
from mules_league.store.config import settings_of
from mules_league.store.database import Session
from mules_league.store.tables import Match, Player

WORST_MOVES = 5
LEAST_LOSS = 0.005
"""A move that lost less is as good as the best, for all that an estimate can tell."""


@dataclass
class JudgedMove:
    game: str
    match: int
    event: int
    player: str
    move: str
    better: str
    loss: float
    """In chance to win."""
    command: str
    """The one that shows this move."""


@dataclass
class SeatAnalysis:
    """The `result` is the sum of the four before it."""

    player: str
    start: float
    dice: float | None
    """None for a game without dice."""
    own_moves: float
    rest: float
    """The others' moves, any forfeit, and the error of the estimates."""
    result: float
    chances: list[float]
    """Its chance to win before each event, and at the end."""


@dataclass
class MatchAnalysis:
    match: int
    game: str
    rough: bool
    """True for a game without a model, where the chances come from random playouts."""
    result: str
    seats: list[SeatAnalysis]
    worst_moves: list[JudgedMove]


@dataclass
class MoveChance:
    move: str
    chance: float
    played: bool


@dataclass
class EventAnalysis:
    match: int
    event: int
    game: str
    rough: bool
    player: str
    seat: int
    position: str
    """The board, and what the player held, as plain text."""
    moves: list[MoveChance]
    """The best first. None was played if the player forfeited here."""
    rerun: Rerun | None = None


@dataclass
class PlayerAnalysis:
    """Over its latest matches of one game."""

    player: str
    game: str
    rough: bool
    games: int
    moves: int
    mean_loss: float | None
    worst_moves: list[JudgedMove]


class _Slip(NamedTuple):
    loss: float
    game: StoredGame
    decision: Decision


class StoredGame:
    """A match with every one of its positions."""

    def __init__(self, session: Session, match: Match, reader: matches.Reader | None = None) -> None:
        reader = reader or matches.Reader(session)
        self.match, self.rules, self.record = match, reader.rules(match), reader.record(match)
        self.players = [players.get(session, player) for player in match.players]
        with checked_replay(match.id):
            self.states = states_of(self.rules, self.record)
        self.decisions = decisions_of(self.states, self.record)
        self.judge = judge_for(self.rules)

    def slips(self, seat: int) -> list[_Slip]:
        """Every choice of this seat, with what it lost."""
        return [_Slip(self.judge.judge(made).loss, self, made) for made in self.decisions if made.seat == seat]

    def choice_at(self, event: int) -> State:
        """The position, if a player was asked for a move in it."""
        check_event(self.match.id, self.record, event)
        asked = [decision.event for decision in self.decisions]
        asked += [gone.event for gone in self.record.forfeits if self.states[gone.event].to_move == gone.seat]
        if event not in asked:
            nearest = min(asked, key=lambda other: abs(other - event), default=None)
            remedy = "Choose another match." if nearest is None else f"The nearest choice is `--event {nearest}`."
            raise InputError(f"No player had a choice at event {event} of match {self.match.id}. {remedy}")
        return self.states[event]


def analyse_match(game: StoredGame) -> MatchAnalysis:
    record, names = game.record, [player.label for player in game.players]
    chances = game.judge.chances(game.states)
    dice, seats, slips = _dice(game, chances), [], []
    for seat, name in enumerate(names):
        own = game.slips(seat)
        start, lost, result = chances[0][seat], sum(slip.loss for slip in own), win_of(record.ranks, seat)
        luck = dice[seat] if dice else None
        rest = result - start - (luck or 0) + lost
        seats.append(SeatAnalysis(name, start, luck, -lost, rest, result, [by_seat[seat] for by_seat in chances]))
        slips += own
    told = result_in_words(type(game.rules), names, record.ranks, record.scores, record.forfeits)
    return MatchAnalysis(game.match.id, game.match.game, game.judge.is_rough, told, seats, _told(_worst(slips)))


def _dice(game: StoredGame, chances: list[list[float]]) -> list[float] | None:
    if stored := luck_in_wins(game.match.luck):
        return stored
    if model := game.rules.luck_model():
        return model.luck([game.record])[0]
    throws = [event for event, state in enumerate(game.states[:-1]) if state.to_move is None]
    by_seat = zip(*chances, strict=True)
    return [sum(own[event + 1] - own[event] for event in throws) for own in by_seat] if throws else None


def analyse_event(session: Session, game: StoredGame, event: int) -> EventAnalysis:
    state = game.choice_at(event)
    seat, made = state.to_move or 0, [decision.move for decision in game.decisions if decision.event == event]
    moves = [MoveChance(str(move), chance, move in made) for move, chance in game.judge.moves(state, seat).items()]
    moves.sort(key=lambda move: -move.chance)
    match, label = game.match, game.players[seat].label
    replay = replay_of(session, match.id, event=event)
    story, position = replay.story, replay.story.text(replay.frames[0]).plain
    if story.holdings(seat):
        position += f"\n{label}, {story.holdings_are}: {story.holdings_text(seat).plain}"
    return EventAnalysis(match.id, event, match.game, game.judge.is_rough, label, seat, position, moves)


def rerun_at(session: Session, game: StoredGame, event: int, *, sandboxed: bool) -> Rerun:
    """Under the limits that the match had, and in a tournament's game with the bot's random numbers too."""
    match, state = game.match, game.choice_at(event)
    bot = game.players[state.to_move or 0]
    if not bot.digest:
        raise InputError(f"{bot.label}, whose move that was, is not a bot of this league. Leave out `--printed`.")
    settings, seed = settings_of(session), ""
    if match.tournament_id is not None:
        tournament = tournaments.get(session, match.tournament_id)
        first = min(m.id for m in matches.stream(session, matches.Filter(tournament=tournament.id, block=match.block)))
        deal, rotation = divmod(match.id - first, state.seats)
        settings, seed = tournament.settings, f"{tournament.fingerprint}/{match.block}/{deal}/{rotation}"
    conditions = conditions_for(match.game, settings.having(game.rules.options), sandboxed, state.seats)
    earlier = [decision for decision in game.decisions if decision.seat == state.to_move and decision.event < event]
    return rerun(sources.of(session, bot), conditions, seed, earlier, state)


def analyse_player(
    session: Session, player: Player, games: Iterable[str], limit: int, reporter: Reporter
) -> list[PlayerAnalysis]:
    reader, found = matches.Reader(session), []
    for name in games:
        latest = matches.latest(session, matches.Filter([player], name, void=False), limit)
        played = [match for match in latest if match.events is not None]
        if not played:
            continue
        losses: list[float] = []
        worst: list[_Slip] = []
        for match in reporter.track(played, len(played), "Analysing"):
            game = StoredGame(session, match, reader)
            own_seats = [seat for seat, seated in enumerate(match.players) if seated == player.id]
            slips = [slip for seat in own_seats for slip in game.slips(seat)]
            losses += [slip.loss for slip in slips]
            worst = _worst(worst + slips)
        mean_loss, rough = fmean(losses) if losses else None, game.judge.is_rough
        found.append(PlayerAnalysis(player.label, name, rough, len(played), len(losses), mean_loss, _told(worst)))
    if not found:
        raise NotFoundError(
            f"None of the latest matches of {player.label} has moves to analyse. Play some with "
            "`league run-tournament`, or widen `--game` or `--limit`."
        )
    return found


def _worst(slips: Iterable[_Slip]) -> list[_Slip]:
    return nlargest(WORST_MOVES, slips, key=lambda slip: slip.loss)


def _told(slips: Iterable[_Slip]) -> list[JudgedMove]:
    """Each is weighed again as its command weighs it, so that the two agree even where playouts make them rough."""
    moves = []
    for _, game, (event, seat, state, made) in slips:
        best, loss = Judgement.of(game.judge.moves(state, seat), made)
        if loss >= LEAST_LOSS:
            match, player = game.match, game.players[seat].label
            command = f"league analyse {match.id} --event {event}"
            moves.append(JudgedMove(match.game, match.id, event, player, str(made), str(best), loss, command))
    return sorted(moves, key=lambda move: -move.loss)
