"""Putting people's results into the league."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlmodel import Session, select

from mules_league.club.result import Entered, Name, from_words
from mules_league.errors import LeagueError
from mules_league.ratings.ledger import Skill
from mules_league.store import matches, players, ratings
from mules_league.store.tables import Player

_MOST_HINTS = 200
"""Looking for close names takes quadratic time, and nobody reads more than this."""


class Roster:
    """Finds players by name, and adds those who are new."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._by_name: dict[Name, Player] = {}
        self._bot_skills = ratings.load(session).skills
        self.newcomers: list[str] = []
        """A sentence for each."""

    def row_for(self, result: Entered) -> matches.Row:
        """The columns of the Match."""
        given = result.yardsticks or [None] * len(result.names)
        seated = [self.player(name, rated=bool(belief)) for name, belief in zip(result.names, given, strict=True)]
        if all(player.version for player in seated):
            raise LeagueError("All these players are bots, whose ratings move only in tournaments. Name a person.")
        if len({player.id for player in seated}) < len(seated):
            raise LeagueError("Two of these names mean the same player, but a player has one seat.")
        yardsticks = []
        for player, belief in zip(seated, given, strict=True):
            skill = self._bot_skills[result.game, player.id] if player.version else None
            yardsticks.append(skill and (belief or (skill.mu, skill.sigma)))
        return {
            "game": result.game,
            "day": result.day,
            "players": [player.id for player in seated],
            "ranks": result.ranks,
            "scores": result.scores,
            "yardsticks": yardsticks,
        }

    def player(self, name: Name, rated: bool = False) -> Player:
        """A bot that the league does not have is added too, if it comes `rated`."""
        if name not in self._by_name:
            self._by_name[name] = self._look_up(name, rated)
        return self._by_name[name]

    def _look_up(self, name: Name, rated: bool) -> Player:
        session, versions = self._session, players.versions_of(self._session, name.text)
        if name.version is None:
            return players.find(session, name.text) if versions else self._add(name)
        if rated and name.version and all(player.version not in (0, name.version) for player in versions):
            return self._add(name)
        return players.find(session, f"{name.text}@{name.version}")

    def _add(self, name: Name) -> Player:
        if not name.version:
            hinting = len(self.newcomers) < _MOST_HINTS
            close = players.close_name(self._session, name.text) if hinting else None
            hint = f" Did you mean {close}?" if close else ""
            self.newcomers.append(f"{name.text} is a new player.{hint}")
        version = name.version or 0
        player = Player(name=name.text, key=name.key, version=version, active=not version, added=players.now())
        self._session.add(player)
        self._session.flush()
        return player


@dataclass
class Change:
    player: Player
    rank: int
    before: Skill
    after: Skill


@dataclass
class Recorded:
    match: int
    changes: Sequence[Change]
    remarks: Sequence[str]


def record_words(session: Session, game: str, day: str, words: Sequence[str]) -> Recorded:
    return record(session, from_words(game, day, words, set(session.exec(select(Player.key)))))


def record(session: Session, result: Entered, game_played: matches.Row | None = None) -> Recorded:
    """Store and rate one match. `game_played` holds its further columns, if the league refereed it."""
    roster = Roster(session)
    row = roster.row_for(result) | (game_played or {})
    before = ratings.load(session, row["players"]).skills
    matches.add(session, [row])
    ratings.rerate_people(session, result.game, result.day, row["id"])
    after = ratings.load(session, row["players"]).skills
    seated = [roster.player(name) for name in result.names]
    changes = [
        Change(player, rank, before[result.game, player.id], after[result.game, player.id])
        for player, rank in zip(seated, result.ranks, strict=True)
    ]
    remarks = roster.newcomers
    if result.day > date.today().isoformat():
        remarks.append(f"{result.day} is in the future.")
    return Recorded(row["id"], sorted(changes, key=lambda change: change.rank), remarks)
