"""Where the installed packages are, which is all that a bot may import and read."""

from __future__ import annotations

import json
import os
import re
import site
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import mules_league
from mules_league.games import GAMES

PACKAGE = Path(mules_league.__file__).parent
_SITE_NAMES = ("site-packages", "dist-packages")
_MARKS_OF_A_PROJECT = ("pyproject.toml", "setup.py", ".git", ".league")
_MODULE = re.compile(r"(?!.*__main__)\w+(\.\w+)*", re.ASCII)
_STANDARD = os.path.dirname(os.__file__)
_STANDARD_FOLDERS = (_STANDARD, os.path.realpath(f"{_STANDARD}/lib-dynload"))


class Installation(NamedTuple):
    sites: list[str]
    """The folders that packages are installed into."""
    places: dict[str, str]
    """By name, the folder or file of each module that lies elsewhere, as after `pip install -e`."""
    games: dict[str, str]

    @classmethod
    def find(cls) -> Installation:
        usual = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
        # Tools such as uv add further site folders to the path, and a package may add one of its subfolders.
        sites = [Path(entry) for entry in sys.path if entry in usual or set(Path(entry).parts) & set(_SITE_NAMES)]
        places = _editable(sites)
        for module in GAMES.installed.values():
            name = re.split(r"[.:\s]", module)[0]
            if name.isidentifier() and name not in places and not PathFinder.find_spec(name, list(map(str, sites))):
                places |= _place(name, find_spec(name))
        return cls(list(map(str, sites)), places | {"mules_league": str(PACKAGE)}, GAMES.installed)

    def is_library(self, module: str) -> bool:
        """Whether the name lies in an installed package, other than the league. Nothing is imported to find out."""
        package = module.partition(".")[0]
        if not _MODULE.fullmatch(module) or package == "mules_league" or package in sys.stdlib_module_names:
            return False
        if PathFinder.find_spec(package, _STANDARD_FOLDERS):  # the list of names leaves out some, such as `test`
            return False
        return package in self.places or PathFinder.find_spec(package, self.sites) is not None

    def readable(self) -> tuple[list[str], list[str]]:
        """The paths that a bot may read with all that is in them, and the folders that it may only list."""
        whole, listed = [*_STANDARD_FOLDERS, *self.sites], []
        places = [Path(place) for place in self.places.values()]
        while places:
            place = places.pop()
            if place.is_dir() and _holds_private_files(place):
                listed.append(str(place))
                places += [path for path in place.iterdir() if not _is_private(path.name) and not path.is_symlink()]
            else:
                whole.append(str(place))
        return whole, listed


def _is_private(name: str) -> bool:
    return name.startswith((".", "league.db"))


def _holds_private_files(folder: Path) -> bool:
    return any(_is_private(name) for _, folders, files in os.walk(folder) for name in folders + files)


def _editable(sites: list[Path]) -> dict[str, str]:
    """An editable install puts a whole checkout on the path. Only its packages are taken from there."""
    roots = [root for root in _added_by_pth_files(sites) if root not in sites]
    projects = dict(_editable_projects(sites))
    declared: dict[str, str] = {}
    for record in (*projects, *[record for root in roots for record in root.glob("*.egg-info")]):
        listed = record / "top_level.txt"
        for name in listed.read_text().split() if listed.exists() else [record.stem.partition("-")[0].lower()]:
            declared |= _place(name, PathFinder.find_spec(name, list(map(str, roots)))) or _redirected(name)
    for project in projects.values():
        for file in (*project.glob("*/__init__.py"), *project.glob("src/*/__init__.py")):
            declared |= _redirected(file.parent.name)
    found: list[Path] = []
    for root in roots:
        packages = [file.parent for file in root.glob("*/__init__.py")]
        if not any((root / mark).exists() for mark in _MARKS_OF_A_PROJECT):  # such as `src`
            found += [*packages, *root.glob("*.py")]
        elif not any(Path(place).is_relative_to(root) for place in declared.values()):
            found += [package for package in packages if package.name not in ("test", "tests")]
    return {path.stem: str(path) for path in found} | declared


def _added_by_pth_files(sites: list[Path]) -> Iterator[Path]:
    for folder in sites:
        for file in sorted(folder.glob("*.pth")):
            for line in file.read_text(errors="replace").splitlines():
                if line.strip() and (path := os.path.abspath(folder / line.rstrip())) in sys.path:
                    yield Path(path)


def _editable_projects(sites: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Each one's folder of metadata, and its checkout."""
    for file in (file for folder in sites for file in folder.glob("*.dist-info/direct_url.json")):
        origin = json.loads(file.read_bytes())
        if origin.get("dir_info", {}).get("editable"):
            yield file.parent, Path(unquote(urlsplit(origin["url"]).path))


def _redirected(name: str) -> dict[str, str]:
    """Some build tools add a finder of their own, and nothing to the path."""
    finders = [finder for finder in sys.meta_path if "editable" in finder.__module__]
    return _place(name, next(filter(None, (finder.find_spec(name, None) for finder in finders)), None))


def _place(name: str, spec: ModuleSpec | None) -> dict[str, str]:
    paths = [*(spec.submodule_search_locations or []), spec.origin] if spec else []
    return {name: paths[0]} if paths and paths[0] and os.path.exists(paths[0]) else {}
