"""Bots on the heavy libraries, under the default settings: they play, repeat, and import each library only a few times.

Usage: python scripts/check-libraries.py [BOT ...]

It needs `pip install torch scikit-learn onnxruntime onnx numba` beside the league.
"""

import json
import subprocess
import sys

from harness import LEAGUE, RANDOM, measure, scratch_league

COUNTED, MOST_IMPORTS = ("torch", "scikit-learn"), 6
FEATURES = "[[move.code % 7, view.seat, len(view.history), 1] for move in view.legal_moves]"
MAKE_MODELS = """
import pickle, numpy, onnx, torch
from onnx import TensorProto, helper, numpy_helper
from sklearn.ensemble import RandomForestRegressor

rng = numpy.random.default_rng(1)
torch.save(torch.nn.Linear(4, 1).state_dict(), "torch/net.pt")
with open("scikit-learn/model.pickle", "wb") as file:
    pickle.dump(RandomForestRegressor(3).fit(rng.random((50, 4)), rng.random(50)), file)
x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, size]) for name, size in (("x", 4), ("y", 1)))
weights = numpy_helper.from_array(rng.random((4, 1), numpy.float32), "w")
graph = helper.make_graph([helper.make_node("MatMul", ["x", "w"], ["y"])], "net", [x], [y], [weights])
onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), "onnxruntime/net.onnx")
"""
BOTS = {
    "torch": f"""import torch

net = torch.nn.Linear(4, 1)
net.load_state_dict(torch.load("net.pt"))

def choose(view):
    with torch.no_grad():
        values = net(torch.tensor({FEATURES}, dtype=torch.float32))[:, 0]
    return view.legal_moves[torch.multinomial(values.softmax(0), 1).item()]
""",
    # It names no library: the pickle does.
    "scikit-learn": f"""import pickle

with open("model.pickle", "rb") as file:
    model = pickle.load(file)

def choose(view):
    return view.legal_moves[model.predict({FEATURES}).argmax()]
""",
    "onnxruntime": f"""import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession("net.onnx")

def choose(view):
    (values,) = session.run(None, {{"x": np.array({FEATURES}, np.float32)}})
    return view.legal_moves[values.argmax()]
""",
    "numba": f"""import numba
import numpy as np

@numba.njit("int64(int64[:, :])")
def best(features):
    return features.sum(axis=1).argmax()

def choose(view):
    return view.legal_moves[best(np.array({FEATURES}))]
""",
}


def submit(league, folder):
    words = [LEAGUE, "--home", league.file.parent, "submit", folder, "--format", "json"]
    (verdict,) = json.loads(subprocess.run(words, capture_output=True, check=False).stdout)
    return verdict


def tournament(league, bots, games, jobs):
    """The CPU time of the games, less that of the bots' moves, and their records."""
    words = ["--game", "stubborn-mules", "--games", games, "--seed", 1, "--jobs", jobs, "--bots", bots]
    cpu = league("run-tournament", *words).cpu
    records = [json.loads(line) for line in league("export").out.splitlines()[-games:]]
    assert not any(record.get("forfeits") for record in records), records
    (moves,) = league.query("SELECT sum(cpu) FROM entry WHERE tournament_id = (SELECT max(id) FROM tournament)")
    return cpu - moves, [record["events"] for record in records]


def check(league, name):
    folder = league.folder / name
    verdict = submit(league, folder)
    assert verdict["verdict"] == "accepted", verdict["detail"]
    games = 100 if name in COUNTED else 4
    cpu, records = tournament(league, f"{name},other", games, jobs=2)
    assert tournament(league, f"{name},other", games, jobs=1)[1] == records
    print(f"{name}: plays, and repeats its games")
    if name in COUNTED:
        one_import = measure(sys.executable, "bot.py", cwd=folder).cpu
        imports = (cpu - tournament(league, "one,other", games, jobs=2)[0]) / one_import
        print(f"{name}: {games} games at two jobs cost {imports:.1f} imports of {one_import:.2f} s")
        assert imports <= MOST_IMPORTS

    league("config", "memory", 16)
    (folder / "bot.py").write_text(f"{BOTS[name]}# changed\n")
    verdict = submit(league, folder)
    assert verdict["verdict"] == "accepted" or verdict["detail"].startswith("memory"), verdict["detail"]
    league("config", "memory", 512)
    if name == "numba":
        (folder / "bot.py").write_text(BOTS[name].replace(')")', ')", cache=True)'))
        assert "Leave out `cache=True`" in (detail := submit(league, folder)["detail"]), detail


def main(names):
    with scratch_league({"one": RANDOM, "other": RANDOM}) as league:
        for name, source in BOTS.items():
            (league.folder / name).mkdir()
            (league.folder / name / "bot.py").write_text(source)
        subprocess.run([sys.executable, "-Pc", MAKE_MODELS], cwd=league.folder, check=True)
        for name in names:
            check(league, name)


if __name__ == "__main__":
    if not BOTS.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    main(sys.argv[1:] or BOTS)
