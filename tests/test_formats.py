"""A league that a released version stored opens whole. scripts/released_league.py makes the fixtures."""

import csv
import gzip
import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import ROOT, write

from mules_league import League
from mules_league.arena.seeds import draws
from mules_league.store.database import Database
from mules_league.store.migrations import schedule_0001
from mules_league.tournament.schedule import tables_of

FIXTURE = ROOT / "tests" / "formats" / "0001"
FILE = Path(".league/league.db")
SAID = json.loads(gzip.decompress((FIXTURE / "said.json.gz").read_bytes()))


@pytest.fixture
def released(league):
    write(FILE, gzip.decompress((FIXTURE / "league.db.gz").read_bytes()))
    return league


def dump():
    with closing(sqlite3.connect(FILE)) as connection:
        return list(connection.iterdump())


def only(new, old):
    """The new value, without the fields that have been added since."""
    if isinstance(old, dict):
        return {key: only(new[key], old[key]) for key in old}
    return [only(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


def test_every_match_tournament_and_finished_standing_is_as_it_was(released):
    assert "Upgrading" in released("matches").err
    assert released("export").out == SAID["export"]
    listings = ["tournaments", "matches --player moody --forfeited", *[f"standings {n}" for n in range(1, 8)]]
    for words in listings:
        old = json.loads(SAID[f"{words} --format json"])
        assert only(released.json(*words.split()), old) == old, words
    assert "--top-up --games 4" in released.refusal("standings", 3, "--format", "csv")  # a challenger's
    for number in (1, 2, 4, 5, 6):
        words = f"standings {number} --format csv"
        old, new = (list(csv.DictReader(io.StringIO(text))) for text in (SAID[words], released(*words.split()).out))
        assert only(new, old) == old
    settings = {row["key"]: row["value"] for row in json.loads(SAID["config --format json"])}
    assert {row["key"]: row["value"] for row in released.json("config") if row["key"] in settings} == settings
    assert [row["kind"] for row in released.json("tournaments")].count("challenger") == 1
    released("verify")


def test_players_keep_their_versions_results_and_forfeits_and_people_their_ratings(released):
    for name in ("ann", "ann@1", "moody", "Cyd"):
        old, new = json.loads(SAID[f"show {name} --format json"]), released.json("show", name)
        for profile in (old, new):  # bots are rated in another way now
            for part in profile["games"] + profile["versions"]:
                part.pop("curve", None), part.pop("ratings", None)
        assert only(new, old) == old
    old, new = (
        {(row["game"], row["name"], row["version"]): row for row in rows}
        for rows in (json.loads(SAID["leaderboard --all --format json"]), released.json("leaderboard", "--all"))
    )
    assert old.keys() == new.keys()
    for key, row in old.items():
        assert [new[key][field] for field in ("games", "forfeits", "active")] == [
            row["games"],
            row["forfeits"],
            row["active"],
        ]
        if row["kind"] == "person":
            assert (new[key]["mu"], new[key]["sigma"]) == pytest.approx((row["mu"], row["sigma"]), abs=0.002)


def test_an_unfinished_tournament_ends_as_it_would_have_whatever_is_planned_today(released, monkeypatch):
    monkeypatch.setattr("mules_league.tournament.schedule.MAX_BLOCK_DEALS", 1)
    released("run-tournament", "--resume", "--jobs", 8)
    old = [json.loads(line) | {"date": None} for line in SAID["resumed"].splitlines()]
    assert [record | {"date": None} for record in released.records("--tournament", 7)] == old
    released("verify")


def test_a_seed_still_names_the_same_games_and_a_sheet_is_still_known(released):
    released("submit", "Crew@1"), released("submit", "Crew@2"), released("retire", "slow")
    assert "repeats tournament 6" not in released("run-tournament", "--games", 2, "--seed", 6).err
    released("rename", "Crew", "team")
    assert (
        "repeats tournament 6" in released("run-tournament", "--games", 6, "--game", "stubborn-mules", "--seed", 6).err
    )
    assert "0 new matches" in released("import", FIXTURE / "season.csv").out


@pytest.mark.parametrize(("bots", "seats", "challenger"), [(9, 2, None), (30, 4, None), (20, 3, None), (40, 3, 5)])
def test_a_seed_still_gives_the_same_tables(bots, seats, challenger):
    old = schedule_0001.stage_of("seed", {"game": range(bots)}, seats, 100, challenger)["tables"]["game"]
    new = tables_of(range(bots), seats, challenger, draws("seed/game"))
    assert (new.circle, new.turns) == (old["circle"], [(list(pattern), turns) for pattern, turns in old["turns"]])


@pytest.mark.parametrize("step", ["Counting tournament 2", "Rating"])
def test_an_upgrade_that_is_killed_changes_nothing(released, step):
    before = dump()
    script = f"""import os, mules_league.progress as p
def track(self, items, total, what):
    if what == {step!r}: os.kill(os.getpid(), 9)
    return items
p.Reporter.track = track
from mules_league import League
League().leaderboard()"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert dump() == before
    assert released("export").out == SAID["export"]


def test_an_upgrade_shows_its_progress_and_two_commands_can_start_it_at_once(released):
    write("copy/league.db", FILE.read_bytes())
    steps = set()
    League("copy", progress=lambda progress: steps.add(progress.what)).tournaments()
    assert "Counting tournament 1" in steps
    both = [released.start("export") for _ in range(2)]
    assert [process.communicate()[0] for process in both] == [SAID["export"]] * 2


def test_an_old_league_that_is_read_only_can_be_read(released, monkeypatch):
    before = FILE.read_bytes()
    monkeypatch.setattr(Database, "_is_writable", lambda _: False)
    assert released("export").out == SAID["export"]
    assert (FILE.read_bytes(), os.listdir(FILE.parent)) == (before, ["league.db"])


def test_a_damaged_match_or_source_does_not_keep_an_old_league_shut(released):
    with closing(sqlite3.connect(FILE)) as connection, connection:
        connection.execute("UPDATE match SET ranks = '[1]' WHERE id = 5")
        connection.execute(
            "UPDATE code SET files = x'c1' WHERE digest = (SELECT digest FROM player WHERE name = 'spins')"
        )
    assert released.json("leaderboard")
    assert all(words in released("verify", status=1).out for words in ("Match 5:", "source of spins@1"))


def test_an_old_backup_can_be_restored(league):
    league("record", "run-mule-run", "ann", "bob")
    league("restore", write("old.db", gzip.decompress((FIXTURE / "league.db.gz").read_bytes())))
    assert league("export").out == SAID["export"]
