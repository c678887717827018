"""Tournaments, with their entries."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, delete, func, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm.attributes import flag_modified
from sqlmodel import Session, col, select

from mules_league.errors import NotFoundError
from mules_league.ratings.tally import Tally
from mules_league.store.database import numbered
from mules_league.store.tables import Entry, Incident, Kind, Match, Tournament

INCIDENTS_KEPT = 5
_COUNTS = col(Tournament.rated) & ~col(Tournament.voided)


def get(session: Session, number: int | None = None, *, rated: bool = False) -> Tournament:
    """The tournament with this number, or else the latest. That is no void one and no comparison, if there is another.

    With `rated`, friendlies are passed over likewise.
    """
    if number is not None:
        return numbered(session, Tournament, number, "tournaments")
    passed_over = col(Tournament.voided) | (col(Tournament.kind) == Kind.COMPARISON)
    query = select(Tournament).order_by(~_COUNTS) if rated else select(Tournament)
    found = session.exec(query.order_by(passed_over, col(Tournament.id).desc())).first()
    if found is None:
        raise NotFoundError("This league has had no tournament yet. Start one with `league run-tournament`.")
    return found


def every(session: Session) -> list[Tournament]:
    """The oldest first."""
    return list(session.exec(select(Tournament).order_by(col(Tournament.id))))


def latest(session: Session, most: int, since: str | None, until: str | None) -> list[Tournament]:
    """Of those that began between these days and are not void, the newest first."""
    query = select(Tournament).where(~col(Tournament.voided), _began_between(since, until))
    return list(session.exec(query.order_by(col(Tournament.id).desc()).limit(most)))


def _began_between(since: str | None, until: str | None) -> ColumnElement[bool]:
    return func.date(Tournament.started).between(since or "0", until or "9")


def counting(session: Session, also: int | None = None) -> list[Tournament]:
    """Those that are rated and not void, and `also` one that may be. The oldest first, as read-only rows."""
    wanted = _COUNTS | (col(Tournament.id) == also)
    session.flush()
    return list(session.connection().execute(select(Tournament).where(wanted).order_by(col(Tournament.id))))  # type: ignore[arg-type]


def flags_of_each(session: Session) -> dict[int, tuple[bool, bool]]:
    """Whether it is rated, and whether it is void."""
    rows = session.exec(select(Tournament.id, Tournament.rated, Tournament.voided))
    return {number: (rated, voided) for number, rated, voided in rows}


def latest_unfinished(session: Session) -> Tournament | None:
    unfinished = select(Tournament).where(Tournament.games_done < Tournament.games, ~col(Tournament.voided))
    return session.exec(unfinished.order_by(col(Tournament.id).desc())).first()


def twin_of(session: Session, fingerprint: str) -> Tournament | None:
    """The rated tournament that has these very games, if there is one."""
    return session.exec(select(Tournament).where(Tournament.fingerprint == fingerprint, _COUNTS)).first()


def games_awaiting_a_fit(session: Session) -> set[str]:
    lagging = select(Tournament.entrants).where(Tournament.rated, Tournament.blocks_rated != Tournament.blocks_done)
    return {game for entrants in session.exec(lagging) for game in entrants}


def games_played(session: Session) -> set[str]:
    return {game for entrants in session.exec(select(Tournament.entrants)) for game in entrants}


def mark_fitted(session: Session) -> None:
    lagging = col(Tournament.blocks_rated) != col(Tournament.blocks_done)
    session.exec(update(Tournament).where(lagging).values(blocks_rated=Tournament.blocks_done))


def add(session: Session, tournament: Tournament) -> None:
    session.add(tournament)
    session.flush()
    for game, bots in tournament.entrants.items():
        session.add_all(Entry(tournament_id=tournament.id, game=game, player_id=bot) for bot in set(bots))


def remove(session: Session, tournament: Tournament) -> None:
    """One that has no games, and no plan any more."""
    session.exec(delete(Entry).filter_by(tournament_id=tournament.id))
    session.delete(tournament)


def entries(
    session: Session, tournament: int, players: Iterable[int] | None = None, game: str | None = None
) -> dict[tuple[str, int], Entry]:
    query = select(Entry).where(Entry.tournament_id == tournament)
    if game is not None:
        query = query.where(Entry.game == game)
    if players is not None:
        query = query.where(col(Entry.player_id).in_(players))
    return {(entry.game, entry.player_id): entry for entry in session.exec(query)}


def entries_of(session: Session, bot: int, since: str | None, until: str | None) -> list[Entry]:
    """In the tournaments that began between these days and are not void, the oldest first, as read-only rows."""
    entered = select(Entry).join(Tournament).where(Entry.player_id == bot, ~col(Tournament.voided))
    entered = entered.where(_began_between(since, until))
    return list(session.connection().execute(entered.order_by(col(Tournament.id))))  # type: ignore[arg-type]


def benched(session: Session, tournaments: Iterable[int]) -> set[tuple[str, int]]:
    """The game and the bot, for each that is benched in any of them."""
    query = select(Entry.game, Entry.player_id).where(col(Entry.tournament_id).in_(tournaments), Entry.benched)
    return {(game, bot) for game, bot in session.exec(query)}


def add_to_tally(entry: Entry, more: Tally, times: int = 1) -> None:
    entry.tally.add(more, times)
    flag_modified(entry, "tally")


def replace_tallies(session: Session, tournament: Tournament, tallies: Mapping[tuple[str, int], Tally]) -> None:
    """An entry that has been lost is made again."""
    for game, bots in tournament.entrants.items():
        for bot in set(bots):  # without reading the old tally, which may be past that
            entry = Entry(
                tournament_id=tournament.id, game=game, player_id=bot, tally=tallies.get((game, bot), Tally())
            )
            row = insert(Entry).values(dict(entry))
            session.exec(
                row.on_conflict_do_update(["tournament_id", "game", "player_id"], set_={"tally": row.excluded.tally})
            )


def keep_incidents(session: Session, incidents: Sequence[Incident]) -> None:
    """Only each bot's latest stay."""
    session.add_all(incidents)
    for bot in {incident.player_id for incident in incidents}:
        own = col(Incident.player_id) == bot
        newest = select(Incident.match_id).where(own).order_by(col(Incident.match_id).desc()).limit(INCIDENTS_KEPT)
        session.exec(delete(Incident).where(own, col(Incident.match_id).not_in(newest)))


def incidents_of(session: Session, bot: int) -> list[tuple[Match, str]]:
    """Each match with what the bot printed, the newest first."""
    kept = select(Match, Incident.output).join(Incident).where(Incident.player_id == bot)
    return [(match, output) for match, output in session.exec(kept.order_by(col(Match.id).desc()))]


def last_match(session: Session, tournament: int) -> tuple[int, str]:
    """Its id and its day."""
    query = select(Match.id, Match.day).where(Match.tournament_id == tournament).order_by(col(Match.id).desc())
    row: Any = session.exec(query.limit(1)).one()
    return row.id, row.day
