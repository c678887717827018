"""The house bots and the starter: ordinary bots on the public API."""

from pathlib import Path

_HERE = Path(__file__).parent
HOUSE = {f"house-{kind}": _HERE / f"house_{kind}.py" for kind in ("random", "greedy", "search")}
STARTER = _HERE / "starter.py"

_MEASURED = {
    "stubborn-mules": {"house-random": 21.3, "house-greedy": 25.0, "house-search": 27.4},
    "run-mule-run": {"house-random": 19.3, "house-greedy": 25.0, "house-search": 28.9},
}


def house_strengths(game: str) -> dict[str, float]:
    """The house bots that can play this game, with their mu as `scripts/simulate.py house` measures it."""
    return _MEASURED.get(game, {"house-random": 25.0})
