"""Bots as people write them: with data, packages and libraries. The heavy ones are in scripts/check-libraries.py."""

import io
import json
import shutil
import sqlite3
import subprocess
import sysconfig
from contextlib import closing

import numpy as np
import pytest
from conftest import RANDOM, write
from sandboxing import block, text, trial

from mules_league.sandbox import launcher as launching
from mules_league.sandbox.installation import Installation
from mules_league.sandbox.launcher import Launcher

FIRST = "def choose(view):\n    return view.legal_moves[0]\n"


def plays(launcher, bot, **settings):
    forfeit = trial(launcher, bot, **settings).forfeit
    assert forfeit is None, forfeit.detail
    return True


@pytest.mark.parametrize(
    ("bot", "files"),
    [
        ("from .brain import choose", {"brain.py": "from .deep.er import choose", "deep/er.py": FIRST}),
        ("from . import brain\nchoose = brain.choose", {"brain.py": FIRST}),
        ("from bot import choose", {"bot/__init__.py": "from .brain import choose", "bot/brain.py": FIRST}),
        ("from bot.brain import choose", {"bot/brain.py": FIRST}),
        ("from .bot.brain import choose", {"bot/brain.py": FIRST}),
        ("import sys\nsys.path.insert(0, '.')\nfrom bot.brain import choose", {"bot/brain.py": FIRST}),
        (FIRST, {"bot/__init__.py": ""}),
        (f"N = 1\nimport helper\n{FIRST}", {"helper.py": "from bot import N", "bot/weights": ""}),
    ],
)
def test_a_bots_modules_can_be_laid_out_in_the_usual_ways(launcher, bot, files):
    assert plays(launcher, text(bot, **files))


@pytest.mark.parametrize(
    "bot",
    [
        "import cfg as a\nfrom . import cfg as b",
        "from . import cfg as a\nimport cfg as b",
        "import pack.part as a\nfrom .pack import part as b",
        "from .pack.part import TABLE as a\nfrom pack.part import TABLE as b",
        "from .plain import part as a\nimport plain.part as b",
        "import cfg as a\nfrom helper import cfg as b",
        "a = pack = []\nimport pack.part as _\nb = pack",
    ],
)
def test_a_module_is_loaded_once_however_it_is_named(either_kernel, launcher, bot):
    files = dict.fromkeys(["cfg.py", "pack/part.py", "plain/part.py"], "TABLE = []")
    files |= {"pack/__init__.py": "from . import part", "helper.py": "from . import cfg"}
    assert plays(launcher, text(f"{bot}\nassert a is b\n{FIRST}", **files))


def test_a_bots_packages_give_their_data_and_list_their_modules(launcher):
    bot = """import pkgutil
from importlib.resources import files
assert pkgutil.get_data("brain", "weights") == files("brain").joinpath("weights").read_bytes() == b"1"
assert pkgutil.get_data(__name__, "book") == files(__package__).joinpath("book").read_bytes() == b"2"
assert files("data").joinpath("table").read_text() == files("brain.more").joinpath("table").read_text() == "3"
import brain
assert [module.name for module in pkgutil.iter_modules(brain.__path__)] == ["part"]
"""
    files = {"brain/__init__.py": "", "brain/part.py": "", "brain/weights": "1", "book": "2"}
    assert plays(launcher, text(bot + FIRST, **files, **{"data/table": "3", "brain/more/table": "3"}))


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_compiled_extension_in_the_bots_folder_can_be_imported(launcher, tmp_path):
    code = """#include <Python.h>
static struct PyModuleDef fast = {PyModuleDef_HEAD_INIT, "fast", 0, -1, 0};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&fast); }"""
    write(tmp_path / "fast.c", code)
    command = ["cc", "-shared", "-fPIC", "-I", sysconfig.get_path("include"), "fast.c", "-o", "fast.so"]
    subprocess.run(command, cwd=tmp_path, check=True)
    tagged = f"pack/fast{sysconfig.get_config_var('EXT_SUFFIX')}"
    files = dict.fromkeys(["fast.so", tagged, "engine.so"], (tmp_path / "fast.so").read_bytes())
    files |= {"pack/fast.py": "1 / 0", "engine.py": ""}
    bot = "import engine, fast, pack.fast\nfrom . import fast as again\nassert again is fast\n"
    assert plays(launcher, text(bot + FIRST, **files))


def test_a_mapped_array_and_a_database_can_be_read(launcher, tmp_path):
    np.save(table := io.BytesIO(), np.arange(5))
    with closing(sqlite3.connect(tmp_path / "book.db")) as book:
        book.executescript("CREATE TABLE book (move); INSERT INTO book VALUES (7)")
    bot = """import numpy, os, sqlite3
assert numpy.load("table.npy", mmap_mode="r")[3] == 3 and len(open("/dev/urandom", "rb").read(4)) == 4
for name in ("book.db", "file:book.db?mode=ro", "file:book.db?immutable=1"):
    assert sqlite3.connect(name, uri=True).execute("SELECT move FROM book").fetchall() == [(7,)]
"""
    files = {"table.npy": table.getvalue(), "book.db": (tmp_path / "book.db").read_bytes()}
    assert plays(launcher, text(bot + FIRST, **files))


def test_a_mapped_file_does_not_count_as_memory(launcher):
    bot = "import mmap\nf = open('data')\nmaps = [mmap.mmap(f.fileno(), 0, prot=mmap.PROT_READ) for _ in range(20)]\n"
    assert plays(launcher, text(bot + FIRST, data=bytes(2**22)), memory=16)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_c_library_in_the_bots_folder_works(launcher, tmp_path):
    write(tmp_path / "engine.c", "int pick(int moves) { return moves - 1; }")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "engine.c", "-o", "engine.so"], cwd=tmp_path, check=True)
    bot = """import ctypes
engine = ctypes.CDLL("./engine.so")
def choose(view):
    return view.legal_moves[engine.pick(len(view.legal_moves))]"""
    assert plays(launcher, text(bot, **{"engine.so": (tmp_path / "engine.so").read_bytes()}))


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("import threading; threading.Thread().start()", "may not start threads"),
        ("import concurrent.futures as f; f.ThreadPoolExecutor().submit(id, 1)", "may not start threads"),
        ("import concurrent.futures as f; f.ProcessPoolExecutor().submit(id, 1)", "may not start processes"),
        ("import multiprocessing; multiprocessing.Pool(2)", "may not start processes"),
        ("import subprocess; subprocess.run(['./engine'])", "may not start processes"),
        ("import os; os.fork()", "may not start processes"),
        ("import logging; logging.basicConfig(filename='bot.log')", "log with `print`"),
        ("import tempfile; tempfile.NamedTemporaryFile()", "Keep data in memory"),
        ("import os; os.mkdir('cache')", "may not write files"),
        ("import sqlite3; sqlite3.connect('new.db')", "may only read a database"),
        ("import resource; resource.setrlimit(resource.RLIMIT_STACK, (2**29, -1))", "`sys.setrecursionlimit` is"),
        ("import mmap; mmap.mmap(-1, 4096)", "flags=mmap.MAP_PRIVATE"),
        ("from mmap import mmap; f = open('bot.py'); mmap(f.fileno(), 0)", "access=mmap.ACCESS_READ"),
        ("import os; os.nice(1)", "change how the system runs it"),
        ("import socket; socket.socket()", "may not use the network"),
        (f"open({__file__!r})", "may read only its own folder"),
    ],
)
def test_what_is_refused_names_the_rule_and_another_way(launcher, code, advice):
    forfeit = trial(launcher, text(code)).forfeit
    assert advice in forfeit.detail.splitlines()[1], forfeit.detail


def test_the_advice_on_recursion_and_mapping_works(launcher):
    bot = """import mmap, sys
sys.setrecursionlimit(10**6)
def depth(n): return n and 1 + depth(n - 1)
assert depth(200_000) == 200_000
mmap.mmap(-1, 4096, flags=mmap.MAP_PRIVATE)[0] = 1
with open("bot.py") as file:
    assert mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)[:6] == b"import"
"""
    assert plays(launcher, text(bot + FIRST))


@pytest.mark.parametrize(
    "code",
    [
        "raise ValueError('cannot allocate the budget among moves')",
        "raise RuntimeError('my table is out of memory')",
        "assert False, 'Operation not permitted'",
        "{}['unable to allocate a move']",
        "import os; print('budget allocation failed'); os._exit(1)",
    ],
)
def test_a_bots_own_words_are_not_taken_for_a_limit_or_a_rule(launcher, code):
    forfeit = trial(launcher, text(code)).forfeit
    assert forfeit.reason == "crash"
    assert "A bot may" not in forfeit.detail


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A further folder of installed packages, as uv adds one."""
    (folder := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(folder)
    return folder


@pytest.fixture
def late_launcher(site):
    """One that is made after the test has installed its packages."""
    made = []
    yield lambda: made.append(Launcher()) or made[-1]
    for launcher in made:
        launcher.close()


def test_a_plain_folder_hides_no_installed_package(either_kernel, site, late_launcher):
    for module in ("paint/__init__", "paint/text", "spread/theirs"):
        write(site / f"{module}.py", "MINE = False")
    bot = """import paint.text as theirs, spread.theirs, spread.mine, wsgiref.util
from .paint.notes import MINE
assert MINE and spread.mine.MINE and not theirs.MINE and not spread.theirs.MINE
"""
    files = dict.fromkeys(["paint/notes.py", "paint/text.py", "spread/mine.py", "wsgiref/util.py"], "MINE = True")
    assert plays(late_launcher(), text(f"{bot}wsgiref.util.guess_scheme\n{FIRST}", **files))


def test_a_library_is_imported_once_for_all_later_processes(either_kernel, site, late_launcher):
    write(site / "heavy/__init__.py", "")
    write(site / "heavy/part.py", "import os\nIMPORTED_BY = os.getpid()")
    bot = text(f"import heavy.part, os\nassert heavy.part.IMPORTED_BY in (os.getpid(), os.getppid())\n{RANDOM}")
    printing = text("import heavy.part\ndef choose(view):\n    raise ValueError(heavy.part.IMPORTED_BY)")
    launcher = late_launcher()
    assert plays(launcher, bot)
    games = block(launcher, printing, text(RANDOM), deals=3).games
    assert len({played.record.forfeits[0].detail for played in games}) == 1


def test_a_shared_library_is_imported_confined_and_counts_as_memory(site, late_launcher, tmp_path):
    secret = write(tmp_path / "secret", "")
    library = f"""import os, socket, threading
IMPORTED_BY, WORKED, TABLE = os.getpid(), [], bytes(40 * 2**20)
for attempt in (lambda: open({str(secret)!r}), lambda: open({str(site / "new")!r}, "w"), socket.socket,
                threading.Thread().start):
    try:
        WORKED.append(attempt())
    except (OSError, RuntimeError):
        pass
"""
    write(site / "nosy.py", library)
    bot = "import nosy, os\ndef choose(view):\n    assert nosy.IMPORTED_BY == os.getppid() and not nosy.WORKED\n"
    launcher = late_launcher()
    assert plays(launcher, text(f"{bot}    return view.legal_moves[0]"), memory=64)
    assert trial(launcher, text(f"{bot}    bytes(40 * 2**20)"), memory=64).forfeit.reason == "memory"
    assert trial(launcher, text(f"{bot}    pass"), memory=32).forfeit.reason == "memory"


@pytest.mark.parametrize(
    ("library", "bot"),
    [
        ("file = open(__file__)", "import odd\nodd.file.read()"),
        ("import os\nassert os.getcwd() != '/'", "import odd"),
        ("import os, time\ntime.sleep(60 * (os.getcwd() == '/'))", "import odd"),
        ("import signal\nsignal.signal(signal.SIGCHLD, signal.SIG_IGN)", "import odd"),
        ("import os\nMODE = os.environ.get('ODD')", "import os\nos.environ['ODD'] = 'x'\nimport odd\nassert odd.MODE"),
        ("MINE = False", "import sys\nsys.path.insert(0, 'vendor')\nimport odd\nassert odd.MINE"),
    ],
)
def test_a_library_that_cannot_be_shared_is_imported_by_each_process(site, late_launcher, library, bot):
    write(site / "odd.py", library)
    assert plays(late_launcher(), text(f"{bot}\n{FIRST}", **{"vendor/odd.py": "MINE = True"}), load_time=1)


def test_a_bot_can_have_its_server_import_only_installed_libraries(site, late_launcher):
    for module in ("honest", "test/__init__", "tool/__init__", "tool/__main__"):
        write(site / f"{module}.py", "")
    refused = ["this", "test", "mules_league.names_of_nothing", "tool.__main__", "missing", ".honest"]
    ready = json.dumps({"type": "Ready", "games": None, "libraries": [*refused, "honest"]}).encode()
    bot = f"""import os, sys
if "honest" not in sys.modules:
    os.write(4, {ready})
    os.read(3, 1)
assert not sys.modules.keys() & {refused}
"""
    assert plays(late_launcher(), text(bot + FIRST))


def test_a_library_server_reads_no_bot_with_other_libraries_and_signals_no_group(site, late_launcher):
    write(site / "plain.py", "")
    launcher = late_launcher()
    rivals = [text(FIRST), text(f"import plain\n{FIRST}")]
    assert all(plays(launcher, rival) for rival in rivals)
    unpacked = [launcher.unpack(rival.key()) for rival in rivals]
    paths = [path for rival in unpacked for path in (f"{rival.folder}/bot.py", rival.cache, f"{rival.folder}/..")]
    library = f"""import ctypes, os
IMPORTED_BY, WORKED = os.getpid(), []
for call, *arguments in [(os.kill, -os.getpid(), 0)] + [(os.open, path, os.O_RDONLY) for path in {paths}]:
    try:
        call(*arguments)
        WORKED.append(arguments)
    except OSError:
        pass
if ctypes.CDLL(None).prctl(15, b"a new name", 0, 0, 0) == 0:
    WORKED.append("prctl")
"""
    write(site / "nosy.py", library)
    bot = "import nosy, os\ndef choose(view):\n    assert nosy.IMPORTED_BY == os.getppid()\n"
    assert plays(launcher, text(f"{bot}    assert not nosy.WORKED, nosy.WORKED\n    return view.legal_moves[0]"))


def test_bots_with_the_same_libraries_share_a_server_even_after_making_room(site, late_launcher, monkeypatch):
    monkeypatch.setattr(launching, "MOST_UNPACKED", 0)
    write(site / "plain.py", "")
    bots = [text(f"import os, plain\ndef choose(view):\n    raise ValueError(os.getppid())  # {n}") for n in range(10)]
    launcher = late_launcher()
    (told,) = {trial(launcher, bot).forfeit.detail.splitlines()[0] for bot in (*bots, bots[0])}
    assert "ValueError" in told


def test_bots_at_one_table_keep_their_servers_however_many_there_are(site, late_launcher, monkeypatch):
    monkeypatch.setattr(launching, "MOST_LIBRARY_SERVERS", 1)
    for name in "abc":
        write(site / f"lib_{name}.py", "")
    a, b, c = (text(f"import lib_{name}\n{RANDOM}") for name in "abc")
    launcher = late_launcher()
    for table in ((a, b), (c, a)):
        assert not any(played.record.forfeits for played in block(launcher, *table, deals=1).games)


@pytest.mark.parametrize(
    "library",
    [
        "raise ImportError('libbig.so: failed to map segment from shared object')",
        'raise RuntimeError("DefaultCPUAllocator: can\'t allocate memory: you tried to allocate 4000 bytes")',
        "import os\nos.write(2, b'OpenBLAS error: Memory allocation still failed after 10 retries')\nos._exit(1)",
        "import builtins\nbuiltins.kept = kept = []\ntry:\n    while True: kept.append(bytes(100_000))\n"
        "except MemoryError:\n    kept.pop()\nraise SystemError('error return without exception set')",
    ],
)
def test_running_out_of_memory_is_called_that_in_whatever_words_a_library_fails(site, late_launcher, library):
    write(site / "library.py", library)
    assert trial(late_launcher(), text("import library"), memory=16).forfeit.reason == "memory"


@pytest.mark.parametrize(("folder", "project"), [("", "my_lib"), ("", "another_name"), ("src", "another_name")])
def test_an_editable_package_can_be_imported_but_not_its_checkout(site, monkeypatch, tmp_path, folder, project):
    checkout = tmp_path / "checkout"
    package = write(checkout / folder / "my_lib/__init__.py", "from .part import choose").parent
    write(package / "part.py", FIRST), write(package / "data/table", "")
    private = ["pyproject.toml", "rival.py", "tests/__init__.py", ".league/league.db", package / ".league/league.db"]
    private = [str(write(checkout / path, "")) for path in private]
    origin = {"url": checkout.as_uri(), "dir_info": {"editable": True}}
    write(site / "my_lib.pth", f"{package.parent}\n")
    write(site / f"{project}-1.dist-info/direct_url.json", json.dumps(origin))
    monkeypatch.syspath_prepend(package.parent)
    bot = f"""from my_lib import choose
open({str(package / "data/table")!r})
for path in {private}:
    try:
        open(path)
    except PermissionError:
        continue
    raise ValueError(path)"""
    with closing(Launcher()) as launcher:
        assert plays(launcher, text(bot))


def test_the_folder_that_a_command_runs_in_is_not_a_library(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(write(tmp_path / "rival/__init__.py", "").parent.parent)
    whole, listed = Installation.find().readable()
    assert not any(path.startswith(str(tmp_path)) for path in whole + listed)


def test_submit_tries_only_the_game_that_the_league_plays(league):
    write("mybot.py", "def choose(view):\n    return view.hand and view.legal_moves[0]")
    league("config", "game", "run-mule-run")
    assert league.json("submit", "mybot.py")[0]["verdict"] == "accepted"
