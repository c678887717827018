"""A game from another package, installed the way a teacher would."""

import json
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from conftest import RANDOM, ROOT, write

from mules_league import InputError
from mules_league.arena.block import conditions_for
from mules_league.arena.trial import Trial
from mules_league.games import StubbornMules, StubbornMulesState
from mules_league.sandbox.source import Source
from mules_league.settings import Settings

PIG = ROOT / "data" / "pig"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A new environment with the example in it, which also sees this one's packages."""
    folder = tmp_path_factory.mktemp("with-pig")
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for ours in map(Path, site.getsitepackages()):
        for entry in ours.iterdir() if ours.is_dir() else ():
            (packages / entry.name).symlink_to(entry)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--no-deps"]
    subprocess.run([*install, "--target", packages, PIG], check=True)
    return folder / "bin" / "python"


@pytest.fixture
def with_pig(league, python):
    def command(*words, status=0, keys=None):
        ran = subprocess.run(
            [python, "-m", "mules_league", *map(str, words)], input=keys, text=True, capture_output=True
        )
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr * bool(status)

    return command


@pytest.mark.slow
def test_the_example_game_goes_from_submission_to_the_site(league, with_pig):
    write("timid.py", "def choose(view):\n    return view.legal_moves[-1]")
    write("moody.py", "def choose(view):\n    assert view.seats == 2\n    return view.legal_moves[0]")
    assert "config game" in with_pig("submit", PIG / "careful.py", status=1)
    with_pig("submit", "timid.py"), with_pig("config", "game", "pig"), with_pig("config", "debt", 20)
    assert with_pig("submit", PIG / "careful.py", "timid.py", "moody.py").count("Pig") == 3
    with_pig("run-tournament", "--seats", 3, "--games", 30, "--seed", 1)
    with_pig("run-tournament", "--seats", 3, "--games", 30, "--settle", 1, "--max-games", 3)
    with_pig("run-tournament", "--seats", 3, "--games", 33, "--top-up")

    board = [row["name"] for row in json.loads(with_pig("leaderboard", "--format", "json"))]
    assert sorted(board) == ["careful", "house-random", "moody", "timid"]  # the other house bots cannot play it
    assert board[-1] == "moody"
    records = [json.loads(line) for line in with_pig("export").splitlines()]
    for record in records:
        by_name = dict(zip(record["players"], zip(record["scores"], record["ranks"], strict=True), strict=True))
        assert by_name.get("timid@1", [-20])[0] == -20
        assert by_name.get("moody@1", [0, 3])[1] == 3  # a forfeit ranks below any score
        assert record["setup"] == {"debt": 20}

    thrown = next(record["match"] for record in records if "throw" in record["events"])
    replayed = with_pig("replay", thrown)
    assert "the die shows" in replayed and " -20 " in replayed and "Result:" in replayed
    with_pig("site", "out"), with_pig("verify")
    assert "careful@1" in Path("out/pig.html").read_text()
    assert 'id="picture"' in next(Path("out").glob("match-*.html")).read_text()
    (compared,) = json.loads(
        with_pig("compare", "careful", "timid", "--seats", 3, "--max-games", 6, "--format", "json")
    )
    assert compared["first_forfeit"] is None  # the third seat goes to a house bot that can play this game
    assert "Recorded as match" in with_pig("play", "pig", "ann", "careful", keys="2\n")

    # Without the package, the rest of the league still works, and the game's own matches say what they need.
    league("config", "game", "both"), league("record", "run-mule-run", "ann", "bob")
    assert {row["game"] for row in league.json("leaderboard")} == {"run-mule-run"}
    assert "'pig' is not installed" in league.refusal("replay", thrown)
    league("matches"), league("site", "out"), league("show", "timid"), league("standings"), league("verify")


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [(StubbornMules, "deal", lambda *_: [1, 2]), (StubbornMulesState, "scores", property(lambda _: [0.5, 0.5]))],
)
def test_a_game_whose_results_cannot_be_stored_is_told_so_in_the_trial(launcher, monkeypatch, owner, name, value):
    monkeypatch.setattr(owner, name, value)
    launcher.add("bot", Source({"bot.py": RANDOM.encode()}))
    with pytest.raises(InputError, match=rf"\.{name} must give a (dict|list)"):
        Trial(conditions_for("stubborn-mules", Settings(), True), ["bot"], "seed").run(launcher, lambda: None)


@pytest.mark.slow
def test_installing_a_game_changes_no_league_that_does_not_name_it(with_pig):
    with_pig("submit", write("mine.py", RANDOM))
    with_pig("retire", "house-search"), with_pig("run-tournament", "--games", 2)
    assert "pig" not in with_pig("export")
