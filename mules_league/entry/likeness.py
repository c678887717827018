"""Telling that two bots are the same but for comments and layout, or that one is only a house bot."""

import ast
import hashlib
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple, TypeVar

from mules_league.bots import HOUSE, STARTER
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import ENTRY

K = TypeVar("K")
_LARGEST_PARSED = 300_000
"""Bytes. Parsing takes some hundred times as much memory, so a larger file is compared as it is."""
_ABOUT_THE_BOT = re.compile(r"(?i)(^|/)(readme|licen[sc]e|requirements)[^/]*$|\.(md|pdf|docx?)$")
_LOGIC = (ast.If, ast.IfExp, ast.For, ast.While, ast.Match, ast.comprehension, ast.BoolOp, ast.Subscript)


class Likeness(NamedTuple):
    digest: str
    borrowed: str
    """Says so if the bot is a house bot or the starter, copied or imported."""


def likeness_of(source: Source) -> Likeness:
    trees = {path: _parsed(code) for path, code in source.files.items() if path.endswith(".py")}
    digest = _digest(source, trees)
    if digest in _ours():
        return Likeness(digest, f"a copy of {_ours()[digest]}")
    nodes = [node for tree in trees.values() if tree for node in ast.walk(tree)]
    if all(trees.values()) and not any(isinstance(node, _LOGIC) for node in nodes):
        imports = " ".join(ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
        for name, path in _paths().items():
            if "mules_league" in imports and re.search(rf"\b{path}\b", imports):
                return Likeness(digest, f"only an import of {name}")
    return Likeness(digest, "")


def remarks(likenesses: Mapping[K, Likeness], labels: Mapping[K, str]) -> dict[K, str]:
    """For each bot that is a copy: of what, or of whom."""
    alike = defaultdict(list)
    for key, likeness in likenesses.items():
        alike[likeness.digest].append(key)
    found = {}
    for key, (digest, borrowed) in likenesses.items():
        others = [labels[other] for other in alike[digest][:6] if other != key][:5]
        more = len(alike[digest]) - 1 - len(others)
        if borrowed or others:
            found[key] = borrowed or f"the same as {', '.join(others)}" + f" and {more} more" * bool(more)
    return found


def _paths() -> dict[str, str]:
    return {name: path.stem for name, path in (HOUSE | {"the starter": STARTER}).items()}


@cache
def _ours() -> dict[str, str]:
    codes = {name: path.read_bytes() for name, path in (HOUSE | {"the starter": STARTER}).items()}
    return {_digest(Source({ENTRY: code}), {ENTRY: _parsed(code)}): name for name, code in codes.items()}


def _digest(source: Source, trees: Mapping[str, ast.Module | None]) -> str:
    return hashlib.sha256(b"".join(sorted(_parts(source, trees)))).hexdigest()


def _parts(source: Source, trees: Mapping[str, ast.Module | None]) -> Iterator[bytes]:
    for path, content in source.files.items():
        tree = trees.get(path)
        if not _ABOUT_THE_BOT.search(path) and (tree is None or tree.body):
            yield hashlib.sha256(ast.dump(tree).encode(errors="replace") if tree else content).digest()


def _parsed(code: bytes) -> ast.Module | None:
    """Without its docstrings. None if it is too large or too deep, or is not Python."""
    if len(code) > _LARGEST_PARSED:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _WithoutDocstrings().visit(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    assert isinstance(tree, ast.Module)
    return tree


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        self.generic_visit(node)  # so that what is too deep to dump fails here
        return None if isinstance(node.value, ast.Constant) else node
