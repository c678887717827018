"""Storing a comparison's games as a friendly, so that they can be replayed and analysed."""

from collections.abc import Sequence

from msgspec import structs

from mules_league import __version__
from mules_league.arena.plan import Stage, Tables, slots
from mules_league.errors import ConflictError
from mules_league.names import MAX_NAME, tidy
from mules_league.progress import Reporter
from mules_league.settings import Settings
from mules_league.store import plans, players
from mules_league.store.database import Session
from mules_league.store.tables import Kind, Player, Tournament
from mules_league.tournament import scoring
from mules_league.tournament.compare import Comparer, Contender

_SUFFIX = "-draft"
_ORIGIN = "a comparison"


def check_names(session: Session, table: Sequence[Contender]) -> None:
    """Before any game is played: can each of these be stored?"""
    for contender in table:
        _stored(session, contender)


def keep(session: Session, comparer: Comparer, settings: Settings, reporter: Reporter) -> int:
    """Gives the friendly's number."""
    result, seats = comparer.result, settings.seats
    bots = []
    for contender in comparer.table:
        bot = _stored(session, contender) or _add_draft(session, contender)
        if bot.name != contender.name:
            reporter.note(f"In the games that are kept, {contender.label} is {bot.label}.")
        bots.append(bot.id)
    tournament = Tournament(
        kind=Kind.COMPARISON,
        started=players.now(),
        league_version=__version__,
        seed=result.seed.encode(errors="backslashreplace").decode(),
        fingerprint=comparer.fingerprint,
        settings=structs.replace(settings, game=result.game, games=result.games).complete(),
        entrants={result.game: bots},
        sandboxed=comparer.conditions.sandboxed,
        rated=False,
        checked=True,
        games=0,
    )
    table = Tables(bots, [(list(range(seats)), 1)])
    plan = [Stage({result.game: table}, [len(block.games) // seats for block in comparer.blocks])]
    plans.add_tournament(session, tournament, plan)
    scoring.add_blocks(session, tournament, list(zip(slots(plan), comparer.blocks, strict=True)))
    return tournament.id


def _stored(session: Session, contender: Contender) -> Player | None:
    """The version that the contender is, or one of its name or its drafts that has the same files."""
    if contender.player is not None:
        return players.get(session, contender.player)
    digest, drafts = contender.source.digest(), players.versions_of(session, _draft_name(contender))
    for bot in reversed(drafts + players.versions_of(session, contender.name)):
        if bot.digest == digest:
            return bot
    if any(draft.active or draft.origin != _ORIGIN for draft in drafts):
        raise ConflictError(
            f"`--keep` would store {contender.label} as {drafts[0].name}, but that name is taken. Rename the file."
        )
    return None


def _add_draft(session: Session, contender: Contender) -> Player:
    """It is retired from the start, and has a name of its own so as to leave the real bot's versions alone."""
    draft = players.add_version(session, _draft_name(contender), contender.source, contender.games or [], _ORIGIN)
    draft.active = False
    return draft


def _draft_name(contender: Contender) -> str:
    return tidy(contender.name[: MAX_NAME - len(_SUFFIX)] + _SUFFIX)
