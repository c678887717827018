"""Finding the bot in whatever a student hands in."""

import json
import os
import shutil
import stat
import struct
import zipfile
from pathlib import Path

import pytest
from conftest import RANDOM, write, zipped

from mules_league import InputError
from mules_league.bots import HOUSE, STARTER
from mules_league.entry.files import read_source
from mules_league.entry.likeness import likeness_of
from mules_league.sandbox.source import Source


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "def choose is below"}, *code]})


def either_way(files, form):
    if form == "zip":
        return write("hand in.zip", zipped(files))
    for name, content in files.items():
        write(f"hand in/{name}", content)
    return Path("hand in")


@pytest.mark.parametrize("form", ["zip", "folder"])
@pytest.mark.parametrize(
    ("files", "filename", "others"),
    [
        ({"bot.py": RANDOM, "old/bot.py": "", "old.py": RANDOM}, "bot.py", ["old.py", "old/bot.py"]),
        ({"README.md": "", "project/src/bot.py": RANDOM, "project/src/w/1.txt": ""}, "bot.py", ["w/1.txt"]),
        ({"Zoë's player.py": RANDOM, "util.py": "x = 1"}, "Zoë's player.py", ["util.py"]),
        ({"mine.py": f"import base\n{RANDOM}", "base.py": "class Bot: pass"}, "mine.py", ["base.py"]),
        (
            {"mine.py": RANDOM, "test_mine.py": "def choose(v): 1", "train.py": "import mine"},
            "mine.py",
            ["test_mine.py", "train.py"],
        ),
        ({"a/mine.py": RANDOM, "a copy/mine.py": RANDOM}, "mine.py", []),
        (
            {
                "x/bot.py": RANDOM,
                "__MACOSX/x/._bot.py": "",
                "x/.DS_Store": "",
                "x/v/pyvenv.cfg": "",
                "x/v/lib/bot.py": "",
            },
            "bot.py",
            [],
        ),
        (
            {"final.zip": zipped({"really final.zip": zipped({"a\\bot.py": RANDOM, "a\\n.txt": ""})})},
            "bot.py",
            ["n.txt"],
        ),
        ({"bot.py": RANDOM, "book.zip": zipped({"bot.py": ""})}, "bot.py", ["book.zip"]),
        ({"Untitled.ipynb": notebook(RANDOM.rstrip())}, "Untitled.py", []),
        (
            {"me.py": RANDOM, "Untitled.ipynb": "", "me.ipynb": notebook(f"#\n{RANDOM}")},
            "me.py",
            ["Untitled.ipynb", "me.ipynb"],
        ),
        ({"broken.zip": "PK", "good.zip": zipped({"bot.py": RANDOM})}, "bot.py", []),
        ({"test_bot.py": RANDOM, "util.py": ""}, "test_bot.py", ["util.py"]),
        ({"x/pyvenv.cfg": "", "x/lib/site.py": "", "x/bot.py": RANDOM}, "bot.py", []),
    ],
)
def test_the_bot_is_found_with_all_that_lies_beside_it(league, form, files, filename, others):
    source = read_source(either_way(files, form))
    assert RANDOM.encode() in source.files["bot.py"]
    assert (source.filename, sorted(source.files.keys() - {"bot.py"})) == (filename, others)


@pytest.mark.parametrize("form", ["zip", "folder"])
@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"v1.py": RANDOM, "v2.py": RANDOM + "#"}, "could be the bot: v1.py, v2.py"),
        ({"starter/bot.py": RANDOM, "mine.py": RANDOM + "#"}, "could be the bot: mine.py, starter/bot.py"),
        ({"report.pdf": "", "a.py": "", "b.py": ""}, "It has a.py, b.py, report.pdf"),
        ({"bot.zip": "not a zip"}, "bot.zip is not a whole zip"),
        ({"main.py": RANDOM, "bot.py/notes.txt": ""}, "a folder called bot.py"),
        ({"bot.ipynb": "{"}, "cannot be read as a notebook"),
        ({"a/" * 50 + "bot.py": RANDOM}, "more than 40 folders deep"),
        ({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"e.zip": zipped({})})})})})}, "4 deep"),
    ],
)
def test_a_hand_in_without_one_clear_bot_is_refused_with_its_cause(league, form, files, told):
    with pytest.raises(InputError, match=told):
        read_source(either_way(files, form))


def test_an_archive_cannot_reach_outside_itself_or_unpack_to_more_than_it_says(league):
    link = zipfile.ZipInfo("secret.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    bomb = zipped({"bot.py": RANDOM, "zeros": bytes(21 * 2**20)})
    liar = bomb.replace(struct.pack("<I", 21 * 2**20), struct.pack("<I", 10))
    for archive, told in (
        (zipped({"bot.py": RANDOM, "../../escaped.py": ""}), "leads out of it"),
        (zipped({"bot.py": RANDOM, link: "/etc/passwd"}), "is a link"),
        (bomb, "larger than 20 MB"),
        (liar, "damaged"),
        (zipped({"bot.py": RANDOM}, zipfile.ZIP_BZIP2), "unusual compression"),
        (zipped({"bot.py": RANDOM})[:-30], "not a whole zip"),
        (zipped({"bot.py": RANDOM, "n" * 300: ""}), "too long"),
    ):
        assert told in league.refusal("submit", write("mine.zip", archive))
    assert os.listdir() == ["mine.zip"]
    assert list(read_source(write("rooted.zip", zipped({"/tmp/bot.py": RANDOM}))).files) == ["bot.py"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_an_accent_survives_a_zip_that_does_not_name_its_encoding(league, encoding):
    name = "zoë.txt".encode(encoding)
    archive = zipped({"bot.py": RANDOM, "x" * len(name): ""}).replace(b"x" * len(name), name)
    assert "zoë.txt" in read_source(write("mine.zip", archive)).files


def test_a_notebook_plays_without_its_magics_and_a_zip_gives_its_name(league):
    cells = (
        "!pip install numpy\n%matplotlib inline",
        "%%bash\nls -l",
        "if True:\n    %time 1\nx = (7\n% 3)",
        f"%%time\n{RANDOM}",
    )
    write("Ann's bot.ipynb", notebook(*cells)), write("bob.zip", zipped({"src/player.py": RANDOM}))
    write("gh/cy/src/bot.py", RANDOM), write("gh/di/src/bot.py", RANDOM)
    rows = league.json("submit", "Ann's bot.ipynb", "bob.zip", "gh/cy/src", "gh/di/src")
    assert [(row["name"], row["verdict"]) for row in rows] == [
        (name, "accepted") for name in ("Ann's bot", "bob", "cy", "di")
    ]


def test_tomorrows_download_is_unchanged_and_a_refused_version_leaves_the_old_one_playing(league):
    league("submit", write("monday/ann.py", RANDOM))
    shutil.copytree("monday", "tuesday")
    assert "Unchanged" in league("submit", "tuesday/ann.py").out
    assert "belongs to the bot from monday/ann.py" in league.refusal("submit", write("tuesday/ann.py", RANDOM + "#"))
    assert "The earlier version, ann@1, plays on." in league.refusal("submit", write("monday/ann.py", "1/0"))


def test_source_writes_out_exactly_what_was_submitted(league):
    files = {"player.py": RANDOM.replace("\n", "\r\n").encode(), "data/book.bin": bytes(range(256))}
    league("submit", write("ann.zip", zipped(files))), league("submit", write("ann.zip", zipped({"bot.py": RANDOM})))
    league("source", "ann@1", "out")
    assert {str(path.relative_to("out")): path.read_bytes() for path in Path("out").rglob("*.*")} == files
    assert read_source(Path("out")).digest() == league.json("show", "ann")["versions"][0]["source_hash"]
    assert "not an empty folder" in league.refusal("source", "ann", "out")


def likeness(code, **files):
    return likeness_of(Source({"bot.py": code.encode(), **{name: text.encode() for name, text in files.items()}}))


def test_comments_and_layout_do_not_hide_a_copy_but_other_code_or_data_is_no_copy():
    copy = '"""Mine."""\nimport random  # luck\n\n\n'
    copy += 'def choose( view ):\n\t"""Pick."""\n\treturn random.choice(\nview.legal_moves)'
    assert likeness(copy, **{"notes.txt": "by Bob", "__init__.py": ""}) == likeness(RANDOM)
    others = likeness(RANDOM.replace("choice", "sample")), *[likeness("open('w.txt')", **{"w.txt": n}) for n in "12"]
    assert (
        len(
            {
                *others,
                likeness(RANDOM),
                likeness("-" * 20_000 + "1"),
                likeness("1" + "+1" * 2000),
                likeness("0x" + "f" * 5000 + "+1"),
            }
        )
        == 7
    )


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("# all my own work\n" + HOUSE["house-search"].read_text(), "a copy of house-search"),
        (STARTER.read_text(), "a copy of the starter"),
        ("from mules_league.bots.house_greedy import choose", "only an import of house-greedy"),
        (
            "from mules_league.bots import house_search as h\ndef choose(v): return h.choose(v)",
            "only an import of house-search",
        ),
        ("from mules_league.bots import house_search as h\ndef choose(v): return h.choose(v) if v.seat else 1", ""),
    ],
    ids=range(5),
)
def test_a_copy_or_a_bare_import_of_a_house_bot_is_noticed(code, told):
    assert likeness(code).borrowed == told
