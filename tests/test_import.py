import os
import pty
import subprocess
import sys
from contextlib import suppress
from datetime import datetime

import openpyxl
import pytest
from conftest import RANDOM, ROOT, write

from mules_league.club.sheets import grid

LONG = """match,date,game,player,score
1,2026-05-16,run-mule-run,Zoë,3
1,2026-05-16,run-mule-run,Ann,4
1,2026-05-16,run-mule-run,Šimon,0
2,2026-05-16,run-mule-run,Zoë,4
2,2026-05-16,run-mule-run,Ann,1
3,2026-06-03,run-mule-run,Šimon,2
3,2026-06-03,run-mule-run,Zoë,0
"""
WIDE = """date,game,Ann,Šimon,Zoë
2026-05-16,run-mule-run,4,0,3
2026-05-16,run-mule-run,1,,4
2026-06-03,run-mule-run,,2,0
"""
EXPECTED = [
    ("2026-05-16", {"zoë": 2, "ann": 1, "šimon": 3}),
    ("2026-05-16", {"zoë": 1, "ann": 2}),
    ("2026-06-03", {"šimon": 1, "zoë": 2}),
]


def upside_down(text):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(reversed(rows))


def dated(first, second):
    return LONG.replace("2026-05-16", first).replace("2026-06-03", second)


def stored(league):
    return [(r["date"], dict(zip(map(str.lower, r["players"]), r["ranks"], strict=True))) for r in league.records()]


SAVED = {
    "long": LONG,
    "wide": WIDE,
    "tabs": LONG.replace(",", "\t"),
    "semicolons and decimal commas": LONG.replace(",", ";").replace("3\n", "3,0\n").replace("4\n", "4,00\n"),
    "bom": LONG.encode("utf-8-sig"),
    "utf-16": WIDE.replace(",", "\t").encode("utf-16"),
    "utf-16 without a bom": WIDE.encode("utf-16-le"),
    "a date filled in ahead": WIDE + "2026-07-01,run-mule-run,,,\n",
    "windows-1252": LONG.encode("cp1252"),
    "windows-1252, wide": WIDE.encode("cp1252"),
    "crlf": LONG.replace("\n", "\r\n"),
    "cr": LONG.replace("\n", "\r"),
    "title and empty rows": "Club night, up to date\n,,,,\n\n" + LONG.replace("\n2,", "\n,,,,\n\n2,"),
    "separator hint": "sep=;\n" + WIDE.replace(",", ";"),
    "extra columns": LONG.replace("\n", ",x,7\n").replace("score,x,7", "score,Mood,Table"),
    "extra columns, wide": WIDE.replace("\n", ",fun,7\n").replace("Zoë,fun,7", "Zoë,Mood,Total"),
    "a row of totals": WIDE + "Total,,5,2,7\n",
    "upper case": LONG.upper(),
    "spaces and titles": LONG.replace(",", " , ").replace(" run-mule-run ", ' "Run, Mule, Run"'),
    "newest first": upside_down(LONG),
    "newest first, wide": upside_down(WIDE),
    "written once for each match": LONG.replace("1,2026-05-16,run-mule-run,Ann", ",,,Ann"),
    "dashes for the absent": WIDE.replace(",,", ",-,"),
    "day first": dated("16.05.2026", "3.6.2026"),
    "month first": dated("5/16/26", "6/3/26"),
    "month names": dated("Sat May 16 2026", "3 June 2026"),
    "times": dated("2026-05-16T19:30:00Z", "2026/06/03 7:15 PM"),
    "spreadsheet day numbers": dated("46158", "46176"),
    "ranks": "match,date,game,player,rank\n"
    + "".join(
        f"{n},{day},run-mule-run,{p},{r}.\n" for n, (day, ranks) in enumerate(EXPECTED) for p, r in ranks.items()
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same_result(league, form):
    league("import", write("sheet.csv", SAVED[form]))
    assert stored(league) == EXPECTED


def test_a_workbook_gives_the_same_result(league):
    book = openpyxl.Workbook()
    book.active.append(["How we play"])
    sheet = book.create_sheet("2026")
    for row in (["Season"], [], ["Date", "Ann", "Šimon", "Zoë"]):
        sheet.append(row)
    for month, day, *scores in ((5, 16, 4, 0, 3), (5, 16, 1, None, 4), (6, 3, None, 2, 0)):
        sheet.append([datetime(2026, month, day), *scores])
    book.save("club.xlsx")
    assert "--game" in league.refusal("import", "club.xlsx")
    league("import", "club.xlsx", "--game", "run-mule-run")
    assert stored(league) == EXPECTED
    book.copy_worksheet(sheet), book.save("club.xlsx")
    assert "--sheet" in league.refusal("import", "club.xlsx", "--game", "run-mule-run")
    assert "one tab" in league("import", "club.xlsx", "--sheet", "2026", "--sheet", "2026 Copy", status=2).err
    assert "3 in the league" in league("import", "club.xlsx", "--game", "run-mule-run", "--sheet", "2026").out
    os.truncate("club.xlsx", 3000)
    assert "cannot be read" in league.refusal("import", "club.xlsx")


def test_the_example_sheet_imports(league):
    assert "Imported 4 new matches" in league("import", ROOT / "data" / "results.csv").out


@pytest.mark.parametrize(
    ("sheet", "told"),
    [
        (dated("05/06/2026", "07/06/2026"), "05/06/2026 (line 2) the day cannot be told from the month. Pass"),
        (dated("16/05/2026", "06/13/2026"), "Write all dates one way"),
        (dated("26-05-16", "26-06-03"), "`mdy` or `ymd`"),
        (dated("16 May", "3 June"), "Line 2: '16 May' is not a whole date"),
        ("date,game,Ann,Bob\n" + "2026-05-16,run-mule-run,1,2\n" * 3, "--cells ranks"),
        (LONG.replace("match,", "round,"), "also needs `match`"),
        (LONG.replace(",Ann,1", ",Ann, Jr,1"), "Line 6: It has more cells than the header"),
        (WIDE.replace("Šimon", ""), "Column D has numbers but no heading"),
        (WIDE.replace("Šimon", "ANN"), "Line 2: Ann is in this match twice"),
        ("date,game,Ann,Bob,Cy\n2026-05-16,stubborn-mules,1,0,O\n", "Line 2: The cell of Cy is 'O'"),
        ("date,game,Ann,Bob,Cy\n2026-05-16,stubborn-mules,1,2,3\n", "--cells ranks"),
        (LONG.replace("16,run-mule-run,Ann,1", "17,run-mule-run,Ann,1"), "Line 6: No other row of match 2"),
        ("", "no header"),
        (bytes(range(256)) * 9, "CSV"),
    ],
    ids=lambda value: value[:30] if len(value) < 70 else "",
)
def test_an_ambiguous_file_is_refused_with_its_cause(league, sheet, told):
    assert told in league.refusal("import", write("sheet.csv", sheet))
    assert os.listdir() == ["sheet.csv"]


def test_options_settle_what_a_file_leaves_open(league):
    write("sheet.csv", "date,Ann,Fee,Bob\n" + "05/06/2026,1,3,2\n" * 3)
    league("import", "sheet.csv", "--game", "stubborn-mules", "--dates", "mdy", "--cells", "ranks", "--ignore", "fee")
    assert stored(league) == [("2026-05-06", {"ann": 1, "bob": 2})] * 3
    assert "in the order mdy" in league.refusal("import", write("x.csv", dated("16/05/2026", "")), "--dates", "mdy")


def test_each_bad_row_is_reported_and_nothing_is_imported(league):
    bad = "4,2026-06-31,run-mule-run,Ann,1\n5,2026-07-01,mules,Ann,1\n6,2026-07-01,run-mule-run,Ann,two\n"
    bad += "7,2026-07-01,run-mule-run,Ann,1\n8,2026-07-01,run-mule-run,Ann,9\n8,2026-07-01,run-mule-run,Bob,1\n"
    league("config", "seats", 2)
    lines = league.refusal("import", write("sheet.csv", LONG + bad)).removeprefix("Error: ").splitlines()
    causes = ["2026-06-31", "no game 'mules'", "'two'", "not 1", "0 to 4"]
    for number, (line, cause) in enumerate(zip(lines, causes, strict=False), 9):
        assert line.startswith(f"Line {number}: ") and cause in line
    assert (len(lines), stored(league)) == (6, [])


def test_a_dry_run_changes_nothing(league):
    ran = league("import", write("sheet.csv", LONG), "--dry-run")
    assert "Would import 3 new matches" in ran.out and "Zoë is a new player" in ran.err
    assert "Line 2: run-mule-run, 2026-05-16: Ann (4) > Zoë (3) > Šimon (0)" in ran.out
    assert os.listdir() == ["sheet.csv"]


def test_an_import_shows_its_first_matches_and_new_players_but_no_flood(league):
    rows = "".join(f"2026-05-16,w{'x' * n},l{'y' * n}\n" for n in range(30))
    ran = league("import", write("sheet.csv", f"Date,Winner,Loser\n{rows}"), "--game", "run-mule-run")
    assert "read as a finishing order under Winner, Loser" in ran.out
    assert "2026-05-16: w > l\n" in ran.out and "… and 25 more." in ran.out
    assert ran.err.count("is a new player") == 20 and "40 more new players" in ran.err


def on_a_terminal(keys, *words):
    ours, theirs = pty.openpty()
    os.write(ours, keys.encode())
    command = [sys.executable, "-m", "mules_league", *words]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=subprocess.DEVNULL):
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # how a terminal says that the other side is gone
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    return screen.decode()


def test_on_a_terminal_it_asks_before_storing_a_sheet_for_the_first_time(league):
    write("sheet.csv", WIDE)
    screen = on_a_terminal("n\n", "import", "sheet.csv")
    assert screen.index("Ann (4) > Zoë (3)") < screen.index("Store 3 matches?")
    assert os.listdir() == ["sheet.csv"]
    assert "Imported 3 new" in on_a_terminal("y\n", "import", "sheet.csv")
    write("sheet.csv", WIDE + "2026-07-01,run-mule-run,3,0,\n")
    assert "Imported 1 new" in on_a_terminal("n\n", "import", "sheet.csv")


def test_importing_again_adds_only_what_is_new_and_like_games_both_count(league):
    league("record", "run-mule-run", "zoë", "ann", "--date", "2026-05-16")
    assert "2 new matches; 1 in the league" in league("import", write("a.csv", LONG)).out
    league("void", 2), league("rename", "Ann", "Annie")
    assert "0 new matches; 3 in the league" in league("import", write("b.csv", WIDE)).out
    assert "1 new match; 3 in the league" in league("import", write("b.csv", WIDE + WIDE.splitlines()[2])).out
    assert league.ratings()["run-mule-run", "annie"][2] == 2


@pytest.mark.parametrize("path", ["sheet.csv", "sheet (2).csv"])
@pytest.mark.parametrize(
    ("sheet", "old", "new"),
    [
        (LONG, "Šimon,2", "Šimon,0"),
        (LONG, "Ann,1", "Ann,2"),
        (LONG, "Ann,1", "Bob,1"),
        (LONG, "2026-06-03", "2026-04-01"),
        (WIDE, "4,0,3", "2,0,3"),
        (WIDE, "1,,4", ",1,4"),
        (WIDE, "2026-06-03", "2026-06-04"),
    ],
    ids=lambda value: value[:10],
)
def test_an_edited_row_is_reported_and_never_counted_twice(league, path, sheet, old, new):
    league("import", write("sheet.csv", sheet))
    write(path, sheet.replace(old, new))
    assert "lacks 1 match" in league.refusal("import", path)
    assert stored(league) == EXPECTED
    assert "1 replaced" in league("import", path, "--edited", "replace").out
    assert "0 new matches; 3 in" in league("import", path).out
    league("import", path, "--home", "right")
    assert league.ratings() == league.ratings("--home", "right")


@pytest.mark.parametrize(
    ("sheet", "first", "second"),
    [
        (dated("05/06/2026", "07/06/2026"), ["--dates", "dmy"], ["--dates", "mdy"]),
        (WIDE.replace("Zoë", "Zoe"), [], []),
    ],
    ids=["dates", "heading"],
)
def test_a_correction_of_every_row_is_an_edit_too(league, sheet, first, second):
    league("import", write("sheet.csv", sheet), *first)
    write("sheet.csv", sheet.replace("Zoe", "Zoë"))
    assert "lacks 3 matches" in league.refusal("import", "sheet.csv", *second)
    league("import", "sheet.csv", *second, "--edited", "replace")
    league("import", "sheet.csv", *second, "--home", "right")
    assert league.ratings() == league.ratings("--home", "right")


def test_a_corrected_copy_with_no_row_in_common_is_reported(league):
    league("import", write("a.csv", "date,game,Ann,Bob\n2026-05-16,run-mule-run,4,0\n"))
    write("b.csv", "date,game,Ann,Bob\n2026-05-16,run-mule-run,0,4\n")
    assert "may be an edited copy" in league.refusal("import", "b.csv")
    assert "1 new match" in league("import", "b.csv", "--edited", "add").out
    assert "Bob is a player" in league.refusal(
        "import", write("c.csv", "date,game,Ann,Cy,Bob\n2026-05-17,run-mule-run,4,0,two")
    )


def test_another_seasons_sheet_may_reuse_the_file_name_and_the_match_numbers(league):
    league("import", write("sheet.csv", LONG))
    next_season = dated("2027-05-16", "2027-06-03").replace(",4\n", ",2\n").replace("Zoë,0", "Zoë,1")
    assert "`--edited add` to keep them" in league.refusal("import", write("sheet.csv", next_season))
    assert "3 new matches" in league("import", "sheet.csv", "--edited", "add").out
    assert "0 new matches; 3 in" in league("import", "sheet.csv").out
    assert len(stored(league)) == 6


def test_export_writes_what_import_reads_back_and_formulas_stay_text(league):
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--games", 2)
    league("import", write("sheet.csv", LONG))
    league("record", "stubborn-mules", "=1+1", "'-x", "a", 'O"Neil, Jr', "--date", "2026-01-02")
    league("record", "run-mule-run", "@you:4", "ann:0")
    league("run-tournament", "--games", 2), league("void", 5)
    exported = league("export", "--format", "csv").out
    assert all(cell in exported for cell in (",'=1+1,", ",''-x,", ",'@you,"))
    assert "8 tournament games left out" in league("import", write("all.csv", exported), "--home", "copy").err
    assert league.ratings("--home", "copy") == league.ratings("--people")
    assert "0 new matches" in league("import", "all.csv").out


def test_a_file_past_the_limit_is_refused(league):
    os.truncate(write("sheet.csv", LONG), grid.MAX_BYTES + 1)
    assert "larger than 64 MB" in league.refusal("import", "sheet.csv")
