"""Tournaments' plans, and the finished blocks that wait for their turn in them."""

from collections.abc import Sequence

from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from mules_league.arena.plan import Stage
from mules_league.store import tournaments
from mules_league.store.rare_tables import EarlyBlock, PlanStage
from mules_league.store.tables import Tournament


def add_tournament(session: Session, tournament: Tournament, plan: Sequence[Stage]) -> None:
    tournaments.add(session, tournament)
    extend(session, tournament, plan)


def remove_tournament(session: Session, number: int) -> None:
    """One that has no games."""
    session.exec(delete(PlanStage).filter_by(tournament_id=number))
    tournaments.remove(session, tournaments.get(session, number))


def of(session: Session, tournament: int) -> list[Stage]:
    """Empty for one that finished before plans were stored."""
    query = select(col(PlanStage.stage)).where(PlanStage.tournament_id == tournament).order_by(col(PlanStage.number))
    return list(session.exec(query))


def extend(session: Session, tournament: Tournament, stages: Sequence[Stage]) -> None:
    planned = session.exec(select(func.count()).where(col(PlanStage.tournament_id) == tournament.id)).one()
    for number, stage in enumerate(stages, planned):
        session.add(PlanStage(tournament_id=tournament.id, number=number, stage=stage))
        tournament.games += stage.games(tournament.settings.seats)


def early_blocks(session: Session, tournament: int) -> dict[int, int]:
    """The games in each, by its number."""
    query = select(EarlyBlock.number, EarlyBlock.games).where(EarlyBlock.tournament_id == tournament)
    return dict(session.exec(query).all())


def put_by(session: Session, block: EarlyBlock) -> None:
    session.add(block)


def take_early_block(session: Session, tournament: int, number: int) -> bytes:
    block = session.get_one(EarlyBlock, (tournament, number))
    session.delete(block)
    return block.result
