"""What the user can say of a sheet that does not say it itself."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SheetOptions:
    game: str | None = None
    date: str | None = None
    """In ISO form, for a sheet without dates."""
    dates: str | None = None
    """`dmy`, `mdy` or `ymd`."""
    cells: str | None = None
    """`scores` or `ranks`, where no heading tells."""
    newest: str | None = None
    """`first` or `last`: where the newest games stand."""
    ignore: Sequence[str] = ()
    players: Sequence[str] = ()
    """Headings that are players' names, whatever they look like."""
    tab: str | None = None
    encoding: str | None = None
