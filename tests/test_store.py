import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from conftest import IS_ROOT, RANDOM, transaction, write

from mules_league import League
from mules_league.sandbox.kernel import call
from mules_league.store.rare_tables import SCHEMA

FILE = Path(".league/league.db")


def sql(statement):
    with closing(sqlite3.connect(FILE)) as connection, connection:
        connection.execute(statement)


@pytest.fixture
def played(league):
    league.field(a=RANDOM, b=RANDOM, c=RANDOM)
    league("run-tournament", "--games", 6, "--seed", 1)
    return league


def test_the_migrations_build_exactly_the_tables(league):
    with transaction() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), SCHEMA) == []


def test_commands_that_only_read_create_nothing(league):
    for command in ("leaderboard", "matches", "tournaments"):
        assert league.json(command) == []
    league("export"), league("config"), league("show", "house-search")
    for words in (["standings"], ["verify"], ["backup", "x"], ["replay", 1], ["void", 1], ["rename", "a", "b"]):
        league.refusal(*words)
    assert os.listdir() == []


def test_the_league_is_found_by_flag_then_variable_then_the_nearest_folder_above(league, monkeypatch, tmp_path):
    def track(*words):
        return league.json(*words, "config", "track")[0]["value"]

    league("config", "track", 5)
    league("config", "track", 6, "--home", "by flag?#%")
    monkeypatch.chdir(write("deep/down/x", "").parent)
    assert track() == 5
    monkeypatch.setenv("LEAGUE_HOME", str(tmp_path / "other"))
    assert (track(), track("--home", tmp_path / "by flag?#%")) == (10, 6)


@pytest.mark.parametrize(
    ("key", "value"), [("time", "nan"), ("time", "0"), ("seats", "7"), ("track", "2.5"), ("board", "x"), ("x", "1")]
)
def test_a_bad_setting_is_refused(league, key, value):
    assert key in league.refusal("config", key, value)


def test_config_keeps_a_board_whose_file_is_gone(league):
    write("mine.toml", 'mud_from_row = 3\nrows = [".. .. .. ..", "R< Y> B<", "G< W> R< Y>", "B< G> R<", "Y< B> G< W>"]')
    league("config", "board", "mine.toml"), league("config", "game", "Run, Mule, Run")
    os.remove("mine.toml")
    league("run-tournament", "--games", 2)
    assert {record["setup"]["board"]["name"] for record in league.records()} == {"mine"}


def test_voiding_a_tournament_takes_it_out_of_the_ratings_and_can_be_undone(played):
    first = played.ratings()
    played("run-tournament", "--games", 4)
    both = played.ratings()
    played("void", "--tournament", 2)
    assert (played.ratings(), len(played.records())) == (first, 36)
    assert "void" in played("standings", 2).out
    played("void", "--tournament", 2, "--undo")
    assert played.ratings() == both


def test_a_void_tournament_can_be_played_again_but_never_counts_twice(played):
    first = played.ratings()
    played("void", "--tournament", 1)
    played("run-tournament", "--games", 6, "--seed", 1)
    assert played.ratings() == first
    assert "count twice" in played.refusal("void", "--tournament", 1, "--undo")


def test_voiding_one_game_of_a_tournament_mends_standings_and_ratings(played):
    before = played.json("standings"), played.ratings()
    played("void", 3)
    assert sum(row["games"] for row in played.json("standings")) == 70
    assert sum(games for _, _, games in played.ratings().values()) == 70
    played("verify"), played("void", 3, "--undo")
    assert played.ratings() == before[1]
    for row, old in zip(played.json("standings"), before[0], strict=True):
        assert row.pop("versus") == old.pop("versus")
        assert row == pytest.approx(old, abs=1e-12)


@pytest.mark.parametrize(
    ("tampering", "told", "repairable"),
    [
        ("UPDATE rating SET mu = mu + 0.001 WHERE player_id = 4", "Rating of a@1", True),
        ("DELETE FROM rating", "Rating of c@1", True),
        ("UPDATE entry SET tally = '{}' WHERE player_id = 5", "standing of b@1", True),
        ("DELETE FROM entry WHERE player_id = 5", "standing of b@1", True),
        ("DELETE FROM pairing WHERE a = 4", "sums for each pair", True),
        ("UPDATE pairing SET points = points + 1", "sums for each pair", True),
        ("DELETE FROM appearance", "74 wrong entries", True),
        ("UPDATE appearance SET lost = 0", "index from players", True),
        ("DELETE FROM curvepoint", "curve of ann", True),
        ("UPDATE curvepoint SET mu = 0", "curve of bob", True),
        ("UPDATE tournament SET games = 30", "planned 30 games, but 36 are stored", False),
        ("UPDATE file SET content = x'00'", "source of a@1", False),
        ("UPDATE entry SET tally = 'rubbish'", "standing of b@1", True),
        ("UPDATE rating SET mu = 'x'", "no rating", True),
        ("UPDATE rating SET clear_of = NULL", "not all that is stored with it", True),
        ("UPDATE match SET ranks = '[1,1]' WHERE id = 2", "Match 2: its moves give", False),
        ("UPDATE match SET events = x'920000' WHERE id = 3", "Match 3: it does not replay", False),
        ("UPDATE match SET events = x'90' WHERE id = 4", "Match 4: its moves stop", False),
        ("DELETE FROM match WHERE id = 5", "played 36 games, but 35 are stored", False),
    ],
)
def test_verify_reports_any_difference(played, tampering, told, repairable):
    played("record", "run-mule-run", "ann", "bob"), played("verify")
    sql(tampering)
    assert told in played("verify", status=1).out
    played("verify", "--repair", status=0 if repairable else 1)


@pytest.mark.parametrize("damage", ["players = '[4,99]'", "ranks = '[1]'", "events = x'00'"])
def test_a_damaged_match_is_named_and_can_be_voided(played, damage):
    sql(f"UPDATE match SET {damage} WHERE id = 2")
    assert "Match 2:" in played("verify", status=1).out
    played("void", 2), played("verify", "--repair")
    assert sum(games for _, _, games in played.ratings().values()) == 70


def test_a_backup_is_a_whole_league_and_overwrites_nothing(played):
    played("backup", "copy/league.db")
    assert played.records("--home", "copy") == played.records()
    assert "exists already" in played.refusal("backup", FILE)
    played("run-tournament", "--games", 2, "--home", "copy")


@pytest.mark.parametrize(
    "spoil", [lambda: None, lambda: FILE.write_bytes(b"rubbish" * 999), lambda: os.truncate(FILE, 20_000), FILE.unlink]
)
def test_restore_brings_back_the_backup_though_a_killed_command_left_its_log(played, spoil):
    played("backup", "spring.db")
    records = played.records()
    script = "import os, sqlite3; c = sqlite3.connect('.league/league.db'); c.execute('DELETE FROM match'); c.commit()"
    subprocess.run([sys.executable, "-c", f"{script}; os._exit(0)"], check=True)
    assert os.path.getsize(f"{FILE}-wal")
    spoil()
    played("restore", "spring.db"), played("verify")
    assert played.records() == records


def test_restore_keeps_what_it_replaces_and_is_safe_beside_a_reader(played):
    played("backup", "spring.db"), played("record", "run-mule-run", "ann", "bob")
    reading = League().export()
    next(reading)
    former = played("restore", "spring.db").out.split()[-1]
    assert (len(list(reading)), len(played.records())) == (36, 36)
    played("restore", former)
    assert len(played.records()) == 37


def test_restore_refuses_what_is_no_sound_backup_and_changes_nothing(played):
    played("backup", "torn.db"), played("backup", "spring.db")
    os.truncate("torn.db", 20_000)
    for file in ("torn.db", write("empty.db", ""), write("notes.txt", "notes"), "missing.db", ".league", FILE):
        played.refusal("restore", file)
    with League()._database.tournament_lock():
        assert "Another tournament is running" in played.refusal("restore", "spring.db")
    assert sorted(os.listdir(".league")) == ["league.db", "tournament.lock"]
    assert len(played.records()) == 36


def test_a_file_is_stored_once_however_many_versions_have_it(league):
    write("big/weights", os.urandom(2_000_000))
    for version in range(3):
        write("big/bot.py", f"{RANDOM}#{version}")
        league("submit", "big")
    assert FILE.stat().st_size < 2_500_000


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda: sql("UPDATE alembic_version SET version_num = '9999'"), "newer version"),
        (lambda: FILE.write_bytes(b"not a database" * 100), "damaged"),
        (lambda: os.truncate(FILE, 20_000), "damaged"),
        (lambda: sql("DROP TABLE alembic_version"), "not a league"),
    ],
)
def test_a_file_that_cannot_be_used_gives_a_clear_error_and_is_left_alone(played, spoil, told):
    spoil()
    before = FILE.read_bytes()
    for words in (["leaderboard"], ["run-tournament"], ["record", "run-mule-run", "ann", "bob"], ["verify"]):
        assert told in played.refusal(*words)
    assert FILE.read_bytes() == before


def test_a_command_that_waits_for_another_can_be_interrupted_and_otherwise_goes_on(played):
    with transaction():
        waiting, patient = (played.start("record", "run-mule-run", "ann", name) for name in ("bob", "cy"))
        for process in (waiting, patient):
            assert "Waiting for another command" in process.stderr.readline()
        waiting.send_signal(signal.SIGINT)
        waiting.communicate(timeout=20)
    patient.communicate()
    assert (waiting.returncode, patient.returncode) == (130, 0)
    assert [record["players"] for record in played.records("--people")] == [["ann", "cy"]]


def test_a_read_only_league_can_be_read_and_refuses_a_change(played):
    def without_roots_override():
        if IS_ROOT:
            call("prctl", 24, 1, 0, 0, 0)  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE

    def run(*words):
        return "".join(played.start(*words, preexec_fn=without_roots_override).communicate())

    FILE.chmod(0o444), FILE.parent.chmod(0o555)
    try:
        assert "a@1" in run("leaderboard")
        assert "is read-only" in run("record", "run-mule-run", "ann", "bob")
        assert "is read-only" in run("run-tournament")
    finally:
        FILE.parent.chmod(0o755)
    assert sorted(os.listdir(FILE.parent)) == ["league.db", "tournament.lock"]


@pytest.mark.slow
def test_a_disk_that_fills_up_stops_the_run_and_harms_nothing(played):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000))

    run = played.start("run-tournament", "--games", 400, preexec_fn=small_disk)
    errors = run.communicate()[1]
    assert run.returncode == 1
    assert "disk is full" in errors and "--resume" in errors and "Traceback" not in errors
    played("verify"), played("run-tournament", "--resume")
    assert len(played.records()) == 36 + 2400
