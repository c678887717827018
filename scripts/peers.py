"""psyleague and kaggle-environments on the league's engine and the same random bots, with no sandbox."""

import os
import random
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import RANDOM, measure

import mules_league
from mules_league.games import StubbornMules

# psyleague starts a referee for every match. This one holds both bots, and starts as bare as it can: it
# loads the one engine and nothing else of the package, with a named tuple in the place of msgspec's Struct.
REFEREE = """import sys
from collections import namedtuple
from types import ModuleType

for name in ("mules_league", "mules_league.games", "mules_league.games.stubborn_mules", "msgspec"):
    sys.modules[name] = ModuleType(name)
    sys.modules[name].__path__ = [{package!r} + "/" + name.replace(".", "/")]

class Record(type):
    def __new__(cls, name, bases, fields, **_):
        if not bases:
            return type.__new__(cls, name, (), {{}})
        names = list(fields["__annotations__"])
        return namedtuple(name, names, defaults=[fields[name] for name in names])

sys.modules["msgspec"].Struct = Record("Struct", (), {{}})
import random
from mules_league.games.stubborn_mules.rules import StubbornMules
from bot import choose

rules, results = StubbornMules(2, {{"track": 10}}), []
for _ in range({games}):
    state = rules.start({{}})
    state.apply(state.throw(random.random))
    while not state.is_over:
        moves = state.legal_moves
        state.play(moves[0] if len(moves) == 1 else choose(state.view(state.to_move)))
    results.append('{{"ranks": %s, "errors": [0, 0], "test_data": {{}}, "player_data": [{{}}, {{}}]}}' % state.ranks)
print(results[0] if len(results) == 1 else "[%s]" % ",".join(results))
"""


def psyleague(workers, games_a_referee, referees):
    command = Path(sys.executable).with_name("psyleague")
    with tempfile.TemporaryDirectory() as folder:
        package = str(Path(mules_league.__file__).parent.parent)
        Path(folder, "referee.py").write_text(REFEREE.format(package=package, games=games_a_referee))
        Path(folder, "bot.py").write_text(RANDOM)
        measure(command, "config", cwd=folder)
        config = Path(folder, "psyleague.cfg")
        changes = {
            "n_workers": workers,
            "cmd_bot_setup": '"true"',
            "cmd_play_game": f'"exec {sys.executable} -S -m referee"',
        }
        for key, value in changes.items():
            config.write_text(re.sub(rf"(?m)^{key} = .*", f"{key} = {value}", config.read_text()))
        for name in "ab":
            measure(command, "bot", "add", name, cwd=folder)
        ran = measure(command, "run", "--silent", "--games", referees * games_a_referee, cwd=folder)
        return len(Path(folder, "psyleague.games").read_text().splitlines()) / ran.seconds


def kaggle_seconds(games):
    """The environment's state only carries the turn. The bots get their views directly, which favours the peer."""
    import kaggle_environments

    bot, rules, table = {}, StubbornMules(2, {"track": 10}), {}
    exec(RANDOM, bot)

    def interpreter(seats, environment):
        if environment.done:
            state = table["state"] = rules.start({})
            state.apply(state.throw(random.random))
        else:
            state = table["state"]
            state.play(rules.events[seats[state.to_move].action])
        while len(state.legal_moves) == 1:
            state.play(state.legal_moves[0])
        for number, seat in enumerate(seats):
            seat.status = "DONE" if state.is_over else "ACTIVE" if number == state.to_move else "INACTIVE"
            seat.reward = state.scores[number]
        return seats

    def agent(observation, configuration):
        return bot["choose"](table["state"].view(table["state"].to_move)).code

    specification = {
        "name": "mules",
        "agents": [2],
        "action": {"type": "integer", "default": 0},
        "reward": {"default": 0},
    }
    drawing = {"renderer": lambda *_: "", "html_renderer": lambda *_: ""}
    kaggle_environments.register("mules", {"specification": specification, "interpreter": interpreter, **drawing})
    environment, began = kaggle_environments.make("mules"), time.perf_counter()
    for _ in range(games):
        environment.run([agent, agent])
        assert table["state"].is_over
    return time.perf_counter() - began


def rates():
    for games, referees, label in ((1, 400, "a game a referee"), (100, 60, "100 games a referee")):
        rate, workers = max((psyleague(workers, games, referees), workers) for workers in (4, 16, 32))
        yield f"psyleague, {label}, at its best with {workers} workers", rate
    cores = os.cpu_count()
    with ProcessPoolExecutor(cores) as pool:
        yield f"kaggle-environments, in {cores} processes", 300 * cores / max(pool.map(kaggle_seconds, [300] * cores))
