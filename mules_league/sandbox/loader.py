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


class BotModules:
    """A finder and loader for `sys.meta_path`. Make it before the process is confined."""

    def __init__(self, folder: str, filename: str) -> None:
        self._folder = folder
        self._filename = filename
        self._sources: dict[str, bytes] = {}
        self._code: dict[str, CodeType] = {}
        for parent, _, names in os.walk(folder):
            for name in names:
                if name.endswith(".py"):
                    with open(f"{parent}/{name}", "rb", buffering=0) as file:
                        self._sources[f"{parent}/{name}"[len(folder) + 1 :]] = file.readall()
        self._cache = open(f"{folder}.compiled", "a+b", buffering=0)  # noqa: SIM115

    def compile(self) -> None:
        """Only the bot's first process compiles. The cache is closed before the bot could write to it."""
        with self._cache as cache:
            cache.seek(0)
            with suppress(EOFError):
                self._code = marshal.loads(cache.readall())
                return
            for path in self._sources:
                with suppress(SyntaxError, ValueError, RecursionError, MemoryError):  # raised again if it is imported
                    self._code[path] = self._compile(path)
            with suppress(OSError):
                cache.write(marshal.dumps(self._code))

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
        return __import__(ENTRY.removesuffix(".py"))

    def show_lines_in_tracebacks(self) -> None:
        for path, source in self._sources.items():
            with suppress(SyntaxError, ValueError):
                shown = self._shown(path)
                linecache.cache[shown] = (len(source), None, decode_source(source).splitlines(True), shown)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self._sources:
                loader: Any = self  # not an importlib.abc.Loader: that module would slow every fork
                spec = ModuleSpec(name, loader, origin=f"{self._folder}/{file}", is_package=file != f"{stem}.py")
                spec.has_location = True
                return spec
        if name not in sys.stdlib_module_names and any(file.startswith(f"{stem}/") for file in self._sources):
            return ModuleSpec(name, None, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)[len(self._folder) + 1 :]
        exec(self._code.get(path) or self._compile(path), vars(module))

    def _compile(self, path: str) -> CodeType:
        return compile(self._sources[path], self._shown(path), "exec", dont_inherit=True)

    def _shown(self, path: str) -> str:
        return self._filename if path == ENTRY else path
