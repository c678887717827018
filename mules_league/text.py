"""Text from users and bots, made safe to show."""

import os
import re
import sys

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def printable(text: str) -> str:
    """With every control character but the newline spelt out, so that a terminal cannot act on it."""
    if text.isprintable():
        return text
    letters = text.replace("\r\n", "\n").expandtabs()
    return "".join(c if c.isprintable() or c in "\n\u200c\u200d" else ascii(c)[1:-1] for c in letters)


def without_local_paths(text: str) -> str:
    """For an entrant, whose traceback can pass through the libraries and the scratch folders of this machine."""
    import tempfile

    folders = {sys.prefix, sys.base_prefix, os.path.dirname(os.path.dirname(__file__)), tempfile.gettempdir()}
    folders |= {os.path.expanduser("~"), *sys.path}
    known = {path for folder in folders if os.path.isabs(folder) for path in (folder, os.path.realpath(folder))} - {"/"}
    pattern = "|".join(re.escape(folder) for folder in sorted(known, key=len, reverse=True))
    return re.sub(rf"(?:{pattern})(?![\w.-])(?:/mules-league-scratch-[^/\s]+)?", "…", text)


def to_cell(text: str) -> str:
    """With an apostrophe before anything that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
