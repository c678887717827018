"""From a course system's export to each student's hand-in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml
from dateutil import parser

from mules_league.entry.files import MAX_BYTES, SUFFIXES, Files, listed, readable, source_in
from mules_league.entry.trees import Node, OnDisk, Zipped
from mules_league.errors import InputError
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import ENTRY

MAX_STUDENTS = 5000
_GRADESCOPE = "submission_metadata.yml"
_MAX_METADATA = 64 * 2**20
# The name in lower case and without blanks, LATE, the user's id, then the upload's id and its name.
_CANVAS = re.compile(
    r"(?:(?!LATE_)(?P<name>.+?)_|(?=(?:LATE_)?anon_))(?P<late>(?:LATE|late)_)?(?P<id>anon_[^\W_]+|\d+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
# The name and the id in this assignment, then the kind of hand-in, and the file's name unless this is a folder.
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_REPEAT = re.compile(r"(?:-\d{1,3})+(?=\.\w+$)")
_REPORTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".md", ".html", ".ipynb")
_PAPERWORK = (*_REPORTS, ".png", ".jpg", ".jpeg", ".mp4", ".mov")


@dataclass
class HandIn:
    system: str
    id: str
    name: str
    """Empty if the export does not say."""
    late: bool | None = None
    """None if it does not say."""
    email: str = ""
    parts: list[tuple[str, Node]] = field(default_factory=list)
    """Files with their own names, and folders."""

    def source(self) -> tuple[Source, str]:
        """The bot, and the path of its entry file."""
        with readable():
            files: dict[str, Node] = {}
            for name, node in self.parts:
                own = node.on_its_own()
                files |= listed(own, "the hand-in") if own.is_folder else {name: own}
            return source_in(_as_uploaded(files) if self.system == "Canvas" else files, "the hand-in", _PAPERWORK)


@dataclass
class Export:
    system: str
    hand_ins: list[HandIn]
    passed_over: list[str]
    """Files that belong to no student."""


@contextmanager
def opened(path: Path, due: datetime | None) -> Iterator[Export]:
    if path.is_dir():
        yield _read(OnDisk.at(path), str(path), due)
    elif path.is_file() and path.suffix.lower() == ".zip":
        with path.open("rb") as file:
            yield _read(Zipped.opened(file, str(path)), str(path), due)
    else:
        raise InputError(f"{path} is not a zip or a folder. Give the download from your course system.")


def _read(root: Node, name: str, due: datetime | None) -> Export:
    nodes = root.children()
    while len(nodes) == 1 and _is_wrapping(nodes[0]):
        nodes = nodes[0].children()
    by_name = {unicodedata.normalize("NFC", node.name): node for node in nodes}
    if ENTRY in by_name:
        raise InputError(f"{name} has a {ENTRY} at its top, so it is one bot and not a class. Use `league submit`.")
    if len(nodes) == 1 and nodes[0].name.lower().endswith(".zip") and not _is_named_for_a_student(nodes[0].name):
        raise InputError(f"{name} holds only {nodes[0].name}. Give that zip itself.")
    if _GRADESCOPE in by_name:
        export = _from_gradescope(by_name, due)
    elif any(map(_MOODLE.fullmatch, by_name)):
        export = _by_pattern("Moodle", _MOODLE, by_name)
    elif sum(_is_from_canvas(name, node) for name, node in by_name.items()) > len(by_name) / 2:
        export = _by_pattern("Canvas", _CANVAS, by_name)
    else:
        export = _from_folders(by_name)
    if not 0 < len(export.hand_ins) <= MAX_STUDENTS:
        raise InputError(
            f"{name} has {len(export.hand_ins):,} hand-ins, but must have 1 to {MAX_STUDENTS:,}. Give an export from "
            "Canvas, Moodle or Gradescope, or a folder with a subfolder for each student."
        )
    if due and export.system != "Gradescope":
        raise InputError(
            f"Only Gradescope says when each hand-in came, and {name} is not from there. Leave out `--due`."
        )
    return export


def _is_named_for_a_student(name: str) -> bool:
    return bool(_CANVAS.fullmatch(name) or _MOODLE.fullmatch(name))


def _is_from_canvas(name: str, node: Node) -> bool:
    return not node.is_folder and bool(_CANVAS.fullmatch(name))


def _is_wrapping(node: Node) -> bool:
    """Whether a lone folder holds the class, and not one student's work."""
    if not node.is_folder or _MOODLE.fullmatch(node.name):
        return False
    names = [child.name for child in node.children()]
    loose_code = [name for name in names if name.endswith(".py") and not _is_named_for_a_student(name)]
    return ENTRY not in names and "src" not in names and len(loose_code) != 1


def _by_pattern(system: str, pattern: re.Pattern[str], nodes: dict[str, Node]) -> Export:
    hand_ins: dict[str, HandIn] = {}
    matches = {name: found.groupdict() for name in nodes if (found := pattern.fullmatch(name))}
    for name, parts in sorted(matches.items(), key=lambda item: int(item[1].get("upload") or 0)):
        late = bool(parts["late"]) if "late" in parts else None
        hand_in = hand_ins.setdefault(parts["id"], HandIn(system, parts["id"], parts["name"] or "", late))
        hand_in.parts.append((parts["file"] or parts.get("page") or name, nodes[name]))
    return Export(system, list(hand_ins.values()), [name for name in nodes if name not in matches])


def _as_uploaded(files: Files) -> Files:
    """Canvas makes `helper.py` `helper-1.py` if the student has uploaded one before. The latest upload comes last."""
    code = [node for name, node in files.items() if name.endswith(".py") and node.size <= MAX_BYTES][:20]
    texts = [node.read() for node in code] if any(map(_REPEAT.search, files)) else []
    plain = Counter(_REPEAT.sub("", name) for name in files)

    def own_name(name: str) -> str:
        stripped = _REPEAT.sub("", name)
        is_meant = plain[stripped] > 1 or any(name.encode(errors="replace") in text for text in texts)
        return name if is_meant and not name.lower().endswith(SUFFIXES) else stripped

    return {own_name(name): node for name, node in files.items()}


def _from_gradescope(nodes: dict[str, Node], due: datetime | None) -> Export:
    """Each member of a group is a student with the group's files."""
    hand_ins = []
    try:
        if nodes[_GRADESCOPE].size > _MAX_METADATA:
            raise ValueError(f"it is larger than {_MAX_METADATA // 2**20} MB")
        # This loader takes every value for text, so an id keeps its zeros, and it passes over Ruby's tags.
        metadata: dict[str, Any] = yaml.load(nodes[_GRADESCOPE].read(), yaml.CBaseLoader)
        for folder, about in metadata.items():
            late = parser.parse(about[":created_at"]).astimezone() > due if due else None
            for who in about.get(":submitters") or ():
                number, email = who.get(":sid") or who[":email"], who.get(":email", "")
                parts = [(folder, nodes[folder])] if folder in nodes else []
                hand_ins.append(HandIn("Gradescope", number.strip(), who[":name"].strip(), late, email.strip(), parts))
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, OverflowError) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise InputError(f"{_GRADESCOPE} cannot be read ({cause}). Export the submissions again.") from None
    holders = Counter(hand_in.id for hand_in in hand_ins)
    for hand_in in hand_ins:  # students type their own ids, and several may type the same
        if holders[hand_in.id] > 1:
            hand_in.id = hand_in.email or f"{hand_in.id} {hand_in.name}"
    used = {_GRADESCOPE, *[name for hand_in in hand_ins for name, _ in hand_in.parts]}
    by_id = {hand_in.id: hand_in for hand_in in hand_ins}
    return Export("Gradescope", list(by_id.values()), [name for name in nodes if name not in used])


def _from_folders(nodes: dict[str, Node]) -> Export:
    """A folder, a zip or a file for each student, whose name is the student's id."""
    hand_ins: dict[str, HandIn] = {}
    own = {name: node for name, node in nodes.items() if node.is_folder or name.lower().endswith(SUFFIXES)}
    for name, node in own.items():
        student = name if node.is_folder else name.rpartition(".")[0]
        hand_ins.setdefault(student, HandIn("folders", student, "")).parts.append((name, node))
    return Export("folders", list(hand_ins.values()), [name for name in nodes if name not in own])
