"""The games that can be played here: the two mule games, and any that a package registers by an entry point."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from importlib import import_module

from mules_league.errors import InputError, NotFoundError
from mules_league.games.protocol import Rules
from mules_league.games.run_mule_run.rules import RunMuleRun
from mules_league.games.stubborn_mules.rules import StubbornMules

ENTRY_POINTS = "mules_league.games"
BUILT_IN: dict[str, type[Rules]] = {game.name: game for game in (StubbornMules, RunMuleRun)}


class UnknownGameError(NotFoundError, KeyError):
    pass


class _Registry(Mapping[str, type[Rules]]):
    """A package's game is imported only when it is asked for, so a broken one harms no other game."""

    def __init__(self) -> None:
        self._loaded = dict(BUILT_IN)

    @cached_property
    def installed(self) -> dict[str, str]:
        """`module:class` for each game of another package. A process that must stay lean can be told, by setting it."""
        from importlib.metadata import entry_points

        found = {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
        return {name: found[name] for name in sorted(found.keys() - BUILT_IN.keys())}

    def among(self, names: Collection[str]) -> list[str]:
        """Those of these games that are installed, in the order in which games are listed."""
        return [name for name in (*BUILT_IN, *sorted(set(names) - BUILT_IN.keys())) if name in names and name in self]

    def described(self, name: str) -> type[Rules]:
        """Enough to list a game's results, also once its package has been removed."""
        return self[name] if name in self else type(name, (Rules,), {"title": name, "one_winner": False})

    def __getitem__(self, name: str) -> type[Rules]:
        if name not in self._loaded:
            if name not in self.installed:
                raise UnknownGameError(f"The game {name!r} is not installed. Install the package that provides it.")
            self._loaded[name] = _load(name, self.installed[name])
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in BUILT_IN or name in self.installed

    def __iter__(self) -> Iterator[str]:
        return iter([*BUILT_IN, *self.installed])

    def __len__(self) -> int:
        return len(BUILT_IN) + len(self.installed)


def _load(name: str, place: str) -> type[Rules]:
    module, _, attribute = place.partition(":")
    try:
        rules = getattr(import_module(module.strip()), attribute.strip())
        if not (isinstance(rules, type) and issubclass(rules, Rules)):
            raise TypeError("it is not a subclass of Rules")
        if rules.name != name or not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
            raise ValueError("its entry point must be called by its `name`, in lower-case words joined by hyphens")
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"The game {name!r} in {place} cannot be loaded ({cause}). Mend or uninstall it.") from error
    return rules


GAMES = _Registry()
