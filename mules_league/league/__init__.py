"""`League`: all that the commands do, for Python. Its methods own the transactions, and print nothing.

They are grouped in modules by who needs them. Whatever is slow to load is imported by the method that uses it, so
that an everyday command starts quickly.
"""

from mules_league.league.authoring import Authoring
from mules_league.league.bots import Bots
from mules_league.league.club import Club
from mules_league.league.corrections import Corrections
from mules_league.league.course import Course
from mules_league.league.results import Results
from mules_league.league.serving import Serving
from mules_league.league.tournaments import Tournaments
from mules_league.league.upkeep import Upkeep


class League(Bots, Course, Serving, Tournaments, Results, Authoring, Club, Corrections, Upkeep):
    """One league. A method is named for its command, and takes that command's options as keywords."""
