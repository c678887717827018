"""A result that somebody entered, checked against its game."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.games.protocol import ranks_of
from mules_league.games.record import finishing_order
from mules_league.names import key_of, split_version, tidy
from mules_league.ratings.skill import Belief


class Name(Struct, frozen=True):
    text: str
    key: str
    version: int | None


class Entered(Struct):
    game: str
    day: str
    names: list[Name]
    ranks: list[int]
    scores: list[int] | None
    yardsticks: list[Belief | None] | None = None
    """The bots' ratings at the time, if a sheet gives them."""
    label: str | None = None
    line: int = 0

    def __str__(self) -> str:
        return told(self.day, [name.text for name in self.names], self.ranks, self.scores)


def told(day: str, names: Sequence[str], ranks: Sequence[int], scores: Sequence[int] | None) -> str:
    return f"{day}: {finishing_order(names, ranks, scores)}"


@lru_cache(maxsize=10_000)
def read_name(text: str) -> Name:
    name, version = split_version(text)
    return Name(tidy(name), key_of(name), version)


@lru_cache(maxsize=1000)
def whole_number(text: str) -> int | None:
    """Also as a spreadsheet or a person writes one: `3,0`, `3.00`, `3.`, `3rd`, `=3` for a shared place."""
    # Three zeros could be a thousand.
    found = re.fullmatch(r"[=+]?(-?\d{1,9})(?:[.,](?!000$)0*|st|nd|rd|th|=)?", text.strip().lower())
    return int(found[1]) if found else None


def is_ordinal(text: str) -> bool:
    """`2nd` is a place wherever it stands, and never a score."""
    return text.lower().endswith(("st", "nd", "rd", "th")) and whole_number(text) is not None


def check_players(game: str, names: Sequence[Name]) -> None:
    if len(names) not in GAMES[game].table_sizes:
        raise InputError(f"{GAMES[game].wrong_size(len(names))}.")
    seats = [(name.key, name.version) for name in names]
    if len(set(seats)) < len(seats):
        twice = next(name for name, seat in zip(names, seats, strict=True) if seats.count(seat) > 1)
        raise InputError(f"{twice.text} is in this match twice, but a player has one seat.")


def checked(
    game: str, day: str, names: list[Name], ranks: list[int] | None, scores: list[int] | None, *, refereed: bool = False
) -> Entered:
    """A result from ranks, scores or both. Raises InputError if it cannot be a result of this game.

    The ranks of a `refereed` game stand as they are: a bot's forfeit can give ranks that the rules cannot.
    """
    rules = GAMES[game]
    one_winner = rules.one_winner and not refereed
    check_players(game, names)
    possible = rules.possible_scores
    for name, score in zip(names, scores or (), strict=False):
        if score not in possible:
            raise InputError(
                f"{name.text} has {score}, but a score in {rules.title} is {possible[0]} to {possible[-1]}."
            )
    if ranks and (min(ranks) != 1 or max(ranks) > len(names)):
        raise InputError(f"The ranks are {', '.join(map(str, ranks))}, but must run from 1 to at most {len(names)}.")
    standing = [-min(rank, 2) if one_winner else -rank for rank in ranks] if ranks else scores
    result = ranks_of(standing or ())
    if ranks and scores and result != ranks_of(scores):
        raise InputError("The ranks and the scores disagree. Correct them, or give only one of the two.")
    if one_winner and result.count(1) != 1:
        raise InputError(f"{rules.title} has exactly one winner, but {result.count(1)} players come first.")
    return Entered(game, day, names, result, scores)


def from_words(game: str, day: str, words: Sequence[str], known: set[str]) -> Entered:
    """`ann bob=cy di` is a finishing order and `ann:4 bob:2` are scores. A `known` name is never split."""
    for word in words:
        if key_of(word) not in known and re.search(r":\s*\d+(st|nd|rd|th)$", word, re.IGNORECASE):
            raise InputError(f"{word!r} gives a place. List just the names, in finishing order, like: ann bob=cy di")
    scored = [None if key_of(word) in known else re.fullmatch(r"(.+):\s*([-+]?[\d.,]*)", word) for word in words]
    if any(scored):
        scores = [whole_number(found[2]) if found else None for found in scored]
        if None in scores:
            word = words[scores.index(None)]
            raise InputError(f"{word!r} has no whole score. Give every player one, like ann:4, or give none.")
        names = [read_name(found[1]) for found in scored if found]
        return checked(game, day, names, None, [score or 0 for score in scores])
    names, ranks = [], []
    for word in re.sub(r"\0=\0", "=", "\0".join(words)).split("\0"):  # `bob = cy` is a tie too
        tied = [word] if key_of(word) in known or not all(word.split("=")) else word.split("=")
        ranks += [len(names) + 1] * len(tied)
        names += map(read_name, tied)
    return checked(game, day, names, ranks, None)
