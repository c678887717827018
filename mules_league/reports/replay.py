"""A stored match, ready to be shown."""

from dataclasses import dataclass

from mules_league.errors import StoreError
from mules_league.games import IllegalMoveError
from mules_league.games.record import Record
from mules_league.games.story import Frame, Story
from mules_league.store import matches, players
from mules_league.store.database import Session


@dataclass
class Replay:
    heading: str
    story: Story
    record: Record
    frames: list[Frame]


def replay_of(session: Session, number: int, reader: matches.Reader | None = None) -> Replay:
    match, reader = matches.get(session, number), reader or matches.Reader(session)
    rules, record = reader.rules(match), reader.record(match)
    story = rules.story(rules.start(record.deal), [players.get(session, player).label for player in match.players])
    heading = f"Match {number}: {rules.title}, {match.day}" + (" (void)" if match.voided else "")
    try:
        return Replay(heading, story, record, story.frames(record))
    except (IllegalMoveError, KeyError):
        raise StoreError(f"Match {number} does not replay. Run `league verify` to check the league.") from None
