"""A class, from its course system's export to the grade sheet."""

import csv
import io
import os
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from conftest import RANDOM, ROOT, write, zipped

from mules_league import League

FIRST = "def choose(view):\n    print('first-output')\n    return view.legal_moves[0]\n"
LAST = "from helper import AT\ndef choose(view):\n    return view.legal_moves[AT]\n"
BROKEN = "def choose(view):\n    raise KeyError('broken-secret')\n"
MOODY = "def choose(view):\n    assert view.time_left > 4, 'moody-secret'\n    return view.legal_moves[0]\n"

CANVAS = {
    "leeann_101_9001_bot.py": RANDOM,
    "leeann_101_9002_report.pdf": "%PDF",
    "leeann_LATE_102_9003_My_Bot_v2-1.py": LAST,
    "leeann_LATE_102_9004_helper-2.py": "AT = -1",
    "brandtzoë_103_9005_bot-1.zip": zipped({"bot/bot.py": FIRST, "__MACOSX/bot/._bot.py": ""}),
    "okaforcy_104_9006_bot.py": BROKEN,
    "diazdi_105_text.html": "<p>I forgot</p>",
}
MOODLE = {
    "Ann Lee_101_assignsubmission_file_/bot.py": RANDOM,
    "Ann Lee_101_assignsubmission_onlinetext_/onlinetext.html": "",
    "Ann Lee_102_assignsubmission_file/My_Bot_v2.py": LAST,
    "Ann Lee_102_assignsubmission_file/helper.py": "AT = -1",
    "Zoe\u0308 Brandt_103_assignsubmission_file_bot.zip": zipped({"inner.zip": zipped({"bot.py": FIRST})}),
    "Cy Okafor_104_assignsubmission_file_bot.py": BROKEN,
    "Di Diaz_105_assignsubmission_onlinetext_/onlinetext.html": "",
}
NAMES = ["Ann Lee", "Ann Lee", "Zoë Brandt", "Cy Okafor", "Di Diaz"]
METADATA = "---\n" + "".join(
    f"submission_{n}:\n  :submitters:\n  - :name: {name}\n    :sid: '{100 + n}'\n    :email: s{n}@example.edu\n"
    f"  :created_at: 2026-03-{15 if n == 2 else 13} 12:00:00.000000000 Z\n  :results: !ruby/hash:Results {{}}\n"
    for n, name in enumerate(NAMES, 1)
)
WORK = {"1/bot.py": RANDOM, "2/My_Bot_v2.py": LAST, "2/helper.py": "AT = -1", "3/src/bot.py": FIRST, "4/bot.py": BROKEN}
WORK["5/notes.txt"] = ""
GRADESCOPE = {f"assignment_7_export/submission_{path}": text for path, text in WORK.items()}
GRADESCOPE["assignment_7_export/submission_metadata.yml"] = METADATA
FOLDERS = {f"class/10{path}": text for path, text in WORK.items()} | {"class/101/.git/HEAD": "", "class/list.txt": ""}
ROSTER = "Student,ID,SIS User ID,Nickname\n    Points Possible,,,\n" + "".join(
    f'"{", ".join(name.split()[::-1])}",{100 + n},s00{n},{"Thunder" * (n == 1)}\n'
    for n, name in enumerate([*NAMES, "Ed Away"], 1)
)


@pytest.fixture
def course(league):
    (
        league("config", "game", "run-mule-run"),
        league("config", "games", 4),
        league("retire", "house-search", "house-greedy"),
    )
    return league


def by_id(rows, *fields):
    return {row["student_id"]: tuple(row[field] for field in fields) for row in rows if row["student_id"]}


def grades(league):
    return list(csv.DictReader(io.StringIO(league("standings", "--format", "csv").out)))


@pytest.mark.parametrize(
    ("files", "late"), [(CANVAS, True), (MOODLE, None), (GRADESCOPE, True), (FOLDERS, None)], ids=range(4)
)
def test_every_system_gives_each_student_one_verdict_zipped_or_unpacked(course, files, late):
    due = ["--due", "2026-03-14"] * (files is GRADESCOPE)
    rows = course.json("collect", write("export.zip", zipped(files)), *due)
    verdicts = {"101": "accepted", "102": "accepted", "103": "accepted", "104": "refused", "105": "refused"}
    assert by_id(rows, "verdict") == {key: (verdict,) for key, verdict in verdicts.items()}
    assert (by_id(rows, "file", "late")["102"], bool(by_id(rows, "late")["101"][0])) == (("My_Bot_v2.py", late), False)
    assert "bot.py, line 2: KeyError" in by_id(rows, "detail")["104"][0]
    assert len({row["name"] for row in rows if row["name"]}) == 3  # two students of one name stay two
    zipfile.ZipFile("export.zip").extractall("tomorrow")
    again = course.json("collect", "tomorrow", *due)
    assert by_id(again, "name", "version") == by_id(rows, "name", "version")
    assert [row["verdict"] for row in again if row["name"]] == ["unchanged"] * 3


def test_a_dry_run_shows_who_was_found_and_runs_and_stores_nothing(league):
    ran = league("collect", write("export.zip", zipped(CANVAS)), "--dry-run", "--roster", write("class.csv", ROSTER))
    assert re.search(r"s002 +Lee, Ann +Lee, Ann@1 +found, late +My_Bot_v2.py", ran.out)
    assert "4 found" in ran.err and "1 missing" in ran.err
    assert sorted(os.listdir()) == ["class.csv", "export.zip"]


def test_only_changed_code_makes_a_version_and_a_refused_one_leaves_the_old_playing(course):
    course("collect", write("a.zip", zipped(CANVAS))), course("retire", "brandtzoë")
    later = {name: text for name, text in CANVAS.items() if "_103_" in name}
    later |= {"leeann_LATE_101_9101_bot-1.py": RANDOM, "leeann_LATE_101_9102_report-1.pdf": "%PDF, better"}
    later |= {"leeann_LATE_102_9103_bot.py": BROKEN, "diazdi_LATE_105_9104_di.py": RANDOM + "# Di"}
    rows = by_id(course.json("collect", write("b.zip", zipped(later))), "verdict", "version", "detail")
    assert [rows[key][:2] for key in ("101", "102", "103", "105")] == [
        ("unchanged", 1), ("refused", 1), ("unchanged", 1), ("accepted", 1)
    ]  # fmt: skip
    assert rows["102"][2].endswith("The earlier version, leeann (2)@1, plays on.")
    course("run-tournament")
    sheet = by_id(grades(course), "status", "late", "identical", "reason")
    assert sheet["101"] == ("graded", "False", "the same as diazdi (105)", "")  # this code came in time
    assert sheet["102"][3].startswith("The latest hand-in was refused")
    assert (sheet["103"][0], sheet["105"][:2]) == ("retired", ("graded", "True"))


def test_a_roster_names_the_students_and_a_nickname_is_all_that_is_published(course):
    course("collect", write("export.zip", zipped(CANVAS))), course("run-tournament")
    rows = course.json(
        "collect", "export.zip", "--roster", write("class.csv", ROSTER.replace(",\n", ",x\n").encode("utf-16"))
    )
    assert by_id(rows, "student", "name")["s001"] == ("Lee, Ann", "Thunder")
    assert (len(rows), by_id(rows, "verdict")["s006"]) == (6, ("missing",))
    course("site", "out")
    published = "".join(path.read_text() for path in Path("out").iterdir()) + course("leaderboard").out
    assert "Thunder@1" in published
    assert not re.search(r"(?i)\blee|brandt|s00\d", published)


@pytest.mark.parametrize(
    ("roster", "owners"),
    [
        (
            "Identifier;Full name\nParticipant 102;Ann Lee\nParticipant 101;Ann Lee",
            {"Participant 101", "Participant 102"},
        ),
        ("Vorname,First Name,Last Name,SID\nx,Zoe,Brandt,007\nx,Ann,Lee,008\nx,Ann,Lee,009", {"007"}),  # by one name
        ('id,name\n103,Somebody Else\n55,"Brandt, Zoë"', {"55"}),  # another kind of number that happens to be equal
    ],
)
def test_a_hand_in_goes_to_the_one_row_that_has_its_id_or_its_name(league, roster, owners):
    rows = league.json("collect", write("export.zip", zipped(MOODLE)), "--roster", write("r.csv", roster), "--dry-run")
    # Without a row of the roster, a student goes by the course system's id.
    assert {row["student_id"] for row in rows if row["verdict"] == "found"} - {"101", "102", "103", "104"} == owners
    assert sum(row["verdict"] != "missing" for row in rows) == 5


@pytest.mark.parametrize(
    ("export", "roster", "told"),
    [
        ({"bot.py": RANDOM}, None, "one bot and not a class"),
        ({"notes.txt": ""}, None, "0 hand-ins"),
        (
            {"submission_metadata.yml": "a: [", "submission_1/bot.py": ""},
            None,
            "submission_metadata.yml cannot be read",
        ),
        ({"submissions.zip": zipped(CANVAS)}, None, "Give that zip itself"),
        (CANVAS, "name\nAnn", "needs an id column"),
        (CANVAS, "id,name\n1,Ann\n1,Bob", "line 3: The id 1 is also that of Ann"),
        (CANVAS, "id,name\n1,Lee, Ann", "line 2: It has more cells"),
    ],
)
def test_what_is_no_export_or_no_roster_is_refused_and_nothing_is_stored(league, export, roster, told):
    words = ["--roster", write("r.csv", roster)] if roster else []
    assert told in league.refusal("collect", write("export.zip", zipped(export)), *words)
    assert not os.path.exists(".league")


def test_a_mistyped_or_shared_id_gives_nobody_anothers_hand_in(league):
    roster = write("r.csv", "sid,name,email,github\n1,Ann Lee,a@x.edu,ann\n2,Bob Ray,b@x.edu,bob\n3,Mary-Ann Fox,,")

    def found(files):
        rows = league.json("collect", write("e.zip", zipped(files)), "--roster", roster, "--dry-run")
        return {row["student_id"]: row["name"] for row in rows if row["verdict"] == "found"}

    typed = [("2", "Ann Lee", "a@x.edu"), ("N/A", "Cy Po", "c@x.edu"), ("N/A", "Di Wu", "d@x.edu")]
    metadata = "".join(
        f"s{n}:\n  :submitters:\n  - {{':sid': {i}, ':name': {who}, ':email': {at}}}\n"
        for n, (i, who, at) in enumerate(typed)
    )
    gradescope = {"submission_metadata.yml": metadata} | {f"s{n}/bot.py": RANDOM for n in range(3)}
    assert found(gradescope) == {"1": "Ann Lee", "c@x.edu": "Cy Po", "d@x.edu": "Di Wu"}
    folders = {f"hw-1-{name}/bot.py": RANDOM for name in ("mary-ann", "bob", "7654321")}
    assert found(folders) == {"hw-1-mary-ann": "hw-1-mary-ann", "2": "Bob Ray", "hw-1-7654321": "student"}
    assert found({"raybob_2_1_bot.py": RANDOM, "leeann_202_9_bot.py": RANDOM}) == {"2": "Bob Ray", "202": "leeann"}
    assert len(found({f"2024_00{n}_bot.py": RANDOM for n in range(3)})) == 3


def test_a_student_stays_one_through_invitations_uploads_exports_and_the_organisers_fixes(course):
    write("a.csv", "id,name\n001,Ann Lee\n002,Bob\u00a0Ray"), write("b.csv", "id,name\n3,Cy Po")
    ann, bob = (row["token"] for row in course.json("invite", "--roster", "a.csv"))
    course("invite", "--roster", "b.csv"), course("invite", "--roster", "b.csv", "--revoke")
    assert course.json("invite", "--all") == []
    League().submit_as(ann, "mine.py", RANDOM.encode())
    export = write(
        "e.zip", zipped({"leeann_71_1_bot.py": FIRST, "raybob_72_2_bot.py": BROKEN, "pocy_73_3_bot.py": BROKEN})
    )
    course("collect", export)  # the roster was forgotten
    write("all.csv", "id,name\n1,Ann Lee\n2,Bob Ray\n3,Cy Po")  # and a spreadsheet has dropped the zeros
    course("collect", export, "--roster", "all.csv")
    assert League().submit_as(bob, "fixed.py", RANDOM.encode()).name == "Bob Ray"
    course("submit", write("fix.py", RANDOM), "--name", "Cy Po"), course("rename", "Cy Po", "Lightning")
    course("collect", export, "--roster", "all.csv"), course("run-tournament")
    assert by_id(grades(course), "name", "version", "status") == {
        "001": ("Ann Lee", "2", "graded"), "002": ("Bob Ray", "1", "graded"), "3": ("Lightning", "1", "graded")
    }  # fmt: skip
    assert (len(grades(course)), by_id(grades(course), "reason")["002"]) == (4, ("",))
    course("invite", "--roster", write("c.csv", "id,name,nickname\n9,Di Wu,001"))
    assert "could be" in course.refusal("invite", "001")


def test_a_link_never_brings_in_another_students_files_and_a_long_name_is_cut(course):
    write("class/ann/bot.py", RANDOM), write("class/bob/x.txt", ""), write(f"class/{'é' * 100}/bot.py", FIRST)
    os.symlink("../ann/bot.py", "class/bob/bot.py"), os.symlink("ann", "class/cy")
    rows = course.json("collect", "class")
    assert [(row["verdict"], "is a link" in row["detail"]) for row in rows] == [
        ("accepted", False), ("refused", True), ("refused", True), ("accepted", False)
    ]  # fmt: skip
    assert rows[-1]["name"] == "é" * 53


def test_a_disqualified_bots_games_leave_all_standings_and_ratings_until_that_is_undone(course):
    course("collect", write("export.zip", zipped(CANVAS))), course("run-tournament"), course("void", 1)
    course("run-tournament", "--seats", 3, "--games", 3)
    before = course.ratings(), course.records(), grades(course)
    course("void", "--bot", "brandtzoë"), course("verify")
    assert course.records() == [record for record in before[1] if "brandtzoë@1" not in record["players"]]
    assert "brandtzoë" not in course("leaderboard", "--all").out
    for tournament in (1, 2):
        rows = course.json("standings", tournament)
        assert (len(rows), {len(row["versus"]) for row in rows}) == (3, {2})
    assert by_id(grades(course), "status", "overall")["103"] == ("disqualified", "")
    course("collect", write("again.zip", zipped(CANVAS | {"brandtzoë_103_9500_bot.py": FIRST + "#"})))
    assert "brandtzoë" not in course("run-tournament", "--top-up").out
    for top_up in course.json("tournaments")[:-2]:  # there is one unless the void match was Zoë's
        course("void", "--tournament", top_up["tournament"])
    course("submit", "brandtzoë@1")
    course("void", "--bot", "brandtzoë", "--undo"), course("verify")
    assert (course.ratings(), course.records()) == before[:2]
    for row, old in zip(grades(course), before[2], strict=True):
        assert (row["name"], float(row["overall"] or 0)) == (old["name"], pytest.approx(float(old["overall"] or 0)))


def test_verify_is_content_after_disqualifying_a_bot_whose_luck_was_measured(league):
    league.field(a=RANDOM, b=FIRST, c=RANDOM + "#")
    league("run-tournament", "--game", "stubborn-mules", "--games", 2)
    league("void", "--bot", "a"), league("verify"), league("void", "--bot", "a", "--undo"), league("verify")


def test_grades_and_reports_follow_a_top_up_that_has_nothing_to_play_and_pass_over_a_friendly(course):
    write("in/ann/bot.py", FIRST), write("in/bob/bot.py", RANDOM)
    course("collect", "in"), course("run-tournament")
    first = by_id(grades(course), "version", "overall")
    write("in/ann/bot.py", FIRST + "# better"), course("collect", "in"), course("run-tournament", "--top-up")
    write("in/ann/bot.py", FIRST)
    assert "Back at a version that they had before: ann." in course("collect", "in").err
    for _ in range(2):
        assert "nothing was played" in course("run-tournament", "--top-up").err
    assert [row["games"] for row in course.json("tournaments")] == [0, 8, 12]
    course("run-tournament", "--bots", "ann@2,house-random")
    assert by_id(grades(course), "version", "overall") == first
    assert {row["name"] for row in course.json("standings")} == {"ann", "house-random"}
    course("feedback", "reports"), course("site", "out"), course("verify")
    assert "Your bot: ann@1" in Path("reports/ann.txt").read_text()


@pytest.mark.parametrize(("key", "first", "second"), [("track", 10, 4), ("luck", "removed", "kept")])
def test_grades_follow_a_setting_that_is_changed_and_changed_back(league, key, first, second):
    league.field(a=RANDOM, b=FIRST), league("config", "game", "stubborn-mules"), league("config", "games", 10)
    overall = []
    for value in (first, second, first):
        league("config", key, value), league("run-tournament", "--top-up", "--seed", 1)
        overall.append({row["name"]: float(row["overall"]) for row in grades(league)})
    assert overall[0] == pytest.approx(overall[2]) != overall[1]


def test_a_copy_stays_marked_when_the_author_of_the_original_hands_in_again(course):
    write("in/ann/bot.py", FIRST), write("in/dan/bot.py", f"# all my own work\n{FIRST}"), course("collect", "in")
    write("in/ann/bot.py", RANDOM)
    marks = {"ann": ("",), "dan": ("the same as version 1 of ann",)}
    assert by_id(course.json("collect", "in"), "identical") == marks
    course("run-tournament")
    assert by_id(grades(course), "identical") == marks


def test_a_name_with_a_comma_among_a_friendlys_bots_gets_a_hint(league):
    league.field(**{"Lee, Ann": RANDOM})
    assert '"Lee, Ann",other' in league("run-tournament", "--bots", "Lee, Ann,house-random", status=2).err


def test_a_students_report_has_their_own_errors_and_output_and_nobody_elses(course):
    course("collect", write("export.zip", zipped(CANVAS | {"moodymo_106_9007_bot.py": MOODY})))
    course("run-tournament", "--time", 3), course("feedback", "reports"), course("feedback", "reports")
    reports = {path.name.partition("-")[0]: path.read_text() for path in Path("reports").iterdir()}
    assert sorted(reports) == ["101", "102", "103", "104", "105", "106"]
    for secret, whose in (("first-output", "103"), ("broken-secret", "104"), ("moody-secret", "106")):
        assert [key for key, text in reports.items() if secret in text] == [whose]
    assert "place 4 of 4" in reports["106"] and "100%  moodymo@1" in reports["101"]
    assert "accepted, late" in reports["102"]
    assert reports["106"].count("Traceback") == 1 < reports["106"].count("Forfeit in match")


def test_the_manuals_contest_runs_from_the_download_to_the_appeal(league):
    page = (ROOT / "docs" / "contest.md").read_text()
    write("class.csv", re.search(r"```csv\n(.*?)```", page, re.S)[1])
    early = {"leeann_1_1_bot.py": RANDOM, "brandtzoë_2_2_bot.py": f"# by Zoë\n{RANDOM}"}
    write("submissions.zip", zipped(early)), write("later.zip", zipped(early | {"okaforcy_LATE_3_3_bot.py": FIRST}))
    league("config", "games", 2)
    sheets = []
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines():
        words = shlex.split(line, comments=True)[1:]
        out = league(*(words[:-2] if ">" in words else words)).out
        if words[-1] == "grades.csv":
            sheets.append(list(csv.DictReader(io.StringIO(out))))
    assert by_id(sheets[0], "status", "identical", "games") == {
        "s1001": ("graded", "the same as Zoë Brandt (s1002)", "8"),
        "s1002": ("graded", "the same as Ann Lee (s1001)", "8"),
        "s1003": ("missing", "", "0"),
    }
    assert by_id(sheets[1], "status", "late", "games")["s1003"] == ("graded", "True", "10")
    assert [row["rank"] for row in sheets[1] if row["house_bot"] == "True"] == [""] * 3
    assert all(float(row["low"]) <= float(row["overall"]) <= float(row["high"]) for row in sheets[1])
    assert Path("appeal/bot.py").read_text() == RANDOM
