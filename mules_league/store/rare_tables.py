"""The tables that everyday commands do without. They stand apart because SQLModel takes milliseconds to define each."""

from sqlmodel import Field

from mules_league.arena.plan import Stage
from mules_league.store.tables import CLUSTERED, Model, json_field

SCHEMA = Model.metadata
"""Once this file is imported, that has every table."""


class Merge(Model, table=True):
    """A person who was merged into another, with all that it takes to undo that."""

    id: int = Field(default=None, primary_key=True)
    name: str
    key: str
    added: str
    active: bool
    seats: list[tuple[int, int]] = json_field(list[tuple[int, int]])
    """Each of their matches, and their seat in it."""
    former_keys: list[str] = json_field(list[str])


class PlanStage(Model, table=True):
    """A tournament plays what these say, whatever a later version of the league would have planned."""

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    number: int = Field(primary_key=True)
    stage: Stage = json_field(Stage)


class EarlyBlock(Model, table=True):
    """A finished block that waits for those before it in the plan."""

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    number: int = Field(primary_key=True)
    games: int
    result: bytes


class Import(Model, table=True):
    """One run of `import` that added or replaced matches."""

    id: int = Field(default=None, primary_key=True)
    time: str | None
    file: str
    tab: str | None
    last: int
    """The id of the league's last match when it was done."""
    voided_after: int | None = None
    """The same when it was voided."""
    other_orders: dict[str, list[int]] | None = json_field(dict[str, list[int]], default=None)
    """By day: the order of the matches that it re-sorted, as it was before; or once void, as it made it."""

    @property
    def void(self) -> bool:
        return self.voided_after is not None


class Student(Model, table=True):
    """Who owns a bot, by a course system's word or by invitation, and what became of their latest hand-in."""

    id: int = Field(default=None, primary_key=True)
    system_id: str | None = Field(default=None, unique=True)
    """Like `Canvas:123`. None for one who is known from the roster alone."""
    roster_id: str | None = Field(default=None, unique=True)
    name: str = ""
    nickname: str = ""
    email: str = ""
    bot_name: str = ""
    bot_key: str = Field(default="", index=True)
    collected: str = ""
    """The digest of their latest hand-in from a course system, or why it could not be read."""
    uploaded_since: bool = False
    verdict: str = "missing"
    detail: str = ""
    file: str = ""
    late: bool | None = None
    token_hash: str | None = Field(default=None, unique=True)
    revoked: bool = False

    @property
    def shown_id(self) -> str:
        return self.roster_id or (self.system_id or "").partition(":")[2]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.shown_id})" if self.name else self.shown_id


class Pairing(Model, table=True):
    """The PairSums of a rated tournament, for each table and day."""

    __table_args__ = CLUSTERED

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    game: str = Field(primary_key=True)
    a: int = Field(foreign_key="player.id", primary_key=True, index=True)
    b: int = Field(foreign_key="player.id", primary_key=True, index=True)
    others: str = Field(primary_key=True)
    """The ids of the other bots at the table, in order, with blanks between them."""
    day: str = Field(primary_key=True)
    seats: int
    games: int
    points: float
    luck: float
    deals: int
    blocks: int
    scatter: float
    plain_scatter: float
    a_forfeits: int
    b_forfeits: int
