"""Storing and rating one match of people's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from mules_league.club import rating
from mules_league.club.result import Entered
from mules_league.club.roster import Roster
from mules_league.games import GAMES
from mules_league.progress import Reporter
from mules_league.ratings.skill import Skill
from mules_league.store import matches, people, ratings
from mules_league.store.database import Session
from mules_league.store.tables import Match


@dataclass
class RatingChange:
    match: int
    rank: int
    name: str
    """With its version, for a bot."""
    before: float
    rating: float
    mu: float
    sigma: float
    fixed: bool
    """Whether this is a bot, whose rating people's games do not move."""


def record(
    session: Session,
    roster: Roster,
    result: Entered,
    reporter: Reporter,
    *,
    new_game: bool,
    played: matches.Columns | None = None,
) -> list[RatingChange]:
    """Unless it is a `new_game`, it may correct a void match. `played` holds the columns of a refereed game."""
    row = roster.columns_for(result) | (played or {})
    before = ratings.of_people(session, row["players"])
    day = people.of_days(session, [result.day], list(GAMES))[result.day]
    corrected = None if new_game else _corrected(day, result.game, set(row["players"]))
    row["position"] = day[-1].position if day else 0
    roster.save([row], may_be_corrections=corrected is not None)
    matches.add(session, [row])
    people.review_returns(session)
    if corrected:
        _take_place(session, row["id"], corrected, day, reporter)
    start = (result.day, 0, 0) if corrected else (result.day, row["position"], row["id"])
    rating.rerate(session, result.game, start, reporter)
    after, changes = ratings.of_people(session, row["players"]), []
    for player, rank, yardstick in zip(row["players"], result.ranks, row["yardsticks"], strict=True):
        member, fresh = roster.by_id[player], Skill(*yardstick or ())
        was, now = (skills.get((result.game, player), fresh) for skills in (before, after))
        changes.append(
            RatingChange(row["id"], rank, member.label, was.rating, now.rating, now.mu, now.sigma, member.version > 0)
        )
    for remark in roster.returns() if played else roster.remarks():  # `play` names newcomers before the game
        reporter.note(remark, "warning")
    if result.day > date.today().isoformat():
        reporter.note(f"{result.day} is in the future.", "warning")
    return sorted(changes, key=lambda change: change.rank)


def _corrected(day: Sequence[Match], game: str, seated: set[int]) -> Match | None:
    """The first void match that is not yet corrected and has these players, or else these but for one."""
    vacant = [m for m in day if m.game == game and m.voided and not m.withdrawn and m.corrected_by is None]
    alike = [m for m in vacant if len(seated - set(m.players)) <= 1 and len(set(m.players) - seated) <= 1]
    return min(alike, key=lambda match: len(seated ^ set(match.players)), default=None)


def _take_place(session: Session, new: int, corrected: Match, day: Sequence[Match], reporter: Reporter) -> None:
    order = [match.id for match in day]
    place = order.index(corrected.id) + 1
    people.set_each(session, [{"number": corrected.id, "corrected_by": new}])
    people.put_in_order(session, [[*order[:place], new, *order[place:]]])
    if any(match.game == corrected.game and not match.voided for match in day[place:]):
        reporter.note(
            f"It takes the place of void match {corrected.id} in its day. "
            "If it is a later game, void it and record it with `--new-game`."
        )
