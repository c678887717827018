"""In a sheet with a row for each player, making one draft of the rows of each match."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from functools import cache

from mules_league.club.sheets.drafts import Draft
from mules_league.club.sheets.occasions import Occasion
from mules_league.names import key_of


def joined(rows: Iterable[Draft], has_time_column: bool) -> list[Draft]:
    @cache
    def match_of(occasion: Occasion) -> Occasion:
        """A form stamps each player's row with its own time, which a match number overrules."""
        if occasion.match and not has_time_column:
            return occasion._replace(moment=datetime.combine(occasion.moment, time()))
        return occasion

    matches: dict[Occasion, Draft] = {}
    for row in rows:
        match = matches.setdefault(match_of(row.occasion), row)
        if match is not row:
            match.seats += row.seats
            match.more_lines.append(row.line)
        if match.winner and row.winner and key_of(match.winner) != key_of(row.winner):
            match.winner += f", {row.winner}"
        match.winner = match.winner or row.winner
    return list(matches.values())


def strays(matches: Sequence[Draft]) -> dict[int, str]:
    """A problem for each row that a slip has parted from its match, by line."""
    parts = Counter(match.occasion.match for match in matches)
    return {
        match.line: f"No other row of match {number} has this date, game and table."
        for match in matches
        if len(match.seats) == 1 and (number := match.occasion.match) and parts[number] > 1
    }
