"""How `show` looks in a terminal."""

from collections.abc import Sequence
from textwrap import indent

from mules_league.cli import output
from mules_league.cli.output import percent, say
from mules_league.games import GAMES
from mules_league.names import label_of
from mules_league.reports.profile import InGame, Profile, RatingPoint
from mules_league.text import counted

OPPONENTS = 20
_BARS = "▁▂▃▄▅▆▇█"
_CURVE_WIDTH = 48


def show(profile: Profile) -> None:
    say(label_of(profile.name, profile.version), "bold")
    is_out = profile.status == "disqualified"
    if profile.status != "active":
        say(f"{profile.status.title()}.")
    if profile.versions:
        output.table(
            [
                "Version",
                ">Added",
                ">Source",
                ">Rated games",
                *[f">{GAMES[game].title}" for game in profile.games_rated],
            ],
            [
                (
                    f"{version.version}{' active' * (version.active and not is_out)}",
                    version.added[:10],
                    (version.source_hash or "-")[:8],
                    f"{version.games:,}",
                    *[
                        f"{version.ratings[game]:z.2f}" if game in version.ratings else "-"
                        for game in profile.games_rated
                    ],
                )
                for version in profile.versions
            ],
        )
    for part in profile.games:
        _game(part)
    if not profile.games:
        say("\nIts games are void." if is_out else "\nNo games yet.")
    if profile.forfeits:
        say("\nLatest forfeits", "bold")
    for before, forfeit in zip([None, *profile.forfeits], profile.forfeits, strict=False):
        say(f"Match {forfeit.match}, {GAMES.described(forfeit.game).title}: {forfeit.reason}", "red")
        if before and before.detail == forfeit.detail:
            say("  The same again.")
            continue
        say(indent(forfeit.detail, "  "))
        if forfeit.output:
            say("  Its last output:\n" + indent(_few_lines(forfeit.output, last=True), "    "))
    if profile.output:
        say("\nThe start of its output", "bold")
        say(indent(_few_lines(profile.output, last=False), "  "))


def _game(part: InGame) -> None:
    say(f"\n{GAMES[part.game].title}", "bold")
    if part.rank:
        say(f"Rank {part.rank} of {part.ranked:,}")
    if part.benched:
        say("Benched in its latest tournament, so it forfeited games unplayed.", "red")
    if part.curve:
        now = part.curve[-1]
        say(f"Rating {now.rating:z.2f} ({now.mu:.2f} ± {now.sigma:.2f}) after {counted(now.games, 'game')}")
        say(_sparkline(part.curve))
    if part.seats:
        say("Share by seat: " + ", ".join(f"{split.name}: {percent(split.share, 0)}" for split in part.seats))
    if part.cpu_per_move is not None:
        say(f"CPU time a move: {part.cpu_per_move * 1000:,.3f} ms")
    shown = part.hardest_and_easiest(OPPONENTS)
    output.table(["Against", ">Games", ">Share"], [(s.name, f"{s.games:,}", percent(s.share)) for s in shown])
    if len(shown) < len(part.opponents):
        say(f"The hardest and easiest of {len(part.opponents)}. --format csv has them all.", "dim")


def _sparkline(curve: Sequence[RatingPoint]) -> str:
    width = min(len(curve), _CURVE_WIDTH)
    ratings = [curve[(step + 1) * len(curve) // width - 1].rating for step in range(width)]
    low, high = min(ratings), max(ratings)
    bars = "".join(_BARS[round((rating - low) / (high - low or 1) * (len(_BARS) - 1))] for rating in ratings)
    return f"{bars}  (from {low:z.1f} to {high:z.1f})"


def _few_lines(text: str, last: bool, most: int = 15) -> str:
    lines = text.splitlines()
    if len(lines) <= most:
        return "\n".join(lines)
    more = ["(more in --format json)"]
    return "\n".join(more + lines[-most:] if last else lines[:most] + more)
