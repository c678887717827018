"""Folders and zip archives as one kind of tree. An archive is read in memory, so none of it can land on the disk."""

from __future__ import annotations

import io
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Protocol

from mules_league.errors import InputError

MAX_ENTRIES = 200_000
MAX_DEPTH = 40
_CLUTTER = {"__pycache__", "__MACOSX", "node_modules", "Thumbs.db", "desktop.ini"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT = _ENVIRONMENT_MARKS | {"bin", "include", "lib", "lib64", "share", "etc", "Include", "Lib", "Scripts"}
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


class Node(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def is_folder(self) -> bool: ...

    @property
    def size(self) -> int: ...

    def children(self) -> list[Node]:
        """In order, without hidden files, caches and virtual environments."""

    def read(self) -> bytes: ...

    def on_its_own(self) -> Node:
        """The same, as one person's: no link in it may lead out of it."""


def _without_clutter(names: Collection[str]) -> list[str]:
    """Of a folder's names. A virtual environment may have been made right where the bot is."""
    clutter = _CLUTTER if _ENVIRONMENT_MARKS.isdisjoint(names) else _CLUTTER | _ENVIRONMENT
    return sorted(name for name in names if not (name.startswith(".") or name in clutter or name.endswith(".pyc")))


def _is_an_environment(names: Collection[str]) -> bool:
    has_code = any(name.endswith((".py", ".ipynb")) or name == "src" for name in names)
    return not _ENVIRONMENT_MARKS.isdisjoint(names) and not has_code


@dataclass(frozen=True)
class OnDisk:
    path: Path
    root: Path

    @classmethod
    def at(cls, path: Path) -> OnDisk:
        return cls(path, path if path.is_dir() else path.parent)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    @property
    def size(self) -> int:
        return self._checked().stat().st_size

    def children(self) -> list[Node]:
        paths = [self.path / name for name in _without_clutter(os.listdir(self._checked()))]
        return [
            OnDisk(path, self.root)
            for path in paths
            if (path.is_dir() or path.is_file() or path.is_symlink())
            and not (
                any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS) and _is_an_environment(os.listdir(path))
            )
        ]

    def read(self) -> bytes:
        if not self._checked().is_file():
            raise InputError(f"{self.path} is a link to nothing that can be read. Use the real file in its place.")
        return self.path.read_bytes()

    def on_its_own(self) -> Node:
        if self.path.is_symlink():
            raise InputError(f"{self.path} is a link. Use the real file or folder in its place.")
        return OnDisk.at(self.path)

    def _checked(self) -> Path:
        if self.path != self.root and self.path.is_symlink():
            target, inside = Path(os.path.realpath(self.path)), self.root.resolve()
            # Hidden files count as outside: the league's own folder is one.
            if not target.is_relative_to(inside) or any(part[0] == "." for part in target.relative_to(inside).parts):
                raise InputError(f"{self.path} is a link out of the bot's folder. Use the real file in its place.")
            if self.path.parent.resolve().is_relative_to(target):
                raise InputError(f"{self.path} is a link to a folder that holds it. Remove the link.")
        return self.path


@dataclass
class Zipped:
    name: str
    archive: zipfile.ZipFile
    entry: zipfile.ZipInfo | None = None
    inside: dict[str, Zipped] = field(default_factory=dict)

    @classmethod
    def opened(cls, file: IO[bytes], name: str) -> Zipped:
        try:
            try:  # macOS writes UTF-8 names without saying so
                archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
            except UnicodeDecodeError:
                archive = zipfile.ZipFile(file)
        except _BROKEN_ZIP as error:
            raise InputError(f"{name} is not a whole zip archive ({error}). Make or download it again.") from None
        if len(archive.filelist) > MAX_ENTRIES:
            raise InputError(f"{name} holds more than {MAX_ENTRIES:,} files. Keep only what is needed.")
        root = cls(name, archive)
        for entry in archive.filelist:
            root._add(entry)
        return root

    def _add(self, entry: zipfile.ZipInfo) -> None:
        path = unicodedata.normalize("NFC", entry.filename).replace("\\", "/")  # some Windows programs write those
        node = self
        for part in [part for part in path.split("/") if part not in ("", ".")][: MAX_DEPTH + 1]:
            node = node.inside.setdefault(part, Zipped(part, self.archive))
        if not path.endswith("/") and node is not self:
            node.entry = entry

    @property
    def is_folder(self) -> bool:
        return self.entry is None

    @property
    def size(self) -> int:
        return self.entry.file_size if self.entry else 0

    def children(self) -> list[Node]:
        if ".." in self.inside:
            raise InputError(f"{self.name} has a path that leads out of it, by '..'. Make the archive again.")
        nodes = [self.inside[name] for name in _without_clutter(self.inside)]
        return [node for node in nodes if not _is_an_environment(node.inside)]

    def read(self) -> bytes:
        entry = self.entry
        assert entry is not None
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise InputError(f"{entry.filename} is a link. Put the real file in the archive.")
        # The library does not bound what the other methods unpack to.
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{entry.filename} has a password or an unusual compression. Make a plain zip archive.")
        try:
            with self.archive.open(entry) as file:
                return file.read(entry.file_size)  # never more than it declared, which is what the limits saw
        except _BROKEN_ZIP as error:
            raise InputError(f"{entry.filename} is damaged in its archive ({error}). Make that again.") from None

    def on_its_own(self) -> Node:
        return self


@dataclass
class InMemory:
    name: str
    content: bytes
    is_folder = False

    @property
    def size(self) -> int:
        return len(self.content)

    def children(self) -> list[Node]:
        return []

    def read(self) -> bytes:
        return self.content

    def on_its_own(self) -> Node:
        return self


def unzipped(node: Node) -> Node:
    return Zipped.opened(io.BytesIO(node.read()), node.name)


def walk(node: Node, prefix: str = "") -> Iterator[tuple[str, Node]]:
    """Each file and folder, with its path below `node`. That of a folder ends in a slash."""
    if prefix.count("/") >= MAX_DEPTH:
        raise InputError(f"{prefix[:60]}… lies more than {MAX_DEPTH} folders deep. Keep only what the bot needs.")
    for child in node.children():
        if child.is_folder:
            yield f"{prefix}{child.name}/", child
            yield from walk(child, f"{prefix}{child.name}/")
        else:
            yield prefix + child.name, child
