"""Draw the README's picture from a real run. Usage: python scripts/picture.py"""

import io
import os
import re
from pathlib import Path

from harness import scratch_league
from rich.console import Console
from rich.text import Text

ROOT = Path(__file__).parent.parent

with scratch_league({}) as league:
    league("submit", ROOT / "data" / "bots" / "dawdler.py", "--name", "mybot")
    league("run-tournament", "--seed", 1)
    shown = league("leaderboard", env=os.environ | {"FORCE_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"}).out
console = Console(record=True, width=78, file=io.StringIO())
console.print(Text.from_ansi(shown.rstrip()))
picture = console.export_svg(title="league leaderboard", unique_id="league")
(ROOT / "docs" / "leaderboard.svg").write_text(re.sub(r"@font-face \{.*?\}", "", picture, flags=re.S))
