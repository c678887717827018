"""`League`, as a Python program meets it."""

import inspect
import os
import re
import signal
import threading

import pytest
import typer.main
from conftest import RANDOM, ROOT, write
from msgspec import to_builtins

from mules_league import ConflictError, InputError, League, NotFoundError, StoreError
from mules_league.cli.app import app_for


def test_the_manuals_page_runs_and_gives_the_commands_leaderboard(league, capsys):
    write("mybot.py", RANDOM)
    page = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S):
        exec(code.replace("games=100", "games=6"), page)
        if "rows" not in page:
            page["rows"], printed = page["league"].leaderboard(game="stubborn-mules"), capsys.readouterr()
    league("submit", "mybot.py"), league("run-tournament", "--game", "stubborn-mules", "--games", 6, "--seed", 1)
    rows = league.json("leaderboard", "--game", "stubborn-mules")
    assert to_builtins(page["rows"]) == rows
    assert printed == ("".join(f"{row['rank']} {row['name']} {row['rating']}\n" for row in rows), "")


@pytest.mark.parametrize("name", sorted(typer.main.get_command(app_for([])).commands.keys() - {"serve"}))
def test_every_command_is_a_method_that_takes_its_options(name):
    method = getattr(League, {"import": "import_sheet"}.get(name, name.replace("-", "_")))
    parameters = inspect.signature(method).parameters
    options = [
        p.opts[0] for p in typer.main.get_command(app_for([])).commands[name].params if p.opts[0].startswith("--")
    ]
    wanted = {"import_" if option == "--import" else option[2:].replace("-", "_") for option in options}
    wanted -= {"format", "step", "yes"}  # these are for a screen
    settings = {setting.key for setting in League("nowhere").config()} if "settings" in parameters else set()
    assert wanted <= parameters.keys() | settings


def test_errors_have_kinds_and_speak_of_methods_and_keywords(league):
    api = League()
    with pytest.raises(NotFoundError, match=r"no match 7\. `matches\(\)` lists them"):
        api.replay(7)
    with pytest.raises(ConflictError, match=r"play with `seats=3`"):
        api.run_tournament(seats=4)
    with pytest.raises(InputError, match="no setting 'gmaes'"):
        api.run_tournament(gmaes=4)
    with pytest.raises(ValueError, match="`jobs` must be from 1"):
        api.run_tournament(jobs=0)
    with pytest.raises(NotFoundError):
        api.export(tournament=1)
    assert os.listdir() == []
    write(".league/league.db", "not a database" * 100)
    with pytest.raises(StoreError, match=r"`restore\(FILE\)`"):
        api.leaderboard()


@pytest.mark.slow
def test_progress_is_reported_in_any_thread_and_an_error_in_it_keeps_the_games(league):
    league.field(a=RANDOM, b=RANDOM)
    heard, notes = [], []
    api = League(progress=heard.append, notes=notes.append)
    thread = threading.Thread(target=lambda: api.run_tournament(games=20))
    thread.start(), thread.join()
    playing = [progress for progress in heard if progress.what == "Playing"]
    assert [(p.done, p.total, p.ended) for p in (playing[0], playing[-1])] == [(0, 40, False), (40, 40, True)]
    assert str(notes[0]) == "Tournament 1: 40 games."

    def impatient(progress):
        if progress.what == "Playing" and progress.done > 300 and not progress.ended:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        League(progress=impatient).run_tournament(games=1000, jobs=1)
    assert 0 < api.tournaments()[0].games < 2000
    assert api.run_tournament(resume=True).tournament.games == 2000


def test_a_ctrl_c_at_the_very_end_of_a_run_still_reaches_the_program(league):
    def interrupt(progress):
        if progress.what == "Playing" and progress.ended:
            signal.raise_signal(signal.SIGINT)

    league.field(a=RANDOM, b=RANDOM)
    with pytest.raises(KeyboardInterrupt):
        League(progress=interrupt).run_tournament(games=2)
    assert League().tournaments()[0].status == "rated"


def test_a_program_can_play_for_a_person(league):
    changes = League().play("ann", "house-random", game="run-mule-run", seed=1, choose=lambda view: view.legal_moves[0])
    assert sorted((change.name, change.fixed) for change in changes) == [("ann", False), ("house-random@1", True)]


def test_only_the_store_uses_a_session_and_only_the_library_opens_one():
    for file in (ROOT / "mules_league").rglob("*.py"):
        folder, code = file.relative_to(ROOT).parts[1], file.read_text()
        assert folder == "store" or not re.search(r"session\.\w+\(", code), file
        assert folder != "cli" or "_database" not in code, file
