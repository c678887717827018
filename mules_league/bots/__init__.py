"""The house bots and the starter: ordinary bots on the public API."""

from pathlib import Path

_HERE = Path(__file__).parent
HOUSE = {f"house-{kind}": _HERE / f"house_{kind}.py" for kind in ("random", "greedy", "search")}
STARTER = _HERE / "starter.py"
