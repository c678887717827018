"""Importing a bot's own modules from memory, so that it works where no file can be opened."""

from __future__ import annotations

import ast
import importlib
import linecache
import marshal
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from types import CodeType, ModuleType
from typing import Any

from mules_league.sandbox.wire import ENTRY

_LENGTH = 8


class BotModules:
    """A finder and loader for `sys.meta_path`."""

    def __init__(self, folder: str, filename: str) -> None:
        self._folder = folder
        self._filename = filename
        self._sources: dict[str, bytes] = {}
        self._code: dict[str, CodeType] = {}
        self._entry = "bot"

    def read(self) -> None:
        for parent, _, names in os.walk(self._folder):
            for name in names:
                if name.endswith(".py"):
                    with open(f"{parent}/{name}", "rb", buffering=0) as file:
                        self._sources[f"{parent}/{name}"[len(self._folder) + 1 :]] = file.readall()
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

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name == self._entry:
            return self._spec(name, ENTRY, is_package=True)  # so that `from .brain import choose` works
        stem = name.removeprefix(f"{self._entry}.").replace(".", "/")
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self._sources and file != ENTRY:
                return self._spec(name, file, is_package=file != f"{stem}.py")
        if name not in sys.stdlib_module_names and any(file.startswith(f"{stem}/") for file in self._sources):
            return ModuleSpec(name, None, is_package=True)
        return None

    def _spec(self, name: str, file: str, is_package: bool) -> ModuleSpec:
        loader: Any = self  # not an importlib.abc.Loader: that module would slow every fork
        spec = ModuleSpec(name, loader, origin=f"{self._folder}/{file}", is_package=is_package)
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)[len(self._folder) + 1 :]
        exec(self._code.get(path) or self._compile(path), vars(module))

    def _compile(self, path: str) -> CodeType:
        return compile(self._sources[path], self._shown(path), "exec", dont_inherit=True)

    def _shown(self, path: str) -> str:
        return self._filename if path == ENTRY else path
