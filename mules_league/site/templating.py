"""The templates, and the files that go with the pages."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from mules_league.games import GAMES
from mules_league.games.record import result_in_words
from mules_league.reports.closeness import CLOSE_KEY, close_marks
from mules_league.reports.leaderboard import has_groups
from mules_league.reports.records import MatchSummary
from mules_league.reports.standings import LUCK_KEY
from mules_league.site.charts import Scale
from mules_league.store.matches import MOST_COUNTED
from mules_league.text import counted

ASSETS = ("style.css", "replay.js")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("mules_league.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    templates.filters |= {"percent": "{:.1%}".format, "count": "{:,}".format, "figure": "{:z.2f}".format}
    templates.filters |= {"counted": counted, "isolated": isolated, "result": _result}
    templates.globals |= {"GAMES": GAMES, "has_groups": has_groups, "Scale": Scale, "MOST_COUNTED": MOST_COUNTED}
    templates.globals |= {"CLOSE_KEY": CLOSE_KEY, "LUCK_KEY": LUCK_KEY, "close_marks": close_marks}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def isolated(name: str) -> str:
    """What <bdi> does, for plain text: a right-to-left name then leaves the words around it in their order."""
    right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL", "AN") for letter in name)
    return f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}" if right_to_left else name


def _result(match: MatchSummary, names: Sequence[Markup]) -> Markup:
    blanks = [f"{{{seat}}}" for seat in range(len(names))]
    words = result_in_words(GAMES.described(match.game), blanks, match.ranks, match.scores, match.forfeits)
    return escape(words).format(*names)
