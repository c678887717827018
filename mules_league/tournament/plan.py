"""Deciding what a new tournament is: its entrants, its luck, and whether it is rated."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import json
from sqlmodel import Session, col, select

from mules_league import __version__
from mules_league.arena.seeds import new_seed
from mules_league.errors import LeagueError
from mules_league.games import GAMES
from mules_league.settings import Settings
from mules_league.store import players, tournaments
from mules_league.store.config import settings_of
from mules_league.store.tables import Entry, Player, Tournament
from mules_league.text import counted
from mules_league.tournament.schedule import Schedule

Note = Callable[[str], None]


def schedule_of(tournament: Tournament) -> Schedule:
    settings = tournament.settings
    return Schedule(
        tournament.fingerprint, tournament.entrants, settings.seats, settings.games, tournament.challenger_id
    )


@dataclass
class Wishes:
    settings: Mapping[str, object]
    """As typed; None for the league's own."""
    seed: str | None
    friends: Sequence[str] | None
    challenger: str | None
    resume: bool
    sandboxed: bool


def decide(session: Session, wishes: Wishes, note: Note) -> Tournament:
    """The tournament to play: a new one, or an unfinished one that was asked for by --resume or by its seed."""
    if wishes.resume:
        return _resumed(_latest_unfinished(session), wishes.sandboxed)
    settings, friends, sandboxed = settings_of(session).changed(wishes.settings), wishes.friends, wishes.sandboxed
    players.install_house_bots(session)
    field = players.active_bots(session) if friends is None else _named(session, friends)
    newcomer = players.find_bot(session, wishes.challenger) if wishes.challenger else None
    if newcomer and newcomer not in field:
        raise LeagueError(f"{newcomer.label} is retired, or not in --bots. Submit it again, or add it there.")
    entrants = _entrants(field, newcomer, settings, "(`league submit`)" if friends is None else "in --bots", note)
    seed = new_seed() if wishes.seed is None else wishes.seed
    labels = {game: [bot.label for bot in bots] for game, bots in entrants.items()}
    identity = json.encode([ascii(seed), labels, newcomer and newcomer.label, settings.identity()], order="sorted")
    fingerprint = hashlib.sha256(identity).hexdigest()
    twin = tournaments.twin_of(session, fingerprint)
    if friends is not None:
        note("This is a friendly: with --bots, games are stored but never rated.")
    elif twin and twin.games_done < twin.games:
        note(f"Tournament {twin.id} has this seed, these entrants and these settings, and is unfinished.")
        return _resumed(twin, sandboxed)
    elif twin:
        note(f"This repeats tournament {twin.id}, so it is a friendly: the same games are never rated twice.")
    tournament = Tournament(
        started=players.now(),
        league_version=__version__,
        seed=seed.encode(errors="backslashreplace").decode(),
        fingerprint=fingerprint,
        settings=settings,
        entrants={game: [bot.id for bot in bots] for game, bots in entrants.items()},
        challenger_id=newcomer.id if newcomer else None,
        sandboxed=sandboxed,
        rated=friends is None and twin is None,
        games=0,
    )
    tournament.games = schedule_of(tournament).games
    session.add(tournament)
    session.flush()
    for game, bots in entrants.items():
        session.add_all(Entry(tournament_id=tournament.id, game=game, player_id=bot.id) for bot in bots)
    return tournament


def _latest_unfinished(session: Session) -> Tournament:
    unfinished = select(Tournament).where(Tournament.games_done < Tournament.games, ~col(Tournament.voided))
    tournament = session.exec(unfinished.order_by(col(Tournament.id).desc())).first()
    if tournament is None:
        raise LeagueError(
            "No tournament is unfinished, so there is nothing to resume. Leave out --resume to start one."
        )
    return tournament


def _resumed(tournament: Tournament, sandboxed: bool) -> Tournament:
    if tournament.league_version != __version__:
        raise LeagueError(
            f"Tournament {tournament.id} began under version {tournament.league_version} of the league, whose "
            "schedule may differ. Finish it with that version, or start one with a new seed."
        )
    tournament.sandboxed &= sandboxed
    return tournament


def _named(session: Session, labels: Sequence[str]) -> list[Player]:
    bots = {bot.id: bot for bot in (players.find_bot(session, label) for label in labels)}
    return sorted(bots.values(), key=lambda bot: (bot.key, bot.version))


def _entrants(
    field: list[Player], newcomer: Player | None, settings: Settings, how: str, note: Note
) -> dict[str, list[Player]]:
    entrants, obstacles, seats = {}, [], settings.seats
    for game in settings.game_names:
        rules, bots = GAMES[game], [bot for bot in field if game in bot.games]
        if seats not in rules.table_sizes:
            obstacles.append((rules.wrong_size(seats), "Choose another --seats."))
        elif newcomer and newcomer not in bots:
            obstacles.append((f"{newcomer.label} does not enter {rules.title}", "Choose another --game."))
        elif len(bots) < seats:
            fewer = f", or play with --seats {len(bots)}" if len(bots) > 1 else ""
            shortage = f"{rules.title} has {counted(len(bots), 'entrant')} for {seats} seats"
            obstacles.append((shortage, f"Enter {seats - len(bots)} more {how}{fewer}."))
        else:
            entrants[game] = bots
    if not entrants:
        raise LeagueError("{}. {}".format(*obstacles[-1]))
    for obstacle, _ in obstacles:
        note(f"{obstacle}, so that game is left out.")
    return entrants
