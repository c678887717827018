"""Finding the bot among its author's files, without running any of them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath

from mules_league.entry import notebooks
from mules_league.entry.trees import Node, OnDisk, unzipped, walk
from mules_league.errors import InputError
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import ENTRY
from mules_league.text import printable

MAX_FILES = 500
MAX_PATH = 1000
MAX_BYTES = 20 * 2**20
MAX_SEARCHED = 10_000
"""Files and folders, among which the bot is looked for."""
MAX_ARCHIVES = 100 * 2**20
"""Bytes, of all the archives in one submission."""
MAX_NESTING = 4
_CODE = (".py", ".ipynb")
SUFFIXES = (*_CODE, ".zip")
_GENERIC_FOLDERS = ("src", "source", "code")
_DEFINES_A_BOT = re.compile(rb"^(?:\xef\xbb\xbf)?(?:def[ \t]+choose\b|class[ \t]+Bot\b|choose[ \t]*=)", re.M)
_IMPORT = re.compile(rb"^[ \t]*(?:from|import) (.*)", re.M)

Files = Mapping[str, Node]
"""By path, as `walk` gives them."""


def default_name(path: Path) -> str:
    path = Path(os.path.abspath(path))
    if not path.is_dir() and path.name != ENTRY:
        return path.stem
    folder = path if path.is_dir() else path.parent
    return folder.parent.name if folder.name in _GENERIC_FOLDERS else folder.name


def origin_of(path: Path, project: Path) -> str:
    """Where a submission came from; relative if within `project`, which can then be moved as a whole."""
    file = (path / ENTRY if (path / ENTRY).is_file() else path).resolve()
    return printable(str(file).removeprefix(f"{project.resolve()}/"))


def read_source(path: Path) -> Source:
    with readable():
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the path.")
        if not (path.is_dir() or (path.is_file() and path.suffix.lower() in SUFFIXES)):
            raise InputError(f"{path} is not a bot. Give a .py file, a notebook, or a folder or zip with one in it.")
        return source_in(listed(OnDisk.at(path), str(path)), str(path))[0]


@contextmanager
def readable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None


def listed(node: Node, whose: str) -> dict[str, Node]:
    return _limited(walk(node), whose) if node.is_folder else {node.name: node}


def source_in(files: Files, whose: str, leave_out: tuple[str, ...] = ()) -> tuple[Source, str]:
    """The bot, which is its entry file with all beside and below it; and the path of that file.

    `leave_out` has the endings of files that are no part of it.
    """
    files, entry = _find_entry(files, whose)
    folder = entry[: entry.rfind("/") + 1]
    own = {
        path.removeprefix(folder): node
        for path, node in files.items()
        if path.startswith(folder) and path not in (folder, entry) and not path.lower().endswith(leave_out)
    }
    if len(own) >= MAX_FILES:
        raise InputError(f"{whose} holds more than {MAX_FILES} files and folders. Keep only what the bot needs.")
    if f"{ENTRY}/" in own:
        raise InputError(f"{whose} has a folder called {ENTRY}, which is the name of a bot's main file. Rename it.")
    others = {path: node for path, node in own.items() if not node.is_folder}
    _check_size([files[entry], *others.values()], whose)
    contents = {_checked_name(path): node.read() for path, node in others.items()}
    name = _checked_name(entry.removeprefix(folder))
    filename = name if name.lower().endswith(".py") else f"{PurePosixPath(name).stem}.py"
    return Source(contents | {ENTRY: _code_in(entry, files[entry])}, filename), entry


def _find_entry(files: Files, whose: str) -> tuple[Files, str]:
    """With the files, among which archives are opened for as long as no bot is found outside them."""
    room = MAX_ARCHIVES
    unreadable: list[InputError] = []  # which matter only if no bot is found
    for _ in range(MAX_NESTING + 1):
        code = {path: node for path, node in files.items() if path.lower().endswith(_CODE)}
        archives = {path: node for path, node in files.items() if path.lower().endswith(".zip")}
        found = _candidates(code, whose, unreadable)
        if len(found) > 1:
            shown = ", ".join(found[:5]) + ", …" * (len(found) > 5)
            raise InputError(
                f"Several files in {whose} could be the bot: {shown}. Keep one, or put it at the top as {ENTRY}."
            )
        if found:
            return files, found[0]
        if not archives:
            if unreadable:
                raise unreadable[0]
            if len(code) == 1:  # its trial will say what it lacks
                return files, next(iter(code))
            has = ", ".join(islice((path for path in files if not path.endswith("/")), 5)) or "nothing"
            raise InputError(f"No .py file or notebook in {whose} defines choose(view) or a class Bot. It has {has}.")
        if (room := room - sum(node.size for node in archives.values())) < 0:
            raise InputError(
                f"The archives in {whose} come to more than {MAX_ARCHIVES // 2**20} MB. Keep only the bot."
            )
        files = _limited(_with_archives_opened(files, archives, unreadable), whose)
    raise InputError(f"{whose} has archives within archives, more than {MAX_NESTING} deep. Make a plain one.")


def _with_archives_opened(files: Files, archives: Files, unreadable: list[InputError]) -> Iterator[tuple[str, Node]]:
    for path, node in files.items():
        if path not in archives:
            yield path, node
            continue
        try:
            archive = unzipped(node)
        except InputError as error:
            unreadable.append(error)
        else:
            yield from walk(archive, f"{path}/" if len(files) > 1 else "")


def _candidates(code: Files, whose: str, unreadable: list[InputError]) -> list[str]:
    """The files that could be the bot. Of equal ones, only the highest counts."""
    if ENTRY in code:
        return [ENTRY]
    _check_size(code.values(), whose, MAX_ARCHIVES)
    homes = {path.removesuffix(ENTRY) for path in code if path.endswith(f"/{ENTRY}")}
    by_text: dict[bytes, str] = {}
    for path in sorted(code, key=lambda path: (path.count("/"), path)):
        is_named = path.endswith(f"/{ENTRY}")
        folders = [path[: at + 1] for at, letter in enumerate(path) if letter == "/"]
        if homes.isdisjoint(folders[:-1] if is_named else folders):  # a bot.py goes before all beside and below it
            try:
                text = _code_in(path, code[path])
            except InputError as error:
                unreadable.append(error)
                continue
            if is_named or _DEFINES_A_BOT.search(text):
                by_text.setdefault(text, path)
    by_text = {text: path for text, path in by_text.items() if not re.search(r"(^|/)tests?[_/]", path)} or by_text
    lines = b" ".join(line for text in by_text for line in _IMPORT.findall(text))
    imported = set(re.findall(rb"\w+", lines)) - {b"bot"}
    paths = list(by_text.values())
    paths = [path for path in paths if os.fsencode(PurePosixPath(path).stem) not in imported] or paths
    return [path for path in paths if not (path.endswith(".ipynb") and f"{path.removesuffix('.ipynb')}.py" in paths)]


def _code_in(path: str, node: Node) -> bytes:
    return notebooks.code_of(node.read(), path) if path.lower().endswith(".ipynb") else node.read()


def _limited(files: Iterable[tuple[str, Node]], whose: str) -> dict[str, Node]:
    found = dict(islice(files, MAX_SEARCHED + 1))
    if len(found) > MAX_SEARCHED:
        raise InputError(f"{whose} holds more than {MAX_SEARCHED:,} files and folders. Keep only what the bot needs.")
    return found


def _check_size(files: Iterable[Node], whose: str, most: int = MAX_BYTES) -> None:
    if sum(node.size for node in files) > most:
        raise InputError(f"{whose} is larger than {MAX_BYTES // 2**20} MB. Keep only what the bot needs.")


def _checked_name(name: str) -> str:
    if any("\ud800" <= letter <= "\udfff" for letter in name):
        raise InputError(f"The file name {name!a} is not valid UTF-8. Rename the file.")
    if len(name.encode()) > MAX_PATH or max(len(part.encode()) for part in name.split("/")) > 255:
        raise InputError(f"The path {name[:60]}… is too long for a file system. Shorten it.")
    return name
