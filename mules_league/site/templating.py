"""The templates, and the files that go with the pages."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mules_league.games import GAMES
from mules_league.reports.leaderboard import has_groups
from mules_league.site.charts import Scale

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
    templates.globals |= {"GAMES": GAMES, "has_groups": has_groups, "Scale": Scale}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)
