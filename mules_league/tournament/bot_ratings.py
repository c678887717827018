"""The bots' ratings: fitted when their games change, and stored so that reading them is quick."""

from collections.abc import Iterable, Mapping

from mules_league.bots import house_strengths
from mules_league.ratings.skill import HOUSE_SIGMA, BotSkill, Skill
from mules_league.store import pairings, players, ratings, tournaments
from mules_league.store.config import settings_of
from mules_league.store.database import Session
from mules_league.store.pairings import ALL, Scope


def skills(session: Session, game: str, scope: Scope = ALL) -> dict[int, BotSkill]:
    """Of every bot with a rated game, and of the house bots, which have their measured strength until then."""
    is_stored = scope == ALL and (ratings.may_lag(session) or game not in tournaments.games_awaiting_a_fit(session))
    unplayed = {bot: BotSkill(mu, HOUSE_SIGMA) for bot, mu in _house(session, game).items()}
    return unplayed | (ratings.of_bots(session, game) if is_stored else fitted(session, game, scope))


def fitted(session: Session, game: str, scope: Scope = ALL) -> dict[int, BotSkill]:
    rows = pairings.to_rate(session, game, scope)
    if not rows:
        return {}
    from mules_league.ratings import fit  # which loads numpy

    evidence = fit.Evidence(rows, settings_of(session).removes_luck)
    found = fit.fit(evidence, _house(session, game), lambda number: tournaments.get(session, number).entrants[game])
    return fit.skills_of(found, evidence)


def refit(session: Session, games: Iterable[str] = ()) -> None:
    """Store the ratings in these games afresh, and in any that have had new blocks since."""
    for game in {*games, *tournaments.games_awaiting_a_fit(session)}:
        ratings.replace_bots(session, game, fitted(session, game))
    tournaments.mark_fitted(session)


def refit_all(session: Session) -> None:
    refit(session, ratings.games_rated(session) | tournaments.games_played(session))


def curve(session: Session, game: str, bot: int, rated: Mapping[int, Skill], scope: Scope) -> dict[int, Skill]:
    """Its rating after each tournament, by number. `rated` has all the bots' skills."""
    meetings = pairings.meetings(session, game, bot, scope, settings_of(session).removes_luck)
    if not meetings or bot not in rated:
        return {}
    from mules_league.ratings.curve import curve_of  # which loads numpy

    return curve_of(rated[bot], meetings, rated)


def _house(session: Session, game: str) -> dict[int, float]:
    return {
        version.id: mu for name, mu in house_strengths(game).items() for version in players.versions_of(session, name)
    }
