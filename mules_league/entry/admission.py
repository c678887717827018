"""Entering bots in a league. Each path gets a verdict of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlmodel import Session

from mules_league.bots import HOUSE
from mules_league.entry.files import default_name, origin_of, read_source
from mules_league.entry.trial import try_out
from mules_league.errors import LeagueError
from mules_league.names import key_of, tidy
from mules_league.sandbox.source import Source
from mules_league.store import players
from mules_league.store.config import settings_of
from mules_league.store.database import League
from mules_league.store.tables import Player
from mules_league.text import printable


@dataclass
class Verdict:
    path: str
    name: str
    version: int | None = None
    verdict: str = "refused"
    """Or `accepted`, `unchanged`, or `restored` for a retired bot that is back."""
    games: list[str] = field(default_factory=list)
    detail: str = ""


@dataclass
class _Candidate:
    verdict: Verdict
    source: Source
    origin: str
    named: bool


def submit(
    league: League, paths: Sequence[Path], name: str | None, sandboxed: bool, on_progress: Callable[[int], None]
) -> list[Verdict]:
    verdicts = [
        Verdict(printable(str(path)), printable(default_name(path) if name is None else name)) for path in paths
    ]
    candidates, untried = [], {}
    with league.read() as session:
        settings = settings_of(session)
        for path, verdict in zip(paths, verdicts, strict=True):
            try:
                source = read_source(path if path.exists() else HOUSE.get(str(path), path))
                verdict.name = tidy(default_name(path) if name is None else name)
                origin = "" if key_of(verdict.name) in HOUSE else origin_of(path, league.home.parent)
                renamed = players.now_called(session, verdict.name)
                if name is None and renamed and renamed.origin == origin:
                    verdict.name = renamed.name
                candidate = _Candidate(verdict, source, origin, named=name is not None)
                if not _stored_already(session, candidate):
                    untried[source.key()] = source
                candidates.append(candidate)
            except LeagueError as error:
                verdict.detail = printable(error.message)
    trials = try_out(untried, settings, sandboxed, on_progress)
    for candidate in candidates:
        outcome = trials.get(candidate.source.key())
        if isinstance(outcome, str):
            candidate.verdict.detail = outcome
        else:
            _store(league, candidate, outcome)
    return verdicts


def _stored_already(session: Session, candidate: _Candidate) -> Player | None:
    """The bot's latest version, if that is this very source. Refuses a name that is someone else's."""
    name = candidate.verdict.name
    if not players.versions_of(session, name):
        return None
    latest = players.find(session, name)
    same = latest.digest == candidate.source.digest()
    if not latest.is_bot:
        raise LeagueError(f"{latest.name} is a person in this league. Give the bot another name with --name.")
    if latest.key in HOUSE and candidate.source.files != read_source(HOUSE[latest.key]).files:
        raise LeagueError(f"{latest.name} is a house bot. Give yours another name with --name.")
    if not candidate.named and latest.origin not in ("", candidate.origin):
        raise LeagueError(
            f"The name {name} belongs to the bot from {latest.origin}. Use --name with another name for a "
            "different bot, or with this name to replace that one."
        )
    return latest if same else None


def _store(league: League, candidate: _Candidate, games: list[str] | None) -> None:
    verdict = candidate.verdict
    with league.write() as session:
        try:
            bot = _stored_already(session, candidate)  # again: an earlier path may have taken the name
        except LeagueError as error:
            verdict.detail = error.message
            return
        if bot:
            verdict.verdict = "unchanged" if bot.active else "restored"
            bot.active, bot.origin = True, candidate.origin
        elif games:
            verdict.verdict = "accepted"
            bot = players.add_version(session, verdict.name, candidate.source, games, candidate.origin)
        else:
            verdict.detail = f"Another version of {verdict.name} came in meanwhile. Submit this one again."
            return
        verdict.name, verdict.version, verdict.games = bot.name, bot.version, bot.games
