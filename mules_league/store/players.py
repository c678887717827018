"""Finding players, and adding and retiring bots."""

from datetime import datetime

from sqlmodel import Session, col, select

from mules_league.errors import NotFoundError
from mules_league.names import closest, key_of, split_version
from mules_league.sandbox.source import Source
from mules_league.store import sources
from mules_league.store.tables import Alias, Player


def now() -> str:
    return datetime.now().isoformat(" ", "seconds")


def everyone(session: Session) -> dict[int, Player]:
    return {player.id: player for player in session.exec(select(Player))}


def get(session: Session, number: int) -> Player:
    return session.get_one(Player, number)


def keys(session: Session) -> set[str]:
    return set(session.exec(select(Player.key)))


def active_bots(session: Session) -> list[Player]:
    playing = select(Player).where(Player.active, Player.version > 0, ~col(Player.disqualified))
    return list(session.exec(playing.order_by(Player.key)))


def disqualified(session: Session) -> set[int]:
    return set(session.exec(select(Player.id).where(Player.disqualified)))


def versions_of(session: Session, name: str) -> list[Player]:
    """Everything under this name, oldest first: one person, a bot's versions, or nothing."""
    return list(session.exec(select(Player).where(Player.key == key_of(name)).order_by(col(Player.version))))


def find_all(session: Session, label: str) -> list[Player]:
    """All the versions of `name`, or just `name@version`."""
    name, version = split_version(label)
    found = versions_of(session, name)
    if not found:
        close = close_name(session, name.removesuffix(".py"))
        remedy = f"Did you mean {close}?" if close else "`league leaderboard --all` lists the players."
        raise NotFoundError(f"Nobody in this league is called {name!r}. {remedy}")
    chosen = [player for player in found if version in (None, player.version)]
    if not chosen:
        raise NotFoundError(f"There is no {label}. The latest is {found[-1].label}.")
    return chosen


def find(session: Session, label: str) -> Player:
    """The person, or the bot's current version."""
    return max(find_all(session, label), key=lambda player: (player.active, player.version))


def find_bot(session: Session, label: str) -> Player:
    player = find(session, label)
    if not player.digest:
        raise NotFoundError(f"{player.label} is not a bot that was submitted to this league. Name one that was.")
    return player


def now_called(session: Session, former_name: str) -> Player | None:
    alias = session.get(Alias, key_of(former_name))
    return versions_of(session, alias.current_key)[-1] if alias else None


def close_name(session: Session, name: str) -> str | None:
    """A known name that this one may be a slip for."""
    if renamed := now_called(session, name):
        return renamed.name
    known = dict(session.exec(select(Player.key, Player.name)).all())
    return known.get(closest(name, known) or "")


def add(session: Session, player: Player) -> Player:
    session.add(player)
    session.flush()
    return player


def add_version(session: Session, name: str, source: Source, games: list[str], origin: str) -> Player:
    earlier = versions_of(session, name)
    bot = Player(
        name=earlier[-1].name if earlier else name,
        key=key_of(name),
        version=earlier[-1].version + 1 if earlier else 1,
        added=now(),
        digest=sources.add(session, source),
        filename=source.filename,
        origin=origin,
        games=games,
        disqualified=any(version.disqualified for version in earlier),
    )
    activate(session, add(session, bot))
    return bot


def activate(session: Session, bot: Player) -> None:
    """In the place of any other version."""
    for version in versions_of(session, bot.name):
        version.active = version.id == bot.id
