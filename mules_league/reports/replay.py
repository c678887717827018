"""A stored match, ready to be shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from mules_league.errors import InputError, StoreError
from mules_league.games import IllegalMoveError
from mules_league.games.record import Record
from mules_league.games.story import Frame, Story
from mules_league.store import matches, players
from mules_league.store.database import Session
from mules_league.store.tables import Player


@dataclass
class Replay:
    heading: str
    players: list[Player]
    """By seat."""
    story: Story
    record: Record
    frames: list[Frame]
    """The first shows the position that the replay starts from, and the last the result."""
    events: list[int | None]
    """By frame: the number of the event that it is the first to tell."""


def replay_of(session: Session, number: int, reader: matches.Reader | None = None, event: int = 0) -> Replay:
    """From just before `event`. Events are numbered from 0."""
    match, reader = matches.get(session, number), reader or matches.Reader(session)
    rules, record = reader.rules(match), reader.record(match)
    check_event(number, record, event)
    seated = [players.get(session, player) for player in match.players]
    counts = matches.count(session, matches.Filter(void=False, numbers=[number]))
    heading = f"Match {number}: {rules.title}, {match.day}" + ("" if counts else " (void)")
    with checked_replay(number):
        story = rules.story(rules.start(record.deal), [player.label for player in seated])
        replay, told = Replay(heading, seated, story, record, [story.frame], [None]), 0
        for frame in story.catch_up(record.codes, record.forfeits):
            done = len(story.state.codes)
            if done < event or (done == event and frame is story.frame):  # a forfeit at `event` is still told
                replay.frames = [story.frame]
            else:
                replay.frames.append(frame)
                replay.events.append(done - 1 if done > told else None)
            told = done
    replay.frames.append(story.ending(record))
    replay.events.append(None)
    return replay


def check_event(number: int, record: Record, event: int) -> None:
    last = len(record.codes)
    if not 0 <= event <= last:
        raise InputError(
            f"Match {number} has no event {event}. Choose an `--event` from 0 to {last}, which is its end."
        )


@contextmanager
def checked_replay(number: int) -> Iterator[None]:
    try:
        yield
    except (IllegalMoveError, KeyError):
        raise StoreError(f"Match {number} does not replay. Run `league verify` to check the league.") from None
