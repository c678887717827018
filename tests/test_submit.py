import csv
import io
import os
import shutil
from pathlib import Path

import pytest
from conftest import RANDOM, ROOT, write

from mules_league.entry import files

FIRST = "def choose(view):\n    return view.legal_moves[0]\n"


def verdicts(league, *words):
    return [(row["name"], row["version"], row["verdict"]) for row in league.json("submit", *words)]


def test_the_main_job_ranks_a_new_bot_among_the_house_bots_in_both_games(league):
    league("new-bot", "mybot.py")
    assert "mybot@1" in league("submit", "mybot.py").out
    ran = league("run-tournament", "--games", 4)
    assert ran.err.startswith("Tournament 1: 48 games.")
    assert "95% interval" in ran.out
    rows = league.json("leaderboard")
    names = {"mybot", "house-random", "house-greedy", "house-search"}
    for game in ("stubborn-mules", "run-mule-run"):
        assert {row["name"] for row in rows if row["game"] == game and row["games"] == 12} == names
    assert all(row["rating"] == pytest.approx(row["mu"] - 3 * row["sigma"]) for row in rows)
    assert max(map(len, league("leaderboard").out.splitlines())) <= 80
    assert "exists already" in league.refusal("new-bot", "mybot.py")


def test_every_example_passes_the_trial(league):
    rows = league.json("submit", *sorted((ROOT / "data" / "bots").glob("*.py")))
    assert [(row["verdict"], len(row["games"])) for row in rows] == [("accepted", games) for games in (2, 2, 1, 1)]


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("def choose(view)\n    pass\n", "mybot.py, line 1: SyntaxError: expected ':'"),
        ("import no_such_thing\n", "mybot.py, line 1: ModuleNotFoundError"),
        ("def choose(view):\n    return view.hand[0]\n", "Stubborn Mules: mybot.py, line 2: AttributeError"),
        ("GAMES = ['chess']\n" + RANDOM, "GAMES is ['chess']"),
        (RANDOM.encode("utf-16"), "while loading"),
        ("", "choose(view)"),
    ],
)
def test_a_broken_bot_is_refused_with_its_own_error_and_nothing_changes(league, source, told):
    write("mybot.py", source)
    assert told in league.refusal("submit", "mybot.py")
    assert os.listdir() == ["mybot.py"]


def test_a_bot_never_runs_outside_the_sandbox(league, tmp_path):
    write("mybot.py", f"open({str(tmp_path / 'ran')!r}, 'w')\n{RANDOM}")
    assert "PermissionError" in league.refusal("submit", "mybot.py")
    assert "PermissionError" in league.refusal("compare", "mybot.py", "house-random")
    assert not (tmp_path / "ran").exists()


def test_new_source_is_a_new_version_that_replaces_the_old(league):
    write("mybot.py", RANDOM)
    assert verdicts(league, "mybot.py", "mybot.py") == [("mybot", 1, "accepted"), ("mybot", 1, "unchanged")]
    write("mybot.py", FIRST)
    assert verdicts(league, "mybot.py") == [("mybot", 2, "accepted")]
    Path("mybot.py").unlink()  # the league has its own copy
    league("retire", "house-search", "house-greedy")
    league("run-tournament", "--games", 2)
    assert {name for record in league.records() for name in record["players"]} == {"mybot@2", "house-random@1"}


def test_two_students_files_of_one_name_never_replace_each_other(league):
    write("ann/mybot.py", RANDOM), write("bob/mybot.py", FIRST)
    assert "--name" in league.refusal("submit", "ann/mybot.py", "bob/mybot.py")
    assert "belongs to the bot from ann/mybot.py" in league.refusal("submit", "bob/mybot.py")
    assert verdicts(league, "bob/mybot.py", "--name", "bob") == [("bob", 1, "accepted")]
    assert verdicts(league, "bob/mybot.py", "--name", "MyBot") == [("mybot", 2, "accepted")]


def test_a_renamed_bot_keeps_its_file(league):
    write("mybot.py", RANDOM)
    league("submit", "mybot.py"), league("rename", "mybot", "Champion")
    write("mybot.py", FIRST)
    assert verdicts(league, "mybot.py") == [("Champion", 2, "accepted")]


def test_equal_files_are_each_refused_under_their_own_name(league):
    told = league.refusal("submit", write("a.py", "1/0"), write("b.py", "1/0"))
    assert "a.py, line 1" in told and "b.py, line 1" in told


def test_a_project_that_was_moved_keeps_its_bots_names(league, monkeypatch, tmp_path):
    write("old/mybot.py", RANDOM)
    league("submit", "old/mybot.py", "--home", "old/.league")
    shutil.move("old", "new")
    monkeypatch.chdir(tmp_path / "new")
    assert verdicts(league, "mybot.py") == [("mybot", 1, "unchanged")]


def test_submitting_again_brings_a_retired_bot_back(league):
    write("mybot.py", RANDOM)
    league("submit", "mybot.py")
    league("retire", "MYBOT", "house-search")
    assert "Did you mean house-greedy?" in league.refusal("retire", "house-random", "house-gredy")
    assert verdicts(league, "mybot.py", "house-search", "house-random") == [
        ("mybot", 1, "restored"),
        ("house-search", 1, "restored"),
        ("house-random", 1, "unchanged"),
    ]
    assert "is a house bot" in league.refusal("submit", "mybot.py", "--name", "house-search")


def test_files_as_people_save_them_each_get_their_own_verdict(league):
    write("bom.py", b"\xef\xbb\xbf" + RANDOM.replace("\n", "\r\n").encode())
    write("latin.py", b"# coding: cp1252\nassert '\xe9' == '\\u00e9'\n" + RANDOM.encode())
    write("Zoë's bots/my bot.py", RANDOM + "#")
    write("random.py", RANDOM + "##")
    write("team/bot.py", RANDOM + "import helper")
    for clutter in ("helper.py", "random.py", "__pycache__/bot.pyc", ".git/HEAD", "env/pyvenv.cfg"):
        write(f"team/{clutter}", "")
    os.symlink("/nowhere", "team/env/python")
    write("=cmd.py", "1/0")
    paths = ["bom.py", "latin.py", "Zoë's bots/my bot.py", "random.py", "team/bot.py", "team", "=cmd.py", "missing.py"]
    write("team/bot.py", RANDOM)
    rows = list(csv.DictReader(io.StringIO(league("submit", *paths, "--format", "csv", status=1).out)))
    assert [(row["name"], row["verdict"]) for row in rows] == [
        *[(name, "accepted") for name in ("bom", "latin", "my bot", "random", "team", "team")],
        ("'=cmd", "refused"),
        ("missing", "refused"),
    ]
    assert sorted(files.read_source(Path("team")).files) == ["bot.py", "helper.py", "random.py"]


@pytest.mark.parametrize(
    ("link", "target", "submitted"),
    [
        ("team/data.txt", "../secret.py", "team"),
        ("team/sub/up", "../..", "team"),
        ("team/sub/loop", "..", "team"),
        ("team/data.txt", ".league/league.db", "team"),
        ("team/other.py", "../secret.py", "team/other.py"),
    ],
)
def test_a_link_never_pulls_in_the_organisers_files(league, link, target, submitted):
    (
        write("secret.py", RANDOM),
        write("team/bot.py", RANDOM),
        write("team/sub/x", ""),
        write("team/.league/league.db", ""),
    )
    os.symlink(target, link)
    assert "is a link" in league.refusal("submit", submitted)


def test_a_submission_past_the_limits_is_refused(league):
    write("many/bot.py", RANDOM), write("large/bot.py", RANDOM)
    for number in range(files.MAX_FILES):
        write(f"many/{number}", "")
    os.truncate(write("large/weights", ""), 2**40)
    os.mkfifo("pipe.py")
    told = league.refusal("submit", "many", "large", "pipe.py")
    assert all(words in told for words in ("more than 500 files", "larger than 20 MB", "pipe.py is not a bot"))


def test_the_trial_follows_the_leagues_config(league):
    write(
        "mybot.py",
        "def choose(view):\n    assert view.seats == 2 and view.time_left > 2\n    return view.legal_moves[0]",
    )
    league("config", "seats", 3)
    league.refusal("submit", "mybot.py")
    league("config", "seats", 2), league("config", "time", 1)
    league.refusal("submit", "mybot.py")
    league("config", "time", 3)
    league("submit", "mybot.py")


def test_the_trial_is_only_in_the_game_that_the_league_plays_and_the_bot_enters_the_other_too(league):
    league("config", "game", "run-mule-run")
    (row,) = league.json("submit", write("racer.py", "def choose(view):\n    return view.hand and view.legal_moves[0]"))
    assert (row["verdict"], row["games"]) == ("accepted", ["stubborn-mules", "run-mule-run"])
    assert row["detail"].startswith("It had no trial in Stubborn Mules")


def test_markup_and_escapes_from_a_bot_stay_text(league):
    evil = "def choose(view):\n    print('\\x1b]0;x\\x07[blink]')\n    raise ValueError('[/red]\\x1b[2J\\x9b:smile:')"
    write("[bold]x.py", evil), write("\x1b[2J.py", RANDOM)
    refused = league.refusal("submit", "[bold]x.py", "\x1b[2J.py")
    league.field(**{"[bold]x": evil, "[red]": RANDOM})
    shown = league("run-tournament", "--games", 2).out + league("show", "[bold]x").out + league("matches").out
    for text in (refused, shown):
        assert all(words in text for words in ("[bold]x", "[/red]\\x1b[2J\\x9b:smile:", "\\x1b]0;x\\x07[blink]"))
        assert "\x1b" not in text
