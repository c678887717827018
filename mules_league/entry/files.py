"""Reading a bot from its author's file or folder, without running any of it."""

import os
from collections.abc import Iterator
from pathlib import Path

from mules_league.errors import InputError
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import ENTRY
from mules_league.text import printable

MAX_FILES = 500
MAX_PATH = 1000
MAX_BYTES = 20 * 2**20
_CLUTTER = {"__pycache__", "__MACOSX", "node_modules", "Thumbs.db", "desktop.ini"}


def default_name(path: Path) -> str:
    path = Path(os.path.abspath(path))
    if path.is_dir():
        return path.name
    return path.parent.name if path.name == ENTRY else path.stem


def origin_of(path: Path, project: Path) -> str:
    """Where a submission came from; relative if within `project`, which can then be moved as a whole."""
    file = (path / ENTRY if path.is_dir() else path).resolve()
    return printable(str(file).removeprefix(f"{project.resolve()}/"))


def read_source(path: Path) -> Source:
    try:
        if path.is_dir():
            return _read_folder(path)
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the path.")
        if path.suffix.lower() != ".py" or not path.is_file():
            raise InputError(f"{path} is not a bot. Give a .py file, or a folder with {ENTRY} in it.")
        _check_link(path, path.parent)
        _check_size(path, path.stat().st_size)
        return Source({ENTRY: path.read_bytes()}, _checked_name(path.name))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None


def _read_folder(folder: Path) -> Source:
    if not (folder / ENTRY).is_file():
        raise InputError(f"The folder {folder} has no {ENTRY}. Add one, or name the bot's own .py file.")
    paths, size = [], 0
    for count, path in enumerate(_walk(folder, folder), 1):
        if count > MAX_FILES:
            raise InputError(f"{folder} holds more than {MAX_FILES} files and folders. Keep only what the bot needs.")
        if path.is_file():
            paths.append(path)
            size += path.stat().st_size
            _check_size(folder, size)
    return Source({_checked_name(path.relative_to(folder).as_posix()): path.read_bytes() for path in paths})


def _walk(folder: Path, root: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        is_environment = (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()
        if path.name.startswith(".") or path.name in _CLUTTER or path.suffix == ".pyc" or is_environment:
            continue
        _check_link(path, root)
        yield path
        if path.is_dir():
            yield from _walk(path, root)


def _check_link(path: Path, root: Path) -> None:
    if not path.is_symlink():
        return
    target, inside = Path(os.path.realpath(path)), root.resolve()
    # Hidden files count as outside: the league's own folder is one.
    if not target.is_relative_to(inside) or any(part[0] == "." for part in target.relative_to(inside).parts):
        raise InputError(f"{path} is a link out of the bot's folder. Use the real file in its place.")
    if path.parent.resolve().is_relative_to(target):
        raise InputError(f"{path} is a link to a folder that holds it. Remove the link.")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 2**20} MB. Keep only what the bot needs.")


def _checked_name(name: str) -> str:
    if any("\ud800" <= letter <= "\udfff" for letter in name):
        raise InputError(f"The file name {name!a} is not valid UTF-8. Rename the file.")
    if len(name.encode()) > MAX_PATH:
        raise InputError(f"The path {name[:60]}… is longer than {MAX_PATH} bytes. Shorten it.")
    return name
