"""The error that users are meant to see."""


class LeagueError(Exception):
    """A refusal or failure, told in a sentence or two: the cause and the remedy."""
