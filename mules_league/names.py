"""The names of players and games, however they were typed."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from mules_league.errors import InputError
from mules_league.games import GAMES

MAX_NAME = 60
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))  # invisible, but part of some scripts' spelling


def tidy(name: str) -> str:
    """A player's name as it is shown."""
    name = " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"A name must have 1 to {MAX_NAME} characters, and {name[:70]!r} has {len(name)}.")
    if not name.translate(_JOINERS).isprintable():
        raise InputError(f"The name {name!r} has a control character in it. Use printable ones only.")
    if re.search(r"@\d+$", name):
        raise InputError(f"The name {name!r} would read as a bot's version. Leave out the @ and the number.")
    return name


def key_of(name: str) -> str:
    """What is left of a name without its case, spacing and Unicode form."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    folded = folded.encode(errors="replace").decode()  # a command line can hold bytes that are not text
    return "".join(folded.translate(_INVISIBLE | _JOINERS).replace("’", "'").split())


def closest(name: str, keys: Iterable[str]) -> str | None:
    """The key of a name that this one may be a slip for."""
    likeness = 0.65 if len(name) < 5 else 0.79  # one letter in three, or in five
    return next(iter(get_close_matches(key_of(name), keys, 1, likeness)), None)


def label_of(name: str, version: int | None) -> str:
    """`name@3` for a bot's version, and the plain name for a person."""
    return f"{name}@{version}" if version else name


def split_version(label: str) -> tuple[str, int | None]:
    """`name@3` as its name and version; a plain name has none."""
    found = re.fullmatch(r"(.+)@(\d{1,9})\s*", label)
    return (found[1], int(found[2])) if found else (label, None)


def names_in(text: str) -> list[str]:
    """Names with commas between them. One with a comma in it stands in double quotes."""
    return [name for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row if name]


def game_named(text: str) -> str:
    """The game's own name for `run-mule-run`, `Run, Mule, Run` and the like."""
    name = "-".join(re.findall(r"[^\W_]+", text.casefold()))
    if name not in GAMES:
        raise InputError(f"There is no game {text[:40]!r}. Choose {' or '.join(GAMES)}.")
    return name
