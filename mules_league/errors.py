"""The errors that users are meant to see."""

import re

_COMMAND = re.compile(r"`league ([a-z-]+)((?: [^`]+)?)`")
_OPTION = re.compile(r"--([a-z-]+)(?: ([^-`][^ `]*))?")
_PYTHON_NAMES = {"import": "import_sheet"}


class LeagueError(Exception):
    """A refusal or failure, told in a sentence or two: the cause and the remedy.

    The `message` names commands and options as they are typed, in backticks. `str()` spells them for Python.
    """

    @property
    def message(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return for_python(self.message)


def for_python(text: str) -> str:
    """With the commands and options in backticks spelt as methods and keywords."""
    text = _COMMAND.sub(lambda found: f"`{_identifier(found[1])}({_arguments(found[2])})`", text)
    text = re.sub(r"`--([a-z-]+)`", lambda found: f"`{_identifier(found[1])}`", text)
    return re.sub(r"`(--[^`]+)`", lambda found: f"`{_arguments(found[1])}`", text)


class InputError(LeagueError, ValueError):
    """A value or a file cannot be used as it is."""


class UsageError(InputError):
    """The options of a call do not go together, or one is out of range."""


class NotFoundError(LeagueError, LookupError):
    """The league has no such player, match, tournament or game."""


class ConflictError(LeagueError):
    """What was asked does not fit what the league holds or is doing."""


class StoreError(LeagueError):
    """The league's file cannot be read or written."""


class SandboxError(LeagueError):
    """The machinery that runs bots failed. No bot is charged with it."""


def _identifier(word: str) -> str:
    return _PYTHON_NAMES.get(word, word.replace("-", "_"))


def _keyword(option: str) -> str:
    return "import_" if option == "import" else _identifier(option)


def _arguments(typed: str) -> str:
    """`ann --seats 3 --resume` as `'ann', seats=3, resume=True`."""
    positional = [_value(word) for word in _OPTION.sub("", typed).split()]
    keywords = [f"{_keyword(name)}={_value(value or 'True')}" for name, value in _OPTION.findall(typed)]
    return ", ".join(positional + keywords)


def _value(word: str) -> str:
    is_placeholder = word.isupper()
    return word if word == "True" or is_placeholder or re.fullmatch(r"[\d.]+", word) else repr(word)
