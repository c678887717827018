"""Text from users and bots, made safe to show."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def printable(text: str) -> str:
    """With every control character but the newline spelt out, so that a terminal cannot act on it."""
    if text.isprintable():
        return text
    letters = text.replace("\r\n", "\n").expandtabs()
    return "".join(c if c.isprintable() or c in "\n\u200c\u200d" else ascii(c)[1:-1] for c in letters)


def to_cell(text: str) -> str:
    """With an apostrophe before anything that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
