"""Installed libraries, on the bot's side: finding those outside the site folders, and noting which it imports."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import FrameType

from mules_league.sandbox.wire import MAX_ANSWER


class PlacedModules:
    """A finder for `sys.meta_path`. The folders round these modules are not on the path, and cannot be read."""

    def __init__(self, places: dict[str, str]) -> None:
        self._places = places

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (place := self._places.get(name)) is None:
            return None
        if not os.path.isdir(place):
            return spec_from_file_location(name, place)
        if os.path.exists(f"{place}/__init__.py"):
            return spec_from_file_location(name, f"{place}/__init__.py")
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [place]
        return spec


class ImportLog:
    """A finder that finds nothing. It notes the libraries that a bot imports, not those that they import in turn."""

    def __init__(self, folder: str, mentions: Callable[[str], bool]) -> None:
        self._folder, self._mentions = folder, mentions
        self._names: list[str] = []
        self._ignored = {"mules_league", *({"numpy"} & sys.modules.keys())}

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        package = name.partition(".")[0]
        if package in sys.stdlib_module_names or package in self._ignored or self._within_a_library():
            return
        if not self._bot_set_a_variable():
            self._names.append(name)

    def libraries(self) -> list[str]:
        """Those that a fork server could import in the bot's place."""
        files = {name: getattr(sys.modules.get(name), "__file__", None) or "" for name in self._names}
        installed = [name for name, file in files.items() if file.startswith("/") and not file.startswith(self._folder)]
        while len(str(installed).encode()) > MAX_ANSWER * 3 // 4:
            installed.pop()
        return installed

    def _within_a_library(self) -> bool:
        frame: FrameType | None = sys._getframe()
        while frame:
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") in self._names:
                return True
            frame = frame.f_back
        return False

    def _bot_set_a_variable(self) -> bool:
        """It may be meant for the library, as KERAS_BACKEND is, and the server would not have it."""
        return any(self._mentions(key) for key, value in os.environ.items() if _AT_START.get(key) != value)


_AT_START = dict(os.environ)
