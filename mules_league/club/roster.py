"""Turning the names in a result into the league's players, and adding those who are new."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import structs

from mules_league.bots import HOUSE
from mules_league.club.result import Entered, Name, read_name
from mules_league.errors import InputError, NotFoundError
from mules_league.names import closest, label_of
from mules_league.ratings.skill import Skill
from mules_league.store import matches, people, players
from mules_league.store.database import Session
from mules_league.text import counted

BotSkills = Callable[[str], Mapping[int, Skill]]
"""Gives the bots' ratings in a game."""
MOST_NAMED = 20
_MOST_COMPARISONS = 8000
"""Looking for close names takes quadratic time, so in a very large sheet only the first newcomers get a hint."""


class Member(NamedTuple):
    id: int
    name: str
    key: str
    version: int
    active: bool

    @property
    def label(self) -> str:
        return label_of(self.name, self.version)


class Roster:
    """Nobody is stored before `save`."""

    def __init__(self, session: Session, bot_skills: BotSkills = lambda _: {}) -> None:
        self._session, self._bot_skills = session, cache(bot_skills)
        self.by_id = {p.id: Member(p.id, p.name, p.key, p.version, p.active) for p in people.everyone(session)}
        self._by_key = {member.key: member for member in self.by_id.values()}
        self._former_names = people.former_names(session)
        self._first_new_id = max(self.by_id, default=0) + 1
        self._new: list[Member] = []
        self._bots: dict[Name, Member] = {}
        self._returned: list[str] = []
        self._tables: list[list[Member]] = []

    @property
    def keys(self) -> set[str]:
        return set(self._by_key)

    @property
    def newcomers(self) -> list[str]:
        return [member.name for member in self._new if not member.version]

    def hints(self) -> dict[str, Member]:
        """By a newcomer's name: a player before them whose name is close to it, and whom they have not played."""
        earlier = [key for key, member in self._by_key.items() if member.id < self._first_new_id]
        opponents: defaultdict[int, set[str]] = defaultdict(set)
        for table in self._tables:
            for member in table:
                opponents[member.id].update(other.key for other in table)
        hints, comparisons = {}, 0
        for member in self._new:
            close = self._former_names.get(member.key)
            if close is None and comparisons < _MOST_COMPARISONS:
                strangers = [key for key in earlier if key not in opponents[member.id]]
                close, comparisons = closest(member.name, strangers), comparisons + len(earlier)
            if close:
                hints[member.name] = self._by_key[close]
            earlier.append(member.key)
        return hints

    def remarks(self) -> list[str]:
        """On who is new, those with a hint first, and on who is back."""
        hints = {name: f" Did you mean {member.name}?" for name, member in self.hints().items()}
        named = sorted(self.newcomers, key=lambda name: name not in hints)[:MOST_NAMED]
        remarks = [f"{name} is a new player.{hints.get(name, '')}" for name in named]
        if more := len(self.newcomers) - len(named):
            remarks.append(f"… and {counted(more, 'more new player')}.")
        return remarks + self.returns()

    def returns(self) -> list[str]:
        return [f"{name} is back from retirement." for name in self._returned[:MOST_NAMED]]

    def use_current_names(self, results: Sequence[Entered]) -> list[str]:
        """A sheet may still use a name that was changed or merged in the league. Gives notes."""
        notes = {}
        for result in results:
            for seat, name in enumerate(result.names):
                if known := self._by_key.get(name.key):
                    if known.version and name.version is None:
                        notes[name.key] = f"{name.text} is taken to be the bot of that name."
                elif name.key in self._former_names:
                    current = self._by_key[self._former_names[name.key]].name
                    notes[name.key] = f"{name.text} is taken to be {current}, as renamed in the league."
                    result.names[seat] = structs.replace(read_name(current), version=name.version)
        return list(notes.values())

    def columns_for(self, result: Entered) -> matches.Columns:
        """The columns of the Match."""
        given = result.yardsticks or [None] * len(result.names)
        seated = [self.member(name, rated=bool(belief)) for name, belief in zip(result.names, given, strict=True)]
        if all(member.version for member in seated):
            raise InputError("All these players are bots, whose ratings move only in tournaments. Name a person.")
        if len(set(seated)) < len(seated):
            raise InputError("Two of these names mean the same player, but a player has one seat.")
        self._tables.append(seated)
        yardsticks = []
        for member, belief in zip(seated, given, strict=True):
            skill = self._bot_skills(result.game).get(member.id, Skill()) if member.version else None
            yardsticks.append(skill and (belief or (skill.mu, skill.sigma)))
        return {
            "game": result.game,
            "day": result.day,
            "players": [member.id for member in seated],
            "ranks": result.ranks,
            "scores": result.scores,
            "yardsticks": yardsticks,
        }

    def member(self, name: Name, rated: bool = False) -> Member:
        """A bot that the league does not have is added too, if it comes `rated`."""
        known = self._by_key.get(name.key)
        if name.version is None and not (known and known.version):
            return known or self._add_person(name)
        if name not in self._bots:
            self._bots[name] = self._bot(name, rated)
        return self._bots[name]

    def save(self, new_matches: Iterable[matches.Columns], *, may_be_corrections: bool) -> None:
        """Before these matches are stored. Whoever retired is back, unless the matches are older than their last.

        Where they `may_be_corrections`, it takes a later day.
        """
        people.add(self._session, [member._asdict() | {"added": players.now()} for member in self._new])
        latest: dict[int, str] = {}
        for match in new_matches:
            for member in map(self.by_id.__getitem__, match["players"]):
                if not member.active and not member.version:
                    latest[member.id] = max(match["day"], latest.get(member.id, ""))
        is_recent = operator.gt if may_be_corrections else operator.ge
        back = [person for person, day in latest.items() if is_recent(day, people.last_day(self._session, person))]
        people.bring_back(self._session, back)
        self._returned = [self.by_id[person].name for person in back]

    def _bot(self, name: Name, rated: bool) -> Member:
        namesakes = [member for member in self.by_id.values() if member.key == name.key]
        for member in self._new:
            if member.key == name.key and name.version in (None, member.version):
                return member
        if rated and name.version and all(member.version not in (0, name.version) for member in namesakes):
            return self._add(name)
        label = name.text if name.version is None else f"{name.text}@{name.version}"
        return self.by_id[players.find(self._session, label).id]

    def _add_person(self, name: Name) -> Member:
        if name.key.startswith("h") and (slip := closest(name.text, HOUSE)):
            raise NotFoundError(f"Nobody in this league is called {name.text!r}. Did you mean {slip}?")
        return self._add(name)

    def _add(self, name: Name) -> Member:
        member = Member(self._first_new_id + len(self._new), name.text, name.key, name.version or 0, not name.version)
        self._new.append(member)
        self.by_id[member.id] = self._by_key[member.key] = member
        return member
