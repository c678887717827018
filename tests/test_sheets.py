"""Reading a file into results, without a league."""

import re
import zipfile
from datetime import date, time
from pathlib import Path

import openpyxl
import pytest
from conftest import ROOT, write
from openpyxl.styles import PatternFill

from mules_league.club.sheets.grid import read_grid
from mules_league.club.sheets.options import SheetOptions
from mules_league.club.sheets.reader import read_sheet
from mules_league.errors import InputError

D = "2026-09-03"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sheet_of(source, known=(), **options):
    """In a text, `/` between spaces ends a line and `@` is the 3rd of September."""
    path = write("sheet.csv", source.replace(" / ", "\n").replace("@", D)) if isinstance(source, str) else source
    sheet = read_sheet(path, SheetOptions(**{"game": "run-mule-run", **options}), known)
    sheet.refuse_problems()
    return sheet


def read(source, **options):
    return "; ".join(str(result).removeprefix(f"{D}: ") for result in sheet_of(source, **options).results)


def refusal(source, **options):
    with pytest.raises(InputError) as refused:
        sheet_of(source, **options)
    return refused.value.message


@pytest.mark.parametrize(
    ("sheet", "results"),
    [
        ("Date,Player 1,Score 1,Player 2,Score 2 / @,Ann,1,Bob,2", "Bob (2) > Ann (1)"),
        ("Date,P1,P2,P3,P1 Pts,P2 Pts,P3 Pts / @,Ann,Bob,,4,1,", "Ann (4) > Bob (1)"),
        ("Date,Player,Score,Player,Score / @,Ann,0,Bob,3", "Bob (3) > Ann (0)"),
        ("Date,Player A,Score,Player B,Score / @,Ann,0,Bob,3", "Bob (3) > Ann (0)"),
        ("Date,Player,Opponent,Score,Opponent score / @,Ann,Bob,0,3", "Bob (3) > Ann (0)"),
        ("Date,Player 1,Place 1,Player 2,Place 2 / @,Ann,2,Bob,1", "Bob > Ann"),
        ("date,home_team,away_team,home_score,away_score,city / @,Ann,Bob,2,2,York", "Ann (2) = Bob (2)"),
        ("Date,Home,Score,Score,Away / @,Ann,0,3,Bob", "Bob (3) > Ann (0)"),
        ("Round,Date,Team 1,FT,Team 2 / 1,@,Ann,0–1,Bob / 2,@,Ann,,Cy", "Bob (1) > Ann (0)"),
        ("Date,White,Black,Result / @,Ann,Bob,1/2-1/2", "Ann = Bob"),
        (
            "Date,Player 1,Player 2,Winner / @,Ann,Bob,bob / @,Ann,Bob,1 / @,Ann,Bob,Draw",
            "Bob > Ann; Ann > Bob; Ann = Bob",
        ),
        ("Date,Player 1,Player 2,Player 3,Winner,Loser / @,Ann,Bob,Cy,Cy,Ann", "Cy > Bob > Ann"),
        ('Date,Players,Winner / @,"Ann, Bob and Cy",Bob', "Bob > Ann = Cy"),
        ("Loser,Winner,Date / Ann,Bob,@", "Bob > Ann"),
        ("Date,Winner,Loser,Score / @,Ann,Bob,3-1", "Ann (3) > Bob (1)"),
        ("Date,Winner,Loser,Winning score / @,Ann,Bob,3", "Ann > Bob"),
        ("Date,winner,opponent,winner_goals,opponent_goals / @,Ann,Bob,3,2", "Ann (3) > Bob (2)"),
        ('Date,Winner,Losers / @,Ann,"Bob, Cy"', "Ann > Bob = Cy"),
        ("Date,Winner,Loser 1,Loser 2 / @,Ann,Bob,Cy", "Ann > Bob = Cy"),
        ("Date,1st,2nd,3rd / @,Ann,Bob,Cy / @,Cy,Ann,", "Ann > Bob > Cy; Cy > Ann"),
        ("Date,Place 1,Place 2 / @,Ann,Bob", "Ann > Bob"),
        ("Date,Winner,Runner-up,Third / @,Ann,Bob,Cy", "Ann > Bob > Cy"),
        ("Date,1st,Points,2nd,Points / @,Ann,4,Bob,1", "Ann (4) > Bob (1)"),
        ("Timestamp,Your name,Who won?,Who came second? / 9/13/2026 21:04:11,Cy,Ann,Bob", "2026-09-13: Ann > Bob"),
        ("Timestamp,Date of game,Winner,Loser / 9/5/2026 9:00:00,@,Ann,Bob", "Ann > Bob"),
        ("Date,1st,2nd,3rd / @,Ann & Bob,,Cy", "Ann = Bob > Cy"),
        ('Date,Winner,Loser / @,Bob,Ann / @,Cy,"Ann, Bob"', "Bob > Ann; Cy > Ann = Bob"),
        ('Date,Winner,Loser / @,"Li, Jo","Ng, Al"', "Li, Jo > Ng, Al"),
        ("Date,Winner,Loser / @,Bob,Ann and Cy", "Bob > Ann = Cy"),
        ("Date,Winner,Loser,Tie? / @,A,B,Tie / @,A,B,Draw / @,A,B,ja / @,A,B,nein", "A = B; A = B; A = B; A > B"),
        ("Date,Winner,Loser,Was it a draw? / @,Ann,Bob,Yes", "Ann = Bob"),
        ("Date,Player 1,Player 2,Winner / @,Ann,Bob,Bob / @,TBD,TBD,", "Bob > Ann"),
        ("Date,1st,2nd,3rd / @,Ann,Nan,Bob / @,Na,Ann,NaN", "Ann > Nan > Bob; Na > Ann"),
        ("Date,Winner,Loser,Draw / @,Ann,Bob,yes / @,Ann,Bob,no", "Ann = Bob; Ann > Bob"),
        ("Date,Player 1,Player 2,Winner,Tie / @,Ann,Bob,,x", "Ann = Bob"),
        ("Date,Winner,Other players / @,Ann,Bob; Cy", "Ann > Bob = Cy"),
        ("Date,Home,Away,Result / @,Ann,Bob,A / @,Ann,Bob,D", "Bob > Ann; Ann = Bob"),
        ("Date,Match,Player,Opponent,Score / @,1,Ann,Bob,4 / @,1,Bob,Ann,0", "Ann (4) > Bob (0)"),
        ("Date,Your name,Ann,Victor / @,Cy,4,0", "Ann (4) > Victor (0)"),
        ("Date,White,Black / @,4,0", "White (4) > Black (0)"),
        ("Fecha,Ann,Bob / @,4,0", "Ann (4) > Bob (0)"),
        ("Date,Doris Day,Tom Price / @,4,0", "Doris Day (4) > Tom Price (0)"),
        ("Date,Ann,Bob,Cy,Winner,Loser / @,4,2,0,Ann,Cy", "Ann (4) > Bob (2) > Cy (0)"),
        ("Date,Match,Player,Result / @,1,Ann,Loss / @,1,Bob,Win", "Bob > Ann"),
        ("Date,Player,Opponent,Result / @,Ann,Bob,W / @,Ann,Cy,L / @,Ann,Di,D", "Ann > Bob; Cy > Ann; Ann = Di"),
        ("Date,Winner,2nd,Also played / @,Ann,Bob,Cy & Di", "Ann > Bob > Cy = Di"),
        (
            "Date,A,B,C / @,4,1,0 / @,0,3,2 / @,3,3,0",
            "A (4) > B (1) > C (0); B (3) > C (2) > A (0); A (3) = B (3) > C (0)",
        ),
        ("Timestamp,Who played?,Who won? / @,Ann;Bob;Cy,Bob", "Bob > Ann = Cy"),
        ("Date,Player 1,Player 2,Winner,Score / @,Ann,Bob,Bob,4", "Bob > Ann"),
        ("Date,Winner,Loser,Host,Mood / @,Ann,Bob,Cy,fun / @,Cy,Ann,Bob,", "Ann > Bob; Cy > Ann"),
        ("Date,Ann,Bob / 16.05.26,4,0", "2026-05-16: Ann (4) > Bob (0)"),
        ("Date,Match,Player,Winner / @,1,Ann, / @,1,Bob,x", "Bob > Ann"),
    ],
)
def test_a_layout_is_recognised_by_its_header_and_cells(sheet, results):
    assert read(sheet) == results


@pytest.mark.parametrize(
    ("sheet", "results"),
    [
        ("Date,Ann,Bob,Cy,Winner / @,1,2,3,Ann / @,2,1,4,Bob", "Ann > Bob > Cy; Bob > Ann > Cy"),
        ("Date,Ann,Bob,Winner / @,1,2,Bob", "Bob (2) > Ann (1)"),
        ("Date,Ann,Bob,Cy / @,1st,2nd,3rd / @,2nd,3,1", "Ann > Bob > Cy; Cy > Ann > Bob"),
        ("Date,Ann,Bob,Cy / @,1st,3rd,4th / @,1st,4th,2nd", "Ann > Bob > Cy; Ann > Cy > Bob"),
        ("Date,Match,Player,Result / @,1,Ann,2nd / @,1,Bob,1st", "Bob > Ann"),
        ("Round,Date,Ann,Bob / 1,@,4,0 / Total wins,,1,0 / Rank,,1,2", "Ann (4) > Bob (0)"),
        ("Round,Date,Ann,Bob / 1,@,4,0 / Final,,0,3", "Ann (4) > Bob (0); Bob (3) > Ann (0)"),
        ("Date,Rd,Wk,Race,Subs,Ann,Bob / @,1,1,1,2,4,0 / @,2,4,2,3,0,3", "Ann (4) > Bob (0); Bob (3) > Ann (0)"),
        ("Date,Round,Match,Winner,Loser / @,Semi,2,C,D / @,Semi,1,A,B / @,Final,1,A,C", "A > B; C > D; A > C"),
        ("Date,Round,Match,Winner,Loser / @,X,1,A,B / @,X,3,B,A / @,Y,2,C,D", "A > B; C > D; B > A"),
        ("Date,Match,Winner,Loser / @,Semi 1,A,B / @,Semi 2,C,D / @,Final 1,A,C", "A > B; C > D; A > C"),
        ("Date,Ann,Bob,Cy,Winner / @,3,3,0,Ann & Bob", "Ann (3) = Bob (3) > Cy (0)"),
        ("Date,Time,Ann,Bob / @,9pm,0,3 / @,19.30,4,1", "Ann (4) > Bob (1); Bob (3) > Ann (0)"),
        ("Date,Time,Ann,Bob / @,45,0,3 / @,30,4,1", "Bob (3) > Ann (0); Ann (4) > Bob (1)"),
        ("Date,Round,Ann,Bob / @,2,0,3 / @,1,4,1", "Ann (4) > Bob (1); Bob (3) > Ann (0)"),
        ("Date,Game,Ann,Bob / @,2,0,3 / @,1,4,1", "Ann (4) > Bob (1); Bob (3) > Ann (0)"),
        ("Date,Ann,Bob / @,0,3 / ,4,1", "Bob (3) > Ann (0); Ann (4) > Bob (1)"),
        ("Date,Game No,Entry fee (€),Number of players,Ann,Bob / @,1,2,2,4,0", "Ann (4) > Bob (0)"),
        ("Date,Table,Match,Player,Rank / @,1,1,A,1 / @,2,1,C,1 / @,1,1,B,2 / @,2,1,D,2", "A > B; C > D"),
        ("Date,Table,Round,Player,Rank / @,1,1,A,1 / ,,,B,2 / ,,2,B,1 / ,,,A,2", "A > B; B > A"),
        ("Date,Time,Player,Rank / @,21:00,A,1 / @,21:00,B,2 / @,19:00,C,1 / @,19:00,D,2", "C > D; A > B"),
        ('Date,Ann,Bob,Notes / @,4,1,"close,\nvery close" / @,0,3,a 5" mule', "Ann (4) > Bob (1); Bob (3) > Ann (0)"),
        ("Date,Ann,Bob,Notes / @,4,1,#REF!", "Ann (4) > Bob (1)"),
    ],
)
def test_all_that_a_sheet_says_is_used(sheet, results):
    assert read(sheet) == results


@pytest.mark.parametrize(
    ("sheet", "told"),
    [
        ("Date,Ann,Bob / @,1,2", "`--cells ranks` or `--cells scores`"),
        ("Date,Ann,Bob,Cy / @,1,2,3 / @,2,1,3 / @,1,2,4", "could be places or scores"),
        ("Date,Match,Player,Result / @,1,Ann,1 / @,1,Bob,2", "could be places or scores"),
        ("Date,Ann,Bob,Winner / @,4,1,Bob", "Line 2: The winner is given as Bob, but the scores say Ann (4) > Bob (1)"),
        (
            "Date,Ann,Bob,Winner / @,1,2,Ann / @,2,1,Bob / @,1,2,Bob",
            "Line 4: The winner is given as Bob, but the places",
        ),
        ("Date,Ann,Bob,Winner / @,4,0,Cy", "Cy, who has no part in this match"),
        ("Date,Ann,Bob,Winner / @,4,0,Ann / @,,,Ann", "Line 3"),
        ("Date,Home,Away,Score,Winner / @,Ann,Bob,3-1,Tie", "given as a tie"),
        ("Date,Match,Player,Score,Winner / @,1,Ann,4,Bob / @,1,Bob,0,Bob", "The winner is given as Bob"),
        ("Date,Winner,Loser,Score / @,Ann,Bob,1-3", "disagree"),
        ("Date,Winner,Loser / @,,Bob", "names no winner"),
        ("Date,Player 1,Player 2 / @,Ann,Bob", "but not who won"),
        ("Date,Player 1,Score 1,Player 2,Score 2 / @,Ann,4,,1", "without a name"),
        ("Date,Player 1,Score 1,Player 2,Score 2 / @,Ann,4,Bob,", "some have none"),
        ("Date,Partida,Ann,Bob / @,1,4,0 / @,2,0,3 / 2026-09-10,1,2,0", "run like a counter"),
        ("Date,Snacks,Ann,Bob / @,2,4,0 / @,2,0,3 / @,2,1,0", "run like a counter"),
        ("Date,Snacks,Ann,Bob / @,12,4,0 / @,2.50,0,3", "none of its numbers"),
        ("Date,Kitty,Ann,Bob / @,2,4,0", "'Kitty' could be a player"),
        ("Date,Abend,Ann,Bob / @,1,4,0 / @,1,0,3 / 2026-09-10,2,2,0", "run like a counter"),
        ("Date,Pizza money,Ann,Bob / @,2,4,0", "`--ignore COLUMN` or `--player COLUMN`"),
        ("Date,Rot,Blau,Tore R,Tore B / @,Ann,Bob,4,0", "could be the players' names"),
        ("Date,Ann,Bob,Cy / @,#N/A,3,0", "Cell B2 has the error #N/A"),
        ("Date,1st,2nd,3rd / @,Ann,#VALUE!,Cy", "Cell C2"),
        ("Date,Ann,Bob,Cy / @,=C2+1,3,0", "'=C2+1'"),
        ('Date,Ann,Bob,Notes / @,4,1,"close one / @,0,3,', "Line 2 opens a quotation mark"),
        ('Date,Ann,Bob,Notes / @,4,1,"close one / @,0,3,a mule of 5" / @,0,3,', "Line 2 opens a quotation mark"),
        ('Date,Notes,Ann,Bob / @,,4,1 / @,"close,0,3', "Line 3 opens a quotation mark"),
        ("Date,Ann,Bob / @,3,0 / @,0,2 / ,3,2", "Line 4: It has no date, and adds up"),
        ("Date,Time,Ann,Bob / @,22:00,3,0 / @,0:30,0,2", "Line 3: At 00:30"),
        ("Date,Game,Ann,Bob / @,Run Mule Run,4,0 / @,Run Mul Run,0,3 / @,RMR,0,3", "Line 3: There is no game"),
        ("Date,Game,Ann,Bob / @,Catan,10,7", "No row is of"),
        ("Date,Match,Player,Score / @,1,Ann,1st / @,1,Bob,2nd", "'1st', which is a place"),
        ("Date,Ann,Bob,Cy,Di / @,1,2,3,0 / @,1,0,2,3 / @,1,2,3,4", "could be places or scores"),
        ("Round,Date,Ann,Bob / 1,@,4,0 / 2,,0,3 / Siege,,1,1", "Line 4: 'Siege' could be a game or a summary"),
        ("Date,Lauf,Ann,Bob / @,1,4,0 / @,2,0,4", "'Lauf' could be a player"),
        ("Date,Woche,Ann,Bob / @,1,4,0 / @,1,0,4 / @,2,0,4 / @,4,0,4", "run like a counter"),
        ("Date,Ann,Bob,Tea / @,4,0,2 / @,0,4,2 / @,4,1,3", "'Tea' could be a player"),
        ("Date,Ann,Bob,Kitty B / @,4,0,2", "'Kitty B' could be a player"),
        ("Date,Winner,Loser / @,Draw,Ann & Bob", "'Draw' does not look like a name"),
        *[(f"Date,Winner,Loser / @,Ann,{cell}", "like a name") for cell in ("Bye", "TBD", "?", "ditto", '""""', "nan")],
        ("Date,Home,Away,Score / @,Ann,BYE,1-0", "does not look like a name"),
        ("Date,Winner,Loser / @,Ann (4),Bob (2)", "a name and a score"),
        ('Date,Winner,Loser / @,Ann,"Bob, Cy"', "could be one player or several"),
        ("Date,Winner,Loser,Tie? / @,Ann,Bob,maybe", "does not say whether it was a tie"),
        ("Date,Ann,Bob / 26/03/14,4,0 / 26/03/21,0,4", "the year could come first or last"),
        ("Date,Time,Ann,Bob / @,7:30,4,0 / @,8:15pm,0,4 / @,9:00,3,0", "Line 4: 9:00 could be morning or evening"),
        ("Date,Time,Ann,Bob / @,7:30,4,0 / @,20:15,0,4 / @,9:00,3,0", "Line 4: At 09:00 it would come before"),
        ("Date,Ann,Tea,Bob / @,4,2,0 / @,0,2,4 / @,4,3,1", "'Tea' could be a player"),
        ("Date,Ann,Mesa,Bob / @,4,1,0 / @,0,2,4 / @,4,1,1 / @,0,2,3", "'Mesa' could be a player"),
        ("Date,Player,R1,R2 / @,Ann,4,0 / @,Bob,1,3", "'R1' could be a player"),
        ("Date,Player,Autumn,Spring / @,Ann,4,0 / @,Bob,1,3", "could be the players' names"),
        ("Date,Ann,Bob,Cy / @,4,0,(3) / @,4,1,", "The cell of Cy is '(3)'"),
        ("Date,Ann,Bob / @,1,0 / ,0,3 / ,1,3 / 2026-09-10,2,0", "Line 4: It has no date, and adds up"),
        ("Date,1st,2nd,Thrid / @,Ann,Bob,Cy / @,Cy,Bob,Ann", "'Thrid' would not be read, but it names Cy in line 2"),
        ("Date,1st,2nd, / @,Ann,Bob,Cy / @,Cy,Bob,Ann", "Column D has no heading"),
        ("Date,,Ann,Bob,Cy / @,Ann,,4,1 / @,Bob,0,,3", "Column B has no heading, but it names Ann"),
        ("Date,Event,Winner,Loser / @,Stubborn Mules,Ann,Bob", "it names another game in line 2"),
        ("Date,Winner,Loser,Notes / @,Ann,Bob,draw", "it speaks of a tie in line 2"),
        ("Date,Winner,Loser,Void? / @,Ann,Bob,yes", "the game in line 2 does not count"),
        ("Date,Winner,Loser,Result / @,Ann,Bob,cancelled", "Its result is 'cancelled'"),
        ("Date,Table,Heat,Player,Place / @,1,1,A,1 / @,1,1,B,2 / @,1,2,C,1 / @,1,2,D,2", "into groups"),
        ("Date,Player,Opponent,Score / @,Ann,Bob,3-1 / @,Bob,Ann,1-3", "listed twice"),
        ("Date,Your name,Opponent,Did you win? / @,Ann,Bob,No", "'No' does not look like a name"),
        ("Date,Winner,Loser / @,Ann,Bob / ,Player,Wins / ,Ann,1", "Line 3: 'Wins' does not look like a name"),
        ("Date,Winner,Loser / @,Ann,Bob x2", "a score or a mark"),
        ("Date,Winner,Loser / 3-4 Sep 2026,Ann,Bob", "not a whole date"),
        ("Date,Ann,Bob / 26.03.14,4,0 / 26.03.21,0,4", "the year could come first or last"),
        ("Date,Opening,Mood / @,e4,fine", "fit no layout"),
    ],
)
def test_a_doubt_or_a_contradiction_is_refused_with_its_cause(sheet, told):
    assert told in refusal(sheet)


def test_a_doubtful_column_is_settled_by_an_option_or_by_the_leagues_players():
    sheet = "Date,Cy,Ann,Bob / @,1,4,0 / @,2,0,3 / @,3,2,0"
    assert read(sheet, ignore=["cy"]).startswith("Ann (4) > Bob (0);")
    assert read(sheet, players=["Cy"]).startswith("Ann (4) > Cy (1) > Bob (0);")
    assert read(sheet, known={"cy"}) == read(sheet, players=["Cy"])
    assert "Fee is a player" in refusal("Date,Fee,Ann,Bob / @,2,4,0", known={"fee"})
    assert read("Date,Fee,Ann / @,2,4", players=["Fee"]) == "Ann (4) > Fee (2)"


def test_the_leagues_players_settle_a_doubtful_name():
    assert read('Date,Winner,Loser / @,"Li, Jo",Bye', known={"li,jo", "bye"}) == "Li, Jo > Bye"
    assert read('Date,Winner,Loser / @,Ann,"Bob, Cy"', known={"bob", "cy"}) == "Ann > Bob = Cy"


def test_neither_an_ordinal_is_taken_for_a_score_nor_zero_for_a_place():
    assert "which is no score" in refusal("Date,Ann,Bob / @,1st,2nd", cells="scores")
    assert "Cy has the place 0" in refusal("Date,Ann,Bob,Cy / @,1,2,0", cells="ranks")


def test_a_summary_below_numbered_games_is_left_out_with_a_note():
    sheet = sheet_of(",Ann,Bob,Cy / Game 1,4,1,0 / Game 2,4,0,2 / Game 3,0,4,1 / Wins,2,1,0", date=D)
    assert len(sheet.results) == 3 and "1 row left out as totals, from line 5." in sheet.notes


def test_an_old_game_at_the_end_does_not_turn_the_sheet_upside_down():
    sheet = "Date,Winner,Loser / @,A,B / @,B,C / @,C,A / 2026-08-27,A,C"
    assert "`--newest first`" in refusal(sheet)
    assert read(sheet, newest="last") == "2026-08-27: A > C; A > B; B > C; C > A"
    assert read(sheet, newest="first") == "2026-08-27: A > C; C > A; B > C; A > B"


def test_no_tab_is_passed_over_in_silence():
    book = openpyxl.Workbook()

    def add(tab, *rows):
        sheet = book.create_sheet(tab)
        for row in rows:
            sheet.append(row)
        book.save("club.xlsx")
        return Path("club.xlsx")

    add("Autumn", ["Date", "Winner", "Loser"], [D, "Ann", "Bob"])
    path = add("Standings", ["Player", "Points"], ["Ann", 1])
    assert sheet_of(path).notes == ["Only the tab Autumn is read, and not Standings."]
    path = add("Herbst", ["Datum gespielt", "Winner", "Loser"], [D, "Bob", "Ann"])
    assert "several tabs: Autumn, Herbst." in refusal(path)


def test_a_row_of_another_game_is_left_out_with_a_note():
    sheet = sheet_of("Date,Game,Ann,Bob / @,Run Mule Run,4,1 / @,Catan,10,7 / @,Stubborn Mules,1,0", game=None)
    assert [result.game for result in sheet.results] == ["run-mule-run", "stubborn-mules"]
    assert sheet.notes == ["1 row left out as another game, from line 3: Catan."]


@pytest.mark.parametrize("sheet", ["Club night / Ann,Bob / 4,0", "Player 1,Score 1,Player 2,Score 2 / Ann,4,Bob,0"])
def test_a_sheet_without_dates_takes_the_day_as_an_option(sheet):
    assert "`--date 2026-03-14`" in refusal(sheet)
    assert read(sheet, date=D) == "Ann (4) > Bob (0)"
    assert "Leave out `--date`" in refusal("Date,Ann,Bob / @,4,0", date=D)


@pytest.mark.parametrize(
    ("written", "order", "day"),
    [("26-Mar-14", "ymd", "2026-03-14"), ("26-Mar-14", "dmy", "2014-03-26"), ("14 March 2026", "ymd", "2026-03-14")],
)
def test_the_order_of_dates_holds_when_the_month_is_a_name(written, order, day):
    assert read(f"Date,Ann,Bob / {written},4,0", dates=order).startswith(day)


def test_another_code_page_is_read_when_it_is_named():
    path = write("polish.csv", f"Date,Łukasz,Bob\n{D},4,0\n".encode("cp1250"))
    assert "`--encoding NAME`" in sheet_of(path).notes[0]
    assert read(path, encoding="cp1250") == "Łukasz (4) > Bob (0)"
    assert "not text in utf-8" in refusal(path, encoding="utf-8")
    assert "no encoding" in refusal(path, encoding="klingon")


def test_the_list_of_errors_is_capped_and_names_the_layout():
    lines = refusal("Date,Ann,Bob" + " / @,21,15" * 500).splitlines()
    assert len(lines) == 13 and lines[10] == "… and 490 more lines."
    assert "read as a column for each player (Ann, Bob)" in lines[11]


def workbook(*rows, **cells):
    book = openpyxl.Workbook()
    for row in (["Date", "Ann", "Bob", "Cy"], *rows):
        book.active.append(row)
    for cell, value in cells.items():
        book.active[cell] = value
    book.active["XFD1048576"].fill = PatternFill("solid", fgColor="FFFF00")
    book.save("club.xlsx")
    with zipfile.ZipFile("club.xlsx") as saved, zipfile.ZipFile("bare.xlsx", "w") as bare:
        for name in saved.namelist():
            bare.writestr(name, re.sub(rb"<dimension [^>]*>", b"", saved.read(name)))
    return Path("club.xlsx"), Path("bare.xlsx")


def test_a_workbook_is_as_large_as_its_values_whatever_it_says_of_itself():
    for path in workbook([date(2026, 9, 3), 4, 0]):
        assert read(path) == "Ann (4) > Bob (0)"
    for path in workbook([date(2026, 9, 3), 4, 0], Z500000="stray"):
        assert "row 500,000 and column Z" in refusal(path)


@pytest.mark.parametrize(
    ("value", "told"), [("#REF!", "D2 has the error #REF!"), ("=B2-1", "D2 has a formula without")]
)
def test_a_failed_cell_of_a_workbook_drops_no_player(value, told):
    assert told in refusal(workbook([date(2026, 9, 3), 4, 0, value])[0])


def test_a_row_of_formulas_without_values_is_not_dropped():
    assert "Cell A3" in refusal(workbook([date(2026, 9, 3), 4, 0], ["=A2", "=B2", "=C2"])[0])


def test_a_workbooks_times_order_its_rows():
    path = workbook([date(2026, 9, 3), 4, 0, time(21)], [date(2026, 9, 3), 0, 3, time(19)], D1="Time")[0]
    assert read(path) == "Bob (3) > Ann (0); Ann (4) > Bob (0)"


def open_document(last_cell, more_rows=""):
    def row(*texts, end=""):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, texts))}{end}</table:table-row>"

    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    rows = row("Date", "Ann", "Bob", "Cy") + row(D, 4, 0, end=last_cell) + more_rows + row()
    with zipfile.ZipFile("club.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Club">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return Path("club.ods")


def test_an_open_document_sheet_is_read_with_the_same_care():
    number = '<table:table-cell office:value-type="float" office:value="2"/>'
    gap = '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
    error = '<table:table-cell office:value-type="string" office:string-value="">'
    error += "<text:p>#DIV/0!</text:p></table:table-cell>"
    assert read(open_document(number, gap)) == "Ann (4) > Cy (2) > Bob (0)"
    assert "D2 has the error #DIV/0!" in refusal(open_document(error))
    assert "D2 has a formula without" in refusal(open_document('<table:table-cell table:formula="of:=1"/>'))
    assert "stray cells" in refusal(open_document(number, f"{gap}<table:table-row>{number}</table:table-row>"))


def test_an_old_excel_file_is_read():
    assert read(ROOT / "tests" / "sheets" / "club.xls") == "Ann (4) > Łukasz (0)"
    assert "C2 has the error #REF!" in refusal(ROOT / "tests" / "sheets" / "error.xls")


def test_a_stray_cell_of_an_old_excel_file_is_found_before_the_tab_is_laid_out(monkeypatch):
    monkeypatch.delattr("mules_league.club.sheets.workbooks.CalamineWorkbook")  # it would take a gigabyte
    assert "row 65,536 and column IV" in refusal(ROOT / "tests" / "sheets" / "stray.xls")


def test_any_table_can_be_read_as_rows_of_text():
    path = write("class.csv", "Class of 2026\n\nName;ID\nAnn;007\nBob\n")
    grid = read_grid(path, [lambda cells, below: "ID" in cells])
    assert (grid.header, grid.rows) == ((3, ["Name", "ID"]), [(4, ["Ann", "007"]), (5, ["Bob", ""])])


@pytest.mark.parametrize("result", ["v", "vs.", "Postponed"])
def test_a_fixture_that_was_not_played_is_left_out(result):
    assert read(f"Date,Home,Score,Away / @,Ann,4-1,Bob / @,Bob,{result},Cy") == "Ann (4) > Bob (1)"
    assert "Line 2" in refusal(f"Date,Player 1,Score 1,Player 2,Score 2,Result / @,Ann,4,Bob,1,{result}")


@pytest.mark.parametrize("heading", ["Reported by", "Confirmed by", "Witness"])
def test_whoever_vouches_for_a_result_need_not_have_played(heading):
    assert read(f"Date,Winner,Loser,{heading} / @,Ann,Bob,Cy / @,Cy,Bob,Ann") == "Ann > Bob; Cy > Bob"
