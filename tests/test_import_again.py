"""A sheet that changes: the league follows it, or asks. And an import can be taken back."""

import gzip
import random
from pathlib import Path

import openpyxl
import pytest
from conftest import ROOT, write

from mules_league import League
from mules_league.club.reconcile import Summary, Whereabouts, order_of_day, reconcile
from mules_league.errors import ConflictError
from mules_league.games.protocol import ranks_of

RMR, SM = "run-mule-run", "stubborn-mules"
DAYS = ["2026-09-13", "2026-09-20", "2026-09-27"]


class Book:
    """A club's results under random edits. Few days, names and scores, so that like rows are common."""

    def __init__(self, seed, tabs):
        self.rng, self.names, self.file = random.Random(seed), ["Ann", "Bob", "Cy"], 0
        self.tabs = {f"{2026 + n}": [self.row(2026 + n) for _ in range(self.rng.randint(3, 5))] for n in range(tabs)}

    def row(self, year):
        seats = sorted(self.rng.sample(range(3), self.rng.randint(2, 3)))
        return f"{year}{self.rng.choice(DAYS)[4:]}", {seat: self.rng.choice([0, 3, 4]) for seat in seats}

    def edit(self):
        """Gives whether it only added a row, re-sorted or renamed the file."""
        rng, tab = self.rng, self.rng.choice(list(self.tabs))
        rows, (day, scores) = self.tabs[tab], self.row(tab)
        at = rng.randrange(len(rows))
        kind = rng.choice(["add", "add", "correct", "delete", "sort", "name", "date", "rename", "repeat", "evening"])
        if kind == "add":
            rows.insert(rng.randint(0, len(rows)), (day, scores))
        elif kind == "correct":
            rows[at] = rows[at][0], scores
        elif kind == "delete" and len(rows) > 3:
            del rows[at]
        elif kind == "sort":
            rng.shuffle(rows)
        elif kind == "name":
            self.names[rng.randrange(3)] += "y"
        elif kind == "date":
            rows[at] = day, rows[at][1]
        elif kind == "evening":
            rows[:] = [(day if own == rows[at][0] else own, result) for own, result in rows]
        elif kind == "repeat":
            rows.insert(at, rows[at])
        elif kind == "rename":
            self.file += 1
        return kind in ("add", "repeat", "sort", "rename")

    def played(self, tab):
        rows = sorted(self.tabs[tab], key=lambda row: row[0])
        return [(day, {self.names[seat]: score for seat, score in scores.items()}) for day, scores in rows]

    def save(self):
        """With a number for each match, in its order of play."""
        book = openpyxl.Workbook()
        for tab, rows in self.tabs.items():
            sheet = book.create_sheet(tab)
            sheet.append(["Match", "Date", *self.names])
            for number, (day, scores) in enumerate(rows, 1):
                sheet.append([number, day, *map(scores.get, range(3))])
        book.save(path := f"club {self.file}.xlsx")
        return path


def summary(number, day, scores):
    return Summary.of(number, RMR, day, list(scores), ranks_of(list(scores.values())), list(scores.values()))


def test_after_any_edits_the_rule_gives_the_final_sheet_or_asks():
    asked = 0
    for seed in range(1000):
        book = Book(seed, tabs=1)
        stored = [summary(number, *row) for number, row in enumerate(book.played("2026"))]
        for match in stored:
            match.sheet = 1
        harmless = {book.edit() for _ in range(book.rng.randint(1, 3))} == {True}
        rows = [summary(100 + number, *row) for number, row in enumerate(book.played("2026"))]
        found = reconcile(rows, stored, {1: Whereabouts.GONE if book.file else Whereabouts.HERE})
        assert not (harmless and found.missing), seed
        if book.file and {row.day for row in rows}.isdisjoint(match.day for match in stored) and not found.missing:
            continue  # a new name, new dates and other results: nothing tells this from the next evening's file
        asked += bool(found.missing)
        # Whatever it names as missing is all that has to go.
        gone = {match.number for match in found.missing}
        for day in DAYS:
            listed = [found.known.get(row, row).number for row in rows if row.day == day]
            order = order_of_day([match.number for match in stored if match.day == day], listed, gone)
            assert [number for number in order if number not in gone] == listed, seed
        assert all((row.day, row.scores) == (match.day, match.scores) for row, match in found.known.items())
    assert 300 < asked < 800


def held(league):
    matches = sorted(league.export(), key=lambda match: match.date)
    return [(match.date, dict(zip(match.players, match.scores, strict=True))) for match in matches]


@pytest.mark.parametrize("seed", range(6))
def test_a_league_follows_a_workbook_through_random_edits_or_asks_and_changes_nothing(league, seed):
    club, book = League("club"), Book(seed, tabs=1 + seed % 2)
    for _ in range(6):
        path = book.save()
        for tab in book.tabs:
            before = held(club)
            try:
                done = club.import_sheet(path, game=RMR, sheet=tab)
            except ConflictError:
                assert held(club) == before
                done = club.import_sheet(path, game=RMR, sheet=tab, edited="replace")
            if done.number:
                club.void(import_=done.number)
                assert held(club) == before
                club.void(import_=done.number, undo=True)
        assert held(club) == [match for tab in book.tabs for match in book.played(tab)]
        book.edit(), book.edit()
    fresh = League("fresh")
    for tab in book.tabs:
        fresh.import_sheet(path, game=RMR, sheet=tab)
    assert club.leaderboard() == fresh.leaderboard()
    assert club.verify().found == 0


@pytest.fixture
def club(league):
    return League("club")


def bring(club, name, text, game=RMR, **options):
    """In the text, `/` between spaces ends a line and `@` is a day."""
    return club.import_sheet(write(name, text.replace(" / ", "\n").replace("@", DAYS[0])), game=game, **options)


def winners(club):
    return [match.players[match.ranks.index(1)] for match in club.export(people=True)]


def test_a_forgotten_row_takes_its_place_and_typed_games_keep_theirs(club):
    bring(club, "a.csv", "Date,Ann,Bob / @,4,1")
    club.record(RMR, "Cy", "Bob", date=DAYS[0])
    assert bring(club, "a.csv", "Date,Ann,Bob / @,0,3 / @,4,1").added == 1
    assert winners(club) == ["Bob", "Ann", "Cy"]
    assert club.verify().found == 0


def test_sheets_with_other_numbers_times_players_or_days_add_up(club):
    bring(club, "early.csv", "Match,Date,Ann,Bob / 1,@,1,0 / 2,@,0,1", SM)
    bring(club, "late.csv", "Match,Date,Ann,Bob / 3,@,1,0", SM)
    bring(club, "other table.csv", "Date,Cy,Di / @,1,0", SM)
    bring(club, "next week.csv", f"Date,Cy,Di / {DAYS[1]},1,0", SM)
    assert winners(club) == ["Ann", "Bob", "Ann", "Cy", "Cy"]


def test_tabs_of_one_workbook_are_different_sheets_even_on_one_day(club):
    book = openpyxl.Workbook()
    for tab, scores in {"Round 1": (1, 0), "Round 2": (1, 0)}.items():
        sheet = book.create_sheet(tab)
        sheet.append(["Date", "Ann", "Bob"]), sheet.append([DAYS[0], *scores])
    book.save("club.xlsx")
    club.import_sheet("club.xlsx", game=SM, sheet="Round 1")
    with pytest.raises(ConflictError):
        club.import_sheet("club.xlsx", game=SM, sheet="Round 2")
    assert club.import_sheet("club.xlsx", game=SM, sheet="Round 2", edited="add").added == 1
    book["Round 2"]["B2"], book["Round 2"]["C2"] = 0, 1
    book.save("club.xlsx")
    assert club.import_sheet("club.xlsx", game=SM, sheet="Round 2", edited="replace").replaced == 1
    assert club.import_sheet("club.xlsx", game=SM, sheet="Round 1").added == 0
    assert winners(club) == ["Ann", "Bob"]


@pytest.mark.parametrize(
    ("second", "first_is_gone"),
    [
        ("Date,Ann,Robert / @,4,1 / 2026-09-20,0,3", False),
        ("Date,Ann Li,Rob Ng / @,4,1", True),
        ("Date,Ann,Rob / 2025-09-13,4,1", False),
        ("Date,Ann,Rob / 2026-09-14,4,1", True),
    ],
    ids=["name", "every name", "year", "day"],
)
def test_a_corrected_copy_with_no_match_in_common_is_noticed(club, second, first_is_gone):
    bring(club, "a.csv", "Date,Ann,Rob / @,4,1")
    if first_is_gone:
        Path("a.csv").unlink()
    with pytest.raises(ConflictError, match="Match 1"):
        bring(club, "b.csv", second)


def test_a_row_that_differs_from_a_typed_game_is_asked_about(club):
    club.record(RMR, "Ann:4", "Bob:1", "Cy:0", date=DAYS[0]), club.record(RMR, "Cy", "Ann", date=DAYS[0])
    with pytest.raises(ConflictError, match="lacks 1 match"):
        bring(club, "a.csv", "Date,Ann,Bob,Cy / @,4,2,0")
    club.import_sheet("a.csv", game=RMR, edited="replace")
    assert [match.scores for match in club.export()] == [[4, 2, 0], None]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Table / 1,@,A,B / 2,@,D,C / 1,2026-09-20,A,C", "Round,Table / 1,1,@,A,B / 1,2,@,D,C / 1,1,2026-09-20,C,A"),
        ("Match / 1,@,Ann,Rob / 2,@,Rob,Cy", "Match / 11,@,Ann,Robert / 12,@,Robert,Cy"),
        ("Match / 1,@,Ann,Bob / 2,@,Bob,Cy", "Match / 11,@,Ann,Bob / 12,@,Ann,Cy"),
    ],
    ids=["a new column", "new numbers and a name", "new numbers and a row"],
)
@pytest.mark.parametrize("first_is_gone", [False, True])
def test_a_relabelled_copy_is_not_counted_twice(club, first, second, first_is_gone):
    count = bring(club, "a.csv", first.replace(" / ", ",Date,Winner,Loser / ", 1)).added
    if first_is_gone:
        Path("a.csv").unlink()
    with pytest.raises(ConflictError):
        bring(club, "b.csv", second.replace(" / ", ",Date,Winner,Loser / ", 1))
    club.import_sheet("b.csv", game=RMR, edited="replace")
    assert len(winners(club)) == count


@pytest.mark.parametrize(("heading", "early", "late"), [("Time", "14:00", "20:00"), ("Round", 1, 2)])
def test_a_like_game_with_the_same_number_at_another_time_is_not_lost(club, heading, early, late):
    header = f"Date,{heading},Match,Winner,Loser"
    bring(club, "r1.csv", f"{header} / @,{early},1,Ann,Bob", SM)
    with pytest.raises(ConflictError):
        bring(club, "r2.csv", f"{header} / @,{late},1,Ann,Bob / @,{late},2,Bob,Ann", SM)
    club.import_sheet("r2.csv", game=SM, edited="add")
    assert winners(club) == ["Ann", "Ann", "Bob"]


def test_a_copied_tab_with_a_mended_name_is_asked_about(club):
    book = openpyxl.Workbook()
    for name in ("Rob", "Robert"):
        sheet = book.create_sheet(name)
        sheet.append(["Date", "Ann", name]), sheet.append([DAYS[0], 4, 0])
    book.save("club.xlsx")
    club.import_sheet("club.xlsx", game=RMR, sheet="Rob")
    with pytest.raises(ConflictError, match="lacks 1 match"):
        club.import_sheet("club.xlsx", game=RMR, sheet="Robert")


def test_a_renamed_file_that_is_read_as_another_game_is_asked_about(club):
    bring(club, "a.csv", "Date,1st,2nd,3rd / @,Ann,Bob,Cy")
    with pytest.raises(ConflictError, match="lacks 1 match"):
        club.import_sheet(Path("a.csv").rename("b.csv"), game=SM)


def test_a_typed_game_that_lacks_one_of_a_rows_players_is_asked_about(club):
    club.record(RMR, "Ann", "Bob", "Cy", date=DAYS[0])
    with pytest.raises(ConflictError, match="lacks 1 match"):
        bring(club, "a.csv", "Date,1st,2nd,3rd,4th / @,Ann,Bob,Cy,Di")


def test_a_typed_game_of_two_with_one_other_name_is_asked_about(club):
    club.record(RMR, "Ann:4", "Rob:1", date=DAYS[0]), club.record(RMR, "Ann:3", "Cy:0", date=DAYS[0])
    with pytest.raises(ConflictError, match=r"lacks 1 match.\n  Match 1 \(typed in\)"):
        bring(club, "a.csv", "Date,Ann,Robert / @,4,1 / @,2,0")


@pytest.mark.parametrize(
    "copy",
    ["11,@,4,0 / 12,@,0,3", "1,2026-10-04,4,0 / 2,2026-10-04,0,3 / 3,2026-10-04,2,0 / 4,2026-10-11,0,4"],
    ids=["shorter and renumbered", "every date changed"],
)
def test_a_copy_beside_the_earlier_file_is_asked_about(club, copy):
    bring(club, "a.csv", f"Match,Date,Ann,Bob / 1,@,4,0 / 2,@,0,3 / 3,@,2,0 / 4,{DAYS[1]},0,4")
    with pytest.raises(ConflictError, match="lacks 4 matches"):
        bring(club, "b.csv", f"Match,Date,Ann,Bob / {copy}")


def test_a_like_game_in_a_separate_sheet_is_not_lost(club):
    bring(club, "early.csv", "Date,Winner,Loser / @,Ann,Bob / @,Cy,Di")
    with pytest.raises(ConflictError, match="separate"):
        bring(club, "late.csv", "Date,Winner,Loser / @,Ann,Bob / @,Di,Cy")
    assert [club.import_sheet("late.csv", game=RMR, separate=flag).added for flag in (True, True, False)] == [2, 0, 0]
    assert winners(club) == ["Ann", "Cy", "Ann", "Di"]


def test_later_games_under_the_same_file_name_are_not_taken_for_earlier_ones(club):
    bring(club, "a.csv", "Match,Date,Winner,Loser / 1,@,Ann,Bob / 2,@,Bob,Ann")
    bring(club, "a.csv", "Match,Date,Winner,Loser / 3,@,Ann,Bob", edited="add")
    assert winners(club) == ["Ann", "Bob", "Ann"]


def test_voiding_an_import_gives_a_day_its_order_back(club):
    bring(club, "a.csv", "Date,Winner,Loser / @,Ann,Bob / @,Bob,Ann")
    club.record(RMR, "Cy", "Ann", date=DAYS[0])
    before = club.leaderboard()
    assert bring(club, "a.csv", "Date,Winner,Loser / @,Bob,Ann / @,Ann,Bob").number == 2
    club.void(import_=2)
    assert (winners(club), club.leaderboard()) == (["Ann", "Bob", "Cy"], before)
    club.void(import_=2, undo=True)
    assert (winners(club), club.verify().found) == (["Bob", "Ann", "Cy"], 0)


def test_two_who_play_each_other_are_not_taken_for_one_person(club):
    notes = bring(club, "a.csv", "Date,Winner,Loser / @,East,West / @,Easy,West").notes
    assert {"West is a new player.", "Easy is a new player. Did you mean East?"} <= set(notes)


def test_a_date_in_the_future_is_remarked_on(club):
    assert "Line 2: 2362-09-03 is in the future." in bring(club, "a.csv", "Date,Ann,Bob / 2362-09-03,4,0").notes


@pytest.mark.parametrize("whole_import", [True, False])
def test_voiding_takes_back_a_return_from_retirement(club, whole_import):
    def void(undo=False):
        club.void(import_=1, undo=undo) if whole_import else club.void(2, undo=undo)

    def is_listed():
        return "Ann" in {row.label for row in club.leaderboard(people=True)}

    club.record(RMR, "Ann", "Bob", date="2015-06-01"), club.retire("Ann")
    bring(club, "a.csv", "Date,Ann,Bob / @,4,0"), void()
    assert not is_listed()
    void(undo=True)
    assert is_listed()
    void(), club.record(RMR, "Bob", "Ann", date=DAYS[0])
    assert is_listed()
    club.retire("Ann"), club.record(RMR, "Bob", "Cy"), void(undo=not whole_import)
    assert not is_listed()


def test_an_import_is_taken_out_whole_and_put_back(league):
    sheet = f"Date,Game,Ann,Bob\n{DAYS[0]},{RMR},4,1\n{DAYS[1]},{RMR},0,3\n"
    league("import", write("a.csv", sheet)), league("void", 2)
    first = league.ratings()
    write("a.csv", sheet.replace("4,1", "1,4") + f"{DAYS[2]},{RMR},2,0")
    assert "league void --import 2" in league("import", "a.csv", "--edited", "replace").out
    second = league.ratings()
    league("void", "--import", 2)
    assert league.ratings() == first != second
    assert [(row["added"], row["replaced"], row["void"]) for row in league.json("imports")] == [
        (2, 0, False),
        (2, 1, True),
    ]
    league("void", "--import", 1)
    assert league.ratings() == {} and "VOID" in league("imports").out
    league("void", "--import", 2, "--undo"), league("void", "--import", 1, "--undo")
    assert league.ratings() == second
    assert "no import 3" in league.refusal("void", "--import", 3)
    league("verify")


def test_a_voided_import_can_be_made_afresh_and_then_does_not_return(club):
    bring(club, "a.csv", "Date,Ann,Bob / 05/06/2026,4,1", dates="dmy")
    club.void(import_=1)
    assert club.import_sheet("a.csv", game=RMR, dates="mdy").added == 1
    with pytest.raises(ConflictError, match=r"void\(import_=2\)"):
        club.void(import_=1, undo=True)
    club.void(import_=2), club.record(RMR, "Bob", "Ann", date="2026-06-05")
    with pytest.raises(ConflictError, match="match 3 was entered since"):
        club.void(import_=1, undo=True)
    assert winners(club) == ["Bob"]


def test_a_replaced_match_does_not_return_beside_a_later_version(club):
    for scores in ("4,1", "3,1", "0,2"):
        bring(club, "a.csv", f"Date,Ann,Bob / @,{scores}", edited="replace")
    with pytest.raises(ConflictError, match="Import 3"):
        club.void(import_=2)
    club.void(import_=3), club.void(import_=2)
    assert [match.scores for match in club.export()] == [[4, 1]]


def test_a_sheet_that_the_last_release_imported_is_known_and_can_be_edited_and_voided(league):
    fixture = ROOT / "tests" / "formats" / "0001"
    write("club/league.db", gzip.decompress((fixture / "league.db.gz").read_bytes()))
    club, season = League("club"), (fixture / "season.csv").read_text()
    before = club.leaderboard(people=True)
    done = club.import_sheet(write("season.csv", season))
    assert (done.added, done.known, done.first_time) == (0, 3, False)
    with pytest.raises(ConflictError, match="lacks 1 match"):
        club.import_sheet(write("season.csv", season.replace("Bob,3", "Bob,4")))
    assert club.import_sheet("season.csv", edited="replace").number == 2
    club.void(import_=2)
    assert club.leaderboard(people=True) == before
    club.void(import_=1)
    assert len(winners(club)) == 2


def save(path, **tabs):
    book = openpyxl.Workbook()
    for tab, rows in tabs.items():
        sheet = book.create_sheet(tab)
        for row in ["Date Winner Loser", *rows]:
            sheet.append(row.replace("@", DAYS[0]).split())
    book.save(path)
    return path


def test_a_new_tab_is_not_taken_for_one_that_was_renamed(club):
    club.import_sheet(save("club.xlsx", Results=["@ Ann Bob"]), game=RMR)
    save("club.xlsx", Autumn=["@ Ann Bob"], Winter=["2026-12-06 Bob Ann"])
    assert [club.import_sheet("club.xlsx", game=RMR, sheet=tab).added for tab in ("Winter", "Autumn")] == [1, 0]
    assert winners(club) == ["Ann", "Bob"]


def test_the_tabs_of_a_renamed_workbook_keep_their_own_matches(club):
    tabs = {"Early": ["@ Ann Bob", "@ Cy Ann"], "Late": ["@ Ann Bob"]}
    for tab in tabs:
        club.import_sheet(save("a.xlsx", **tabs), game=RMR, sheet=tab, separate=True)
    Path("a.xlsx").rename("b.xlsx")
    assert [club.import_sheet("b.xlsx", game=RMR, sheet=tab).added for tab in ("Late", "Early")] == [0, 0]
    assert winners(club) == ["Ann", "Cy", "Ann"]


def test_an_evening_that_ends_like_an_old_one_is_no_copy_unless_that_was_imported_last(club):
    evening = "Date,Winner,Loser / {0},Ann,Bob / {0},Bob,Ann"
    bring(club, "1.csv", evening.format(DAYS[0]))
    bring(club, "2.csv", f"Date,Winner,Loser / {DAYS[1]},Bob,Ann / {DAYS[1]},Bob,Ann")
    assert bring(club, "3.csv", evening.format(DAYS[2])).added == 2
    with pytest.raises(ConflictError, match=r"lacks 2 matches.\n  Match 5"):
        bring(club, "3 mended.csv", evening.format("2026-09-28"))


def test_a_typing_mistake_that_was_voided_does_not_swallow_a_row(club):
    club.record(RMR, "Ann", "Bob", date=DAYS[0]), club.void(1), club.record(RMR, "Bob", "Ann", date=DAYS[0])
    bring(club, "a.csv", "Date,Winner,Loser / @,Bob,Ann / @,Ann,Bob")
    assert winners(club) == ["Bob", "Ann"]


def test_a_row_that_stays_void_is_remarked_on(club):
    bring(club, "a.csv", "Date,Winner,Loser / @,Bob,Ann / @,Ann,Bob"), club.void(2)
    [note] = club.import_sheet("a.csv", game=RMR).notes
    assert "line 3 is match 2" in note
    assert winners(club) == ["Bob"]


def test_a_separate_sheet_does_not_count_a_typed_game_twice(club):
    bring(club, "early.csv", "Date,Winner,Loser / @,Ann,Bob")
    club.record(RMR, "Cy", "Di", date=DAYS[0])
    bring(club, "late.csv", "Date,Winner,Loser / @,Ann,Bob / @,Cy,Di", separate=True)
    assert winners(club) == ["Ann", "Ann", "Cy"]


def test_correcting_a_leavers_last_game_does_not_bring_them_back(club):
    bring(club, "a.csv", "Date,Ann,Rob / @,4,0"), club.retire("Ann")
    bring(club, "a.csv", "Date,Ann,Robert / @,4,0", edited="replace")
    assert [row.label for row in club.leaderboard(people=True)] == ["Robert"]
    bring(club, "a.csv", f"Date,Ann,Robert / @,4,0 / {DAYS[1]},4,0")
    assert [row.label for row in club.leaderboard(people=True)] == ["Ann", "Robert"]


def test_two_new_orders_of_one_day_are_undone_from_the_last(club):
    for rows in ("@,Ann,Bob / @,Bob,Ann", "@,Bob,Ann / @,Ann,Bob", "@,Ann,Bob / @,Bob,Ann"):
        bring(club, "a.csv", f"Date,Winner,Loser / {rows}")
    with pytest.raises(ConflictError, match="Import 3"):
        club.void(import_=2)
    club.void(import_=3), club.void(import_=2)
    assert winners(club) == ["Ann", "Bob"]


@pytest.mark.parametrize("corrected", ["Ann,Bob,Cy / @,1,4,0", "Ann,Bob,Cyril / @,4,1,0"])
def test_correcting_a_row_leaves_that_evenings_typed_games_alone(club, corrected):
    club.record(RMR, "Bob", "Ann", date=DAYS[0])
    bring(club, "a.csv", "Date,Ann,Bob,Cy / @,4,1,0", edited="add")
    assert bring(club, "a.csv", f"Date,{corrected}", edited="replace").replaced == 1
    assert [len(match.players) for match in club.export()] == [2, 3]


def evening(day, scores, second="Bob"):
    return f"Date,Ann,{second} / " + " / ".join(f"{day},{score},2" for score in scores)


@pytest.mark.parametrize(
    "copy",
    [
        evening("2026-09-14", "41304"),
        evening("2026-09-14", "1303"),
        evening("2025-09-10", "44114", "Robert"),
        evening("2026-10-09", "001"),
    ],
)
def test_a_renamed_copy_with_other_dates_and_a_further_correction_asks(club, copy):
    bring(club, "first.csv", evening("2026-09-10", "41303"))
    with pytest.raises(ConflictError, match="lacks 5 matches"):
        bring(club, "copy.csv", copy)
    assert bring(club, "next.csv", evening("2026-09-17", "13344")).added == 5
