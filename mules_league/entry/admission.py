"""Entering bots in a league. Each path gets a verdict of its own."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mules_league.bots import HOUSE
from mules_league.entry.files import default_name, origin_of, read_source
from mules_league.errors import ConflictError, LeagueError
from mules_league.games import GAMES
from mules_league.games.registry import BUILT_IN
from mules_league.names import key_of, split_version, tidy
from mules_league.sandbox.source import Source
from mules_league.settings import Settings
from mules_league.store import players, sources
from mules_league.store.database import Session
from mules_league.store.tables import Player
from mules_league.text import printable

ORIGIN = "the class's hand-ins"
"""That of a student's bot, which no path owns."""


@dataclass
class Submission:
    path: str
    name: str
    version: int | None = None
    """None if it was refused."""
    verdict: Literal["accepted", "unchanged", "restored", "refused"] = "refused"
    """`restored` is for a retired bot or an earlier version that is active again."""
    games: list[str] = field(default_factory=list)
    detail: str = ""


@dataclass
class Candidate:
    submission: Submission
    source: Source
    origin: str
    named: bool
    version: int | None = None
    """Set if a stored version was asked for by its number."""
    needs_trial: bool = True
    origin_is_free: bool = False
    """Whether the file that the name belonged to is gone, so that an unchanged copy takes its place."""


def screen(session: Session, path: Path, name: str | None, project: Path, settings: Settings) -> Candidate | Submission:
    """All that can be decided without running the bot. Gives the Submission itself if that refuses it."""
    submission = Submission(printable(str(path)), printable(default_name(path) if name is None else name))
    try:
        if name is None and not path.exists() and split_version(str(path))[1] is not None:
            bot = players.find_bot(session, str(path))
            submission.name = bot.name
            candidate = Candidate(submission, sources.of(session, bot), bot.origin, named=True, version=bot.version)
        else:
            candidate = _from_files(session, submission, path, name, project)
        stored = _stored_already(session, candidate)
    except LeagueError as error:
        if isinstance(error, ConflictError):  # then the name is another bot's
            submission.detail = printable(error.message)
        else:
            refuse(session, submission, printable(error.message))
        return submission
    # A bot enters another package's game only by passing a trial in it.
    candidate.needs_trial = not stored or not {*BUILT_IN, *stored.games} >= {*settings.game_names}
    candidate.origin_is_free = bool(stored and stored.origin != ORIGIN and not (project / stored.origin).exists())
    return candidate


def refuse(session: Session, submission: Submission, detail: str) -> None:
    current = [bot for bot in players.versions_of(session, submission.name) if bot.is_bot and bot.active]
    submission.detail = with_what_plays_on(detail, next(iter(current), None))


def with_what_plays_on(detail: str, earlier: Player | None) -> str:
    plays = earlier is not None and earlier.active and not earlier.disqualified
    return f"{detail}\nThe earlier version, {earlier.label}, plays on." if earlier and plays else detail


def _from_files(session: Session, submission: Submission, path: Path, name: str | None, project: Path) -> Candidate:
    source = read_source(path if path.exists() else HOUSE.get(str(path), path))
    submission.name = tidy(default_name(path) if name is None else name)
    origin = "" if key_of(submission.name) in HOUSE else origin_of(path, project)
    renamed = players.now_called(session, submission.name)
    if name is None and renamed and renamed.origin == origin:
        submission.name = renamed.name
    return Candidate(submission, source, origin, named=name is not None)


def _stored_already(session: Session, candidate: Candidate) -> Player | None:
    """The version that has this very source, if any. Refuses a name that is someone else's."""
    name, digest = candidate.submission.name, candidate.source.digest()
    versions = players.versions_of(session, name)
    if not versions:
        return None
    current = players.find(session, name)
    same = [bot for bot in versions if bot.digest == digest and candidate.version in (None, bot.version)]
    if not current.is_bot:
        raise ConflictError(f"{current.name} is a person in this league. Give the bot another name with `--name`.")
    if current.key in HOUSE and not same and digest != read_source(HOUSE[current.key]).digest():
        raise ConflictError(f"{current.name} is a house bot. Give yours another name with `--name`.")
    if not (candidate.named or current in same) and current.origin not in ("", candidate.origin):
        raise ConflictError(
            f"The name {name} belongs to the bot from {current.origin}. Use `--name` with another name for a "
            "different bot, or with this name to replace that one."
        )
    return max(same, key=lambda bot: (bot.active, bot.version), default=None)


def admit(session: Session, candidate: Candidate, games: list[str] | None, settings: Settings) -> None:
    """Fill in the verdict. `games` are those that the bot enters, if it had a trial."""
    submission = candidate.submission
    try:
        bot = _stored_already(session, candidate)  # again: an earlier path may have taken the name
    except ConflictError as error:
        submission.detail = error.message
        return
    if bot:
        further = [game for game in games or () if game not in bot.games]
        submission.verdict = "restored" if not bot.active else "accepted" if further else "unchanged"
        bot.games = bot.games + further
        if candidate.named or not bot.origin or candidate.origin_is_free:
            bot.origin = candidate.origin
        players.activate(session, bot)
    elif games:
        submission.verdict = "accepted"
        bot = players.add_version(session, submission.name, candidate.source, games, candidate.origin)
    else:
        submission.detail = f"The league changed while {submission.name} was checked. Submit it again."
        return
    submission.name, submission.version, submission.games = bot.name, bot.version, bot.games
    if untried := [GAMES[game].title for game in games or () if game not in settings.game_names]:
        submission.detail = f"It had no trial in {' or '.join(untried)}, which `league config game` leaves out."
