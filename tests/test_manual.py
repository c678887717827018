"""The manual and the help stay true."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
from conftest import RANDOM, ROOT, write

from mules_league.cli.app import COMMANDS, app_for
from mules_league.settings import options

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs" / "commands.md").read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def check_options(line):
    _, name, *words = shlex.split(line, comments=True)
    known = {
        option for parameter in typer.main.get_command(app_for([])).commands[name].params for option in parameter.opts
    }
    assert {word for word in words if word.startswith("--")} <= known, line


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_in_the_manual_and_has_an_example_in_its_help(league, command):
    assert f"| `league {command}" in REFERENCE
    examples = re.findall(rf"^ +(league {command}\b.*)", league(command, "--help").out.partition("Example:")[2], re.M)
    assert examples
    for example in examples:
        check_options(example)


def test_every_setting_is_in_the_manual():
    assert [key for key in options() if f"| `{key}` |" not in REFERENCE] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_command_lines_in_the_manual_are_real(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / file).read_text(), re.M)
        assert anchor in ["", *[re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]]
    for line in re.findall(r"^league [^&\n]*", "".join(blocks(page, "sh")), re.M):
        check_options(line)


def test_the_page_on_writing_a_bot_runs(league):
    examples = blocks(ROOT / "README.md", "python") + blocks(ROOT / "docs" / "bots.md", "python")
    bots = [write(f"bot{number}.py", code) for number, code in enumerate(examples) if "def choose" in code]
    assert [row["verdict"] for row in league.json("submit", *bots)] == ["accepted"] * 4
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--games", 2)
    page = {}
    exec("\n".join(examples), page)
    assert [test() for name, test in page.items() if name.startswith("test_")] == [None, None]


def test_the_sheets_in_the_manual_import_as_one_match(league):
    for sheet in blocks(ROOT / "docs" / "club.md", "csv"):
        league("import", write("sheet.csv", sheet))
    assert [record["scores"] for record in league.records()] == [[4, 1]]


def test_help_does_not_load_sqlmodel():
    ran = subprocess.run([sys.executable, "-X", "importtime", "-m", "mules_league", "--help"], capture_output=True)
    assert b"run-tournament" in ran.stdout
    assert b"sqlmodel" not in ran.stderr


@pytest.mark.parametrize(
    ("typed", "offered"), [("league lea", "leaderboard"), ("league export --game st", "stubborn-mules")]
)
def test_shell_completion(typed, offered):
    asking = {"_LEAGUE_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    command = Path(sys.executable).with_name("league")
    assert subprocess.check_output([command], env=os.environ | asking, text=True).split() == [offered]
