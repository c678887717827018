"""Writing pages among files that may be somebody else's.

Each file ends with a seal: a hash of its name and content. So a page that was edited or copied since
no longer counts as the league's, and no list of files can fall out of step.
"""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from mules_league.errors import ConflictError

_COMMENTS = {".css": "/* {} */\n", ".js": "/* {} */\n", ".txt": "[{}]\n"}
_LARGEST = 32 * 2**20


def write_files(folder: Path, files: Mapping[str, str], *, prune: bool) -> None:
    """With `prune`, also remove the league's own files that are no longer wanted."""
    foreign = [name for name in files if os.path.lexists(folder / name) and not _is_ours(folder / name)]
    if foreign:
        raise ConflictError(
            f"{folder / foreign[0]} is not as the league wrote it, so nothing was written. "
            "Move it away, or choose another place."
        )
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".league-") as unfinished:
        for name, text in files.items():
            Path(unfinished, name).write_bytes(text.encode() + _seal(name, text.encode()))
        for name in files:
            os.replace(Path(unfinished, name), folder / name)
    for name in set(pages_in(folder)).difference(files) if prune else ():
        (folder / name).unlink()


def pages_in(folder: Path) -> list[str]:
    """The site's own. A page from `replay --html` stands alone, and is not among them."""
    return [path.name for path in folder.glob("*.html") if _is_ours(path) and b'href="style.css"' in path.read_bytes()]


def _seal(name: str, content: bytes) -> bytes:
    digest = hashlib.sha256(os.fsencode(name) + b"\0" + content).hexdigest()[:24]
    return _COMMENTS.get(Path(name).suffix, "<!-- {} -->\n").format(f"mules-league {digest}").encode()


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST:
        return False
    whole = path.read_bytes()
    content = whole[: -len(_seal(path.name, b""))]
    return whole == content + _seal(path.name, content)
