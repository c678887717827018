"""Telling that two bots are the same but for comments and layout, or that one is only a house bot."""

import ast
import hashlib
import re
import warnings
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from mules_league.bots import HOUSE, STARTER
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import ENTRY
from mules_league.store import players, sources
from mules_league.store.database import Session
from mules_league.store.tables import Player

K = TypeVar("K")
_MOST_PARSED = 200_000
"""Bytes of one bot. Parsing takes some hundred times as much memory, so any further code is compared as it is."""
_OURS = HOUSE | {"the starter": STARTER}
_LOGIC = (ast.If, ast.IfExp, ast.For, ast.While, ast.Match, ast.comprehension, ast.BoolOp, ast.Subscript)
_OTHERS_NAMED = 5


class Likeness(NamedTuple):
    digest: str
    borrowed: str
    """Says so if the bot is a house bot or the starter, copied or imported."""


class _Module(NamedTuple):
    form: bytes
    """What is left without comments, docstrings and layout."""
    has_logic: bool = True
    imports: str = ""


def likeness_of(source: Source) -> Likeness:
    modules = _modules(source)
    digest = _digest(source, modules)
    if digest in _digests_of_ours():
        return Likeness(digest, f"a copy of {_digests_of_ours()[digest]}")
    imports = " ".join(module.imports for module in modules)
    if "mules_league" in imports and not any(module.has_logic for module in modules):
        for name, path in _OURS.items():
            if re.search(rf"\b{path.stem}\b", imports):
                return Likeness(digest, f"only an import of {name}")
    return Likeness(digest, "")


def copies_among(session: Session, bots: Mapping[K, Player], labels: Mapping[K, str]) -> dict[K, str]:
    """For each bot that is a copy: of what, or of whom. It stays one when the original's author has moved on."""
    likenesses: dict[K, Likeness] = {}
    owners: defaultdict[str, dict[K, str]] = defaultdict(dict)
    for key, bot in bots.items():
        for other in players.versions_of(session, bot.name):
            if other.digest and other.id != bot.id:
                owners[likeness_of(sources.of(session, other)).digest][key] = (
                    f"version {other.version} of {labels[key]}"
                )
        likenesses[key] = likeness_of(sources.of(session, bot))
        owners[likenesses[key].digest][key] = labels[key]
    found = {}
    for key, (digest, borrowed) in likenesses.items():
        others = [told for other, told in owners[digest].items() if other != key]
        if borrowed:
            found[key] = borrowed
        elif others:
            more = f" and {len(others) - _OTHERS_NAMED} more" if len(others) > _OTHERS_NAMED else ""
            found[key] = f"the same as {', '.join(others[:_OTHERS_NAMED])}{more}"
    return found


@cache
def _digests_of_ours() -> dict[str, str]:
    sources = {name: Source({ENTRY: path.read_bytes()}) for name, path in _OURS.items()}
    return {_digest(source, _modules(source)): name for name, source in sources.items()}


def _digest(source: Source, modules: list[_Module]) -> str:
    """A file that the code names neither by its stem nor by its ending is no part of how the bot plays."""
    parts = [module.form for module in modules if module.form]
    code = b"".join(parts)
    for path, content in source.files.items():
        words = PurePosixPath(path).stem, PurePosixPath(path).suffix
        if not path.endswith(".py") and any(word.encode() in code for word in words if word):
            parts.append(content)
    return hashlib.sha256(b"".join(sorted(hashlib.sha256(part).digest() for part in parts))).hexdigest()


def _modules(source: Source) -> list[_Module]:
    modules, room = [], _MOST_PARSED
    for code in sorted((code for path, code in source.files.items() if path.endswith(".py")), key=len):
        room -= len(code)
        modules.append(_parsed(code) if room >= 0 else _Module(code))
    return modules


def _parsed(code: bytes) -> _Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _WithoutDocstrings().visit(ast.parse(code))
        nodes = list(ast.walk(tree))
        imports = " ".join(ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
        form = ast.dump(tree).encode(errors="replace") if tree.body else b""
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # It is not Python, or is too deep, or has a number too long to print.
        return _Module(code)
    return _Module(form, any(isinstance(node, _LOGIC) for node in nodes), imports)


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
