"""Importing a bot's own modules from memory, so that it works where no file can be opened."""

from __future__ import annotations

import ast
import importlib
import linecache
import marshal
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec, SourceFileLoader
from importlib.util import decode_source
from types import CodeType, ModuleType

from mules_league.sandbox.wire import ENTRY

_LENGTH = 8
_SUFFIXES = (*(suffix for suffix in EXTENSION_SUFFIXES if suffix != ".so"), ".py", ".so")
"""By precedence. A bare `engine.so` beside `engine.py` is a library that the module loads with ctypes."""


class _Loader(SourceFileLoader):
    """Its base class serves `importlib.resources` and `pkgutil.get_data`."""

    def __init__(self, name: str, path: str, run: Callable[[ModuleType], None]) -> None:
        super().__init__(name, path)
        self._run = run

    def exec_module(self, module: ModuleType) -> None:
        self._run(module)


class _BesideTheEntry(ModuleSpec):
    """A module that may use relative imports, though it was imported by its bare name."""

    entry: str

    @property
    def parent(self) -> str:
        return self.entry


class BotModules:
    """A finder for `sys.meta_path`."""

    def __init__(self, folder: str, filename: str) -> None:
        self._folder = folder
        self._filename = filename
        self._sources: dict[str, bytes] = {}
        self._code: dict[str, CodeType] = {}
        self._files: set[str] = set()
        self._subfolders: set[str] = set()
        self._names: dict[str, str] = {}
        """By file, the name that it is imported under: `cfg` and `bot.cfg` are one module."""
        self._entry = "bot"

    def read(self) -> None:
        for parent, _, names in os.walk(self._folder):
            self._subfolders.add(self._relative(parent))
            for name in names:
                self._files.add(path := self._relative(f"{parent}/{name}"))
                if name.endswith(".py"):
                    with open(f"{parent}/{name}", "rb", buffering=0) as file:
                        self._sources[path] = file.readall()
        if any(path.startswith("bot/") for path in self._sources):
            self._entry = "_bot"  # the bot's own package `bot` keeps its name

    def mentions(self, word: str) -> bool:
        return any(word.encode() in source for source in self._sources.values())

    def compile(self, descriptor: int) -> None:
        """Only the bot's first process compiles. The cache is closed before the bot could write to it."""
        with open(descriptor, "r+b", buffering=0) as cache:
            stored = cache.readall()
            # The length tells a whole cache from one that a full disk or a kill cut short.
            if int.from_bytes(stored[:_LENGTH]) == len(stored) > _LENGTH:
                self._code = marshal.loads(stored[_LENGTH:])
                return
            for path in self._sources:
                with suppress(SyntaxError, ValueError, RecursionError, MemoryError):  # raised again if it is imported
                    self._code[path] = self._compile(path)
            with suppress(OSError):
                code = marshal.dumps(self._code)
                cache.seek(0)
                cache.write((_LENGTH + len(code)).to_bytes(_LENGTH) + code)

    def import_named_libraries(self) -> None:
        """Import every installed module that the bot names. None of the bot's own can be found yet."""
        for name in self._named_imports():
            if not self.find_spec(name.partition(".")[0]):
                with suppress(Exception, SystemExit):
                    importlib.import_module(name)

    def _named_imports(self) -> Iterator[str]:
        for path in self._code:
            for node in ast.walk(ast.parse(self._sources[path])):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    yield node.module
                    yield from (f"{node.module}.{alias.name}" for alias in node.names)

    def import_bot(self) -> ModuleType:
        sys.meta_path.insert(0, self)
        return __import__(self._entry)

    def show_lines_in_tracebacks(self) -> None:
        for path, source in self._sources.items():
            with suppress(SyntaxError, ValueError):
                shown = self._shown(path)
                linecache.cache[shown] = (len(source), None, decode_source(source).splitlines(True), shown)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name == self._entry:
            return self._spec(name, ENTRY, is_package=True)  # so that `from .brain import choose` works
        if self._is_elsewhere(getattr(sys.modules.get(name.rpartition(".")[0]), "__file__", None)):
            return None  # a part of an installed package
        stem = name.removeprefix(f"{self._entry}.").replace(".", "/")
        for start in (f"{stem}/__init__", stem):
            for suffix in _SUFFIXES:
                if (file := start + suffix) in self._files and file != ENTRY:
                    return self._spec(name, file, is_package=start != stem)
        if stem in self._subfolders and not self._is_installed(name, path):
            spec = ModuleSpec(name, _Loader(name, f"{self._folder}/{stem}/__init__.py", lambda _: None))
            spec.submodule_search_locations = [f"{self._folder}/{stem}"]
            return spec
        return None

    def _is_elsewhere(self, file: str | None) -> bool:
        return file is not None and not file.startswith(self._folder)

    def _is_installed(self, name: str, path: Sequence[str] | None) -> bool:
        """As in Python, a folder without `__init__.py` gives way to any module of its name."""
        specs = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        return name in sys.stdlib_module_names or (spec is not None and self._is_elsewhere(spec.origin or ""))

    def _spec(self, name: str, file: str, is_package: bool) -> ModuleSpec:
        origin = f"{self._folder}/{file}"
        if self._names.get(file) not in sys.modules:
            self._names[file] = name
        loader: _Loader | ExtensionFileLoader
        if self._names[file] != name:
            loader = _Loader(name, origin, lambda _: sys.modules.update({name: sys.modules[self._names[file]]}))
        elif file in self._sources:
            loader = _Loader(name, origin, lambda new: exec(self._code.get(file) or self._compile(file), vars(new)))
        else:
            loader = ExtensionFileLoader(name, origin)
        if is_package:
            spec = ModuleSpec(name, loader, origin=origin)
            spec.submodule_search_locations = [os.path.dirname(origin)]
        elif "." in name:
            spec = ModuleSpec(name, loader, origin=origin)
        else:
            spec = _BesideTheEntry(name, loader, origin=origin)
            spec.entry = self._entry
        spec.has_location = True
        return spec

    def _relative(self, path: str) -> str:
        return path[len(self._folder) + 1 :]

    def _compile(self, path: str) -> CodeType:
        return compile(self._sources[path], self._shown(path), "exec", dont_inherit=True)

    def _shown(self, path: str) -> str:
        return self._filename if path == ENTRY else path
