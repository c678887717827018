"""The tables. Matches are the truth; appearances, tallies, pairings, ratings and curves can be rebuilt from them.

Those that everyday commands do without are in `rare_tables`. A change to either file needs a migration: see the
architecture page of the manual.
"""

from enum import StrEnum
from typing import Any

from msgspec import json
from sqlalchemy import Dialect, Index, String, TypeDecorator, UniqueConstraint, text
from sqlmodel import Field, SQLModel

from mules_league.games.record import Forfeit
from mules_league.names import label_of
from mules_league.ratings.skill import Belief
from mules_league.ratings.tally import Tally
from mules_league.settings import Settings


def as_json(value: Any) -> str | None:
    return None if value is None else json.encode(value).decode()


class Json(TypeDecorator[Any]):
    """JSON text that comes back as a checked value of the given type."""

    impl = String
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._decode = json.Decoder(kind).decode

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return as_json(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self._decode(value)


def json_field(kind: Any, **options: Any) -> Any:
    return Field(sa_type=Json(kind), **options)


class Model(SQLModel):
    model_config = {"arbitrary_types_allowed": True, "defer_build": True}


CLUSTERED = {"sqlite_with_rowid": False}


class Config(Model, table=True):
    """A setting that differs from the default."""

    key: str = Field(primary_key=True)
    value: Any = json_field(Any)


class File(Model, table=True):
    """A file of any number of bots and versions."""

    digest: str = Field(primary_key=True)
    content: bytes


class Code(Model, table=True):
    digest: str = Field(primary_key=True)
    files: dict[str, str] = json_field(dict[str, str])
    """Each file's digest, by its path."""


class Player(Model, table=True):
    """A person, or one version of a bot."""

    __table_args__ = (UniqueConstraint("key", "version"),)

    id: int = Field(default=None, primary_key=True)
    name: str
    key: str
    version: int = 0
    """0 for a person."""
    added: str
    active: bool = True
    """At most one of a bot's versions is."""
    back_after: int | None = None
    """For a retired person who played again: the id of the league's last match before that."""
    digest: str | None = Field(default=None, foreign_key="code.digest")
    """None for a person, and for a bot known only from an imported sheet."""
    filename: str = ""
    origin: str = ""
    games: list[str] = json_field(list[str], default_factory=list)
    late: bool | None = None
    """Whether a student handed this version in late, if the course system said."""
    disqualified: bool = False
    """For all of a bot's versions or none. Tournament games with such a bot are void."""

    @property
    def is_bot(self) -> bool:
        return self.version > 0

    @property
    def label(self) -> str:
        return label_of(self.name, self.version)


class Alias(Model, table=True):
    """A former name, which sheets may still use."""

    key: str = Field(primary_key=True)
    current_key: str


class Kind(StrEnum):
    ROUND_ROBIN = "round robin"
    CHALLENGER = "challenger"
    TOP_UP = "top-up"
    FINAL = "final"
    COMPARISON = "comparison"


class Tournament(Model, table=True):
    id: int = Field(default=None, primary_key=True)
    kind: str = Kind.ROUND_ROBIN
    pooled: bool = False
    """Whether its standings also count the earlier games of the round robin that it completes."""
    started: str
    league_version: str
    seed: str
    fingerprint: str
    """A hash of the seed, the entrants and the settings. All the tournament's cards and dice come from it."""
    settings: Settings = json_field(Settings)
    entrants: dict[str, list[int]] = json_field(dict[str, list[int]])
    challenger_id: int | None = Field(default=None, foreign_key="player.id")
    places_to_settle: int | None = None
    max_games: int | None = None
    """A top-up's cap; or a final's on the rounds after its opening one, for each game."""
    sandboxed: bool
    rated: bool
    voided: bool = False
    checked: bool = False
    """Whether the opening check is done."""
    games: int
    """As many as are planned."""
    games_done: int = 0
    blocks_done: int = 0
    blocks_rated: int = 0
    """While this lags, the bots' stored ratings are out of date, and a reader fits its own."""

    @property
    def finished(self) -> bool:
        return self.games_done >= self.games


class Entry(Model, table=True):
    """One bot in one game of a tournament."""

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    game: str = Field(primary_key=True)
    player_id: int = Field(foreign_key="player.id", primary_key=True, index=True)
    tally: Tally = json_field(Tally, default_factory=Tally)
    benched: bool = False
    cpu: float = 0.0
    decisions: int = 0
    output: str = ""


class GameOptions(Model, table=True):
    """A track or a board, kept once for all the matches played on it."""

    __tablename__ = "layout"

    id: int = Field(default=None, primary_key=True)
    options: dict[str, Any] = json_field(dict[str, Any], unique=True)


class Sheet(Model, table=True):
    """A club's spreadsheet, under the path that it was last imported from."""

    id: int = Field(default=None, primary_key=True)
    path: str
    """As `ascii` writes it. Empty once another sheet has taken the path."""
    tab: str | None = None


class Match(Model, table=True):
    __table_args__ = (
        Index("ix_match_of_people", "game", "day", sqlite_where=text("tournament_id IS NULL")),
        Index("ix_match_forfeited", "id", sqlite_where=text("forfeits IS NOT NULL")),
    )

    id: int = Field(default=None, primary_key=True)
    game: str = Field(index=True)
    day: str
    players: list[int] = json_field(list[int])
    ranks: list[int] = json_field(list[int])
    scores: list[int] | None = json_field(list[int], default=None)
    forfeits: list[Forfeit] | None = json_field(list[Forfeit], default=None)
    voided: bool = False

    # A game that the league refereed:
    layout_id: int | None = Field(default=None, foreign_key="layout.id")
    deal: dict[str, Any] | None = json_field(dict[str, Any], default=None)
    events: bytes | None = None
    """MessagePack: the list of event codes."""

    # A tournament's game:
    tournament_id: int | None = Field(default=None, foreign_key="tournament.id", index=True)
    block: int | None = None
    luck: list[int] | None = json_field(list[int], default=None)
    """As the worker measured it, so that a later model changes no result."""

    # People's games:
    yardsticks: list[Belief | None] | None = json_field(list[Belief | None], default=None)
    sheet_id: int | None = Field(default=None, foreign_key="sheet.id")
    sheet_label: str | None = None
    """What tells it from the day's other matches in that sheet: its number, time, round and table, tab-separated."""
    position: int = Field(default=None, sa_column_kwargs={"server_default": "0"})
    """A day's matches are rated by this, and then by id."""
    import_id: int | None = None
    replaced_by: int | None = None
    """The import whose sheet no longer had it."""
    withdrawn: bool = Field(default=None, sa_column_kwargs={"server_default": "0"})
    """Whether it is void through an import, and not by its own number. Then it answers for no row of a sheet."""
    corrected_by: int | None = None
    """The match that took its place in the day."""


class Appearance(Model, table=True):
    """Finds a player's matches."""

    __table_args__ = CLUSTERED

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    match_id: int = Field(foreign_key="match.id", primary_key=True)
    lost: bool
    forfeited: bool


class Incident(Model, table=True):
    """What a bot printed before one of its latest forfeits."""

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    match_id: int = Field(foreign_key="match.id", primary_key=True)
    output: str


class _Skill(Model):
    mu: float
    sigma: float
    points: float
    forfeits: int


class Rating(_Skill, table=True):
    player_id: int = Field(foreign_key="player.id", primary_key=True)
    game: str = Field(primary_key=True)
    games: int
    group: int | None = None
    clear_of: bytes | None = None
    """These two are those of a BotSkill, and None for a person."""


class CurvePoint(_Skill, table=True):
    """A person's Rating as it stood after one match."""

    __table_args__ = CLUSTERED

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    game: str = Field(primary_key=True)
    games: int = Field(primary_key=True)
    match_id: int = Field(foreign_key="match.id")
    day: str
