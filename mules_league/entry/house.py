"""The house bots' place in a league."""

from mules_league.bots import HOUSE, house_strengths
from mules_league.entry.files import read_source
from mules_league.games import GAMES
from mules_league.store import players
from mules_league.store.database import Session


def install(session: Session) -> None:
    """In a new league; and where an upgrade has changed one that is still active, or a game has been installed."""
    for name, path in HOUSE.items():
        source, known = read_source(path), players.versions_of(session, name)
        current = next((bot for bot in known if bot.active), None)
        games = [game for game in GAMES if name in house_strengths(game)]
        if not known or (current and current.digest != source.digest()):
            players.add_version(session, name, source, games, origin="")
        elif current:
            current.games = games
