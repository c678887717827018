import os
from datetime import datetime

import openpyxl
import pytest
from conftest import RANDOM, ROOT, write

from mules_league.club.sheets import cells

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
    sheet["XFD1048576"] = "stray"
    book.save("club.xlsx")
    assert "stray cells" in league.refusal("import", "club.xlsx")
    with open("club.xlsx", "r+b") as damaged:
        damaged.seek(50), damaged.write(b"\xff" * 40)
    assert "cannot be read" in league.refusal("import", "club.xlsx")


def test_the_example_sheet_imports(league):
    assert "Imported 4 new matches" in league("import", ROOT / "data" / "results.csv").out


@pytest.mark.parametrize(
    ("sheet", "told"),
    [
        (dated("05/06/2026", "07/06/2026"), "05/06/2026 (line 2) the day cannot be told from the month. Pass --dates"),
        (dated("16/05/2026", "06/13/2026"), "Write all dates one way"),
        (dated("26-05-16", "26-06-03"), "--dates dmy, mdy or ymd"),
        (dated("16 May", "3 June"), "Line 2: '16 May' is not a whole date"),
        ("date,game,Ann,Bob\n" + "2026-05-16,run-mule-run,1,2\n" * 3, "--cells ranks"),
        (LONG.replace("match,", "round,"), "also needs `match`"),
        (LONG.replace(",Ann,1", ",Ann, Jr,1"), "Line 6: It has more cells than the header"),
        (WIDE.replace("Šimon", ""), "Column 4 has numbers but no heading"),
        (WIDE.replace("Šimon", "ANN"), "Line 2: Ann is in this match twice"),
        ("date,game,Ann,Bob,Cy\n2026-05-16,stubborn-mules,1,0,O\n", "Line 2: The score of Cy is 'O'"),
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
    bad = "4,2026-06-31,run-mule-run,Ann,1\n5,2026-07-01,chess,Ann,1\n6,2026-07-01,run-mule-run,Ann,two\n"
    bad += "7,2026-07-01,run-mule-run,Ann,1\n8,2026-07-01,run-mule-run,Ann,9\n8,2026-07-01,run-mule-run,Bob,1\n"
    league("config", "seats", 2)
    lines = league.refusal("import", write("sheet.csv", LONG + bad)).removeprefix("Error: ").splitlines()
    causes = ["2026-06-31", "no game 'chess'", "'two'", "not 1", "0 to 4"]
    for number, (line, cause) in enumerate(zip(lines, causes, strict=False), 9):
        assert line.startswith(f"Line {number}: ") and cause in line
    assert (len(lines), stored(league)) == (6, [])


def test_a_dry_run_changes_nothing(league):
    ran = league("import", write("sheet.csv", LONG), "--dry-run")
    assert "Would import 3 new matches" in ran.out and "Zoë is a new player" in ran.err
    assert os.listdir() == ["sheet.csv"]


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
    assert "looks like an edited match" in league.refusal("import", path)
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
    assert league.refusal("import", "sheet.csv", *second).count("looks like an edited match") == 3
    league("import", "sheet.csv", *second, "--edited", "replace")
    league("import", "sheet.csv", *second, "--home", "right")
    assert league.ratings() == league.ratings("--home", "right")


def test_a_corrected_copy_with_no_row_in_common_is_reported(league):
    league("import", write("a.csv", "date,game,Ann,Bob\n2026-05-16,run-mule-run,4,0\n"))
    write("b.csv", "date,game,Ann,Bob\n2026-05-16,run-mule-run,0,4\n")
    assert "looks like an edited match" in league.refusal("import", "b.csv")
    assert "1 new match" in league("import", "b.csv", "--edited", "add").out
    assert "Bob is a player" in league.refusal(
        "import", write("c.csv", "date,game,Ann,Cy,Bob\n2026-05-17,run-mule-run,4,0,two")
    )


def test_another_seasons_sheet_may_reuse_the_file_name_and_the_match_numbers(league):
    league("import", write("sheet.csv", LONG))
    next_season = dated("2027-05-16", "2027-06-03").replace(",4\n", ",2\n").replace("Zoë,0", "Zoë,1")
    assert "3 new matches" in league("import", write("sheet.csv", next_season)).out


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
    os.truncate(write("sheet.csv", LONG), cells.MAX_BYTES + 1)
    assert "larger than 64 MB" in league.refusal("import", "sheet.csv")
