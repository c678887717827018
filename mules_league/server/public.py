"""What anybody may see, as the bytes of an answer: no seed, and nothing of a bot's source or output."""

from typing import Any

from msgspec import json, to_builtins

from mules_league.league import League

Options = tuple[tuple[str, Any], ...]
_PRIVATE = {"seed", "source_hash", "detail", "output"}


def page(league: League, name: str, title: str) -> bytes:
    return league.page(name, title=title).encode()


def leaderboard(league: League, options: Options) -> bytes:
    return json.encode(league.leaderboard(**dict(options)))


def tournaments(league: League) -> bytes:
    return json.encode(list(map(_public, to_builtins(league.tournaments()))))


def standings(league: League, tournament: int | None) -> bytes:
    return json.encode(list(map(_public, to_builtins(list(league.standings(tournament))))))


def matches(league: League, options: Options) -> bytes:
    rows = to_builtins(league.matches(**dict(options)))
    return json.encode([row | {"forfeits": list(map(_public, row["forfeits"]))} for row in rows])


def player(league: League, name: str) -> bytes:
    profile = to_builtins(league.show(name))
    return json.encode(_public(profile) | {key: list(map(_public, profile[key])) for key in ("versions", "forfeits")})


def _public(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if key not in _PRIVATE}
