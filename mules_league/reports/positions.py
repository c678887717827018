"""The positions of stored games, to learn from."""

from collections.abc import Iterator
from dataclasses import dataclass

from mules_league.games import Event, State
from mules_league.games.analysis import decisions_of, states_of
from mules_league.games.protocol import share_of
from mules_league.reports.replay import checked_replay
from mules_league.store import matches, players
from mules_league.store.database import Session


@dataclass(frozen=True)
class StoredPosition:
    """One in which a player had a choice."""

    match: int
    event: int
    player: str
    seat: int
    state: State
    """With all its secrets. `state.view(seat)` is what the player saw."""
    move: Event
    share: float
    """How the game ended for the player: 1 for a win, and 0 for last place."""


def positions(session: Session, wanted: matches.Filter) -> Iterator[StoredPosition]:
    """If the filter names players, only their own."""
    reader, everyone = matches.Reader(session), players.everyone(session)
    chosen = {player.id for player in wanted.players} or everyone.keys()
    for match in matches.stream(session, wanted):
        if match.events is None:
            continue
        record = reader.record(match)
        with checked_replay(match.id):
            states = states_of(reader.rules(match), record)
        for event, seat, state, move in decisions_of(states, record):
            if (player := match.players[seat]) in chosen:
                yield StoredPosition(
                    match.id, event, everyone[player].label, seat, state, move, share_of(record.ranks, seat)
                )
