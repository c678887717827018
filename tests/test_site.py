"""What the pages say. test_browser.py tries how they look and work."""

import json
import os
import re
import shutil
from html import unescape
from itertools import accumulate, combinations, pairwise
from operator import or_
from pathlib import Path
from unittest.mock import patch

import pytest
from conftest import RANDOM, transaction, write

from mules_league import League
from mules_league.site import build
from mules_league.site.replays import CostlyMove, Graph
from mules_league.store import matches, tournaments
from mules_league.tournament import bot_ratings
from mules_league.tournament.coordinator import Coordinator

NASTY = "../<b>&\"'</script><img src=x onerror=alert(1)>"
LEAKY = """# private-source
def choose(view):
    print("private-output")
    assert view.seat or len(view.history) < 6, "private-error"
    return view.legal_moves[0]
"""


@pytest.fixture
def site(league):
    league.field(**{"plain": RANDOM, "leaky": LEAKY, NASTY: RANDOM})
    league("run-tournament", "--games", 2, "--seed", "private-seed")
    league("run-tournament", "--games", 3, "--seats", 3)
    for day in (1, 2, 3):
        league("record", "run-mule-run", "Zoë", "plain", "{{ 7*7 }}", "--date", f"2026-03-0{day}")
    league("site", "out")
    return Path("out").absolute()


def page_of(label):
    pages = (path.read_text() for path in Path("out").glob("player-*.html"))
    return next(page for page in pages if f"<h1><bdi>{label}</bdi>" in page)


def words(html):
    return " ".join(
        unescape(re.sub(r"<(?:td|p|h\d)\b[^>]*>|(<[^>]+>)", lambda tag: "" if tag[1] else " ", html)).split()
    )


def listed(page, heading):
    """The numbers of the matches under this heading, and all its text."""
    part = re.search(rf"<h3>{heading}</h3>(.*?)(<h3>|</section>)", page, re.S)[1]
    return [int(number) for number in re.findall(r'data-label="Match">(\d+)', part)], part


def replays():
    return {path.name for path in Path("out").glob("match-*")}


def frames_of(match):
    page = League().page(f"match-{match}.html")
    return page, list(accumulate(json.loads(re.search(r'application/json">(.*?)</script>', page)[1]), or_))


def test_the_site_publishes_nothing_private_and_fetches_nothing(site, tmp_path):
    everything = "".join(path.read_text() for path in site.iterdir())
    assert not re.search(rf"private-|Traceback|leaky\.py|{tmp_path}|https?:|<img", everything)
    assert "{{ 7*7 }}" in everything and "leaky@1 (crash)" in words(everything)
    assert all(re.fullmatch(r"[a-z0-9-]+\.(html|css|js)", path.name) for path in site.iterdir())


def test_the_site_touches_only_its_own_files(league, site):
    mine = [write("out/notes.html", "mine"), shutil.copy("out/index.html", "out/old.html")]
    league("replay", 1, "--html", "out/final.html"), league("void", "--tournament", 1), league("site", "out")
    assert all(map(os.path.exists, [*mine, "out/final.html"]))
    assert not (site / "tournament-1.html").exists()
    edited = write("out/style.css", "/* mine now */" + (site / "style.css").read_text()).read_text()
    assert "style.css is not as the league wrote it" in league.refusal("site", "out")
    league.refusal("replay", 1, "--html", "out/notes.html")
    assert ((site / "style.css").read_text(), mine[0].read_text()) == (edited, "mine")


def test_a_large_league_gets_a_bounded_choice_of_replays(league, site, monkeypatch):
    monkeypatch.setattr(build, "MAX_REPLAYS", 4)
    league("site", "out")
    links = {link for path in site.glob("*.html") for link in re.findall(r'href="(match-\d+\.html)"', path.read_text())}
    assert links == {path.name for path in site.glob("match-*")}
    assert len(links) == 4


def test_an_empty_league_gets_a_site(league):
    league("site", "out")
    assert "Nobody is rated yet" in Path("out/index.html").read_text()


def test_a_served_game_has_a_page_before_its_first_ratings_and_after_everybody_has_left(league):
    league.field(a=RANDOM, b=RANDOM)
    served = League(lagging_ratings=True)
    with patch.object(bot_ratings, "refit"):  # as in the first seconds of a run
        league("run-tournament", "--game", "run-mule-run", "--games", 2)
    assert "Nobody is rated" in served.page("run-mule-run.html")
    served.catch_up_ratings(), league("retire", "a", "b")
    page = served.page("run-mule-run.html")
    assert "Nobody is rated" in page and page.count(">Replay<") == 2


def test_served_pages_keep_the_last_ratings_while_a_new_bots_first_games_await_a_fit(league):
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--game", "run-mule-run", "--games", 4)
    before = {row.name: row.rating for row in League().leaderboard()}
    league("submit", write("new.py", RANDOM))
    with patch.object(bot_ratings, "refit"):
        league("run-tournament", "--game", "run-mule-run", "--games", 4, "--top-up")
    served = League(lagging_ratings=True)
    assert "new@1 unrated" in words(served.page("run-mule-run.html"))
    assert {name: served.show(name).games[0].curve[-1].rating for name in "ab"} == pytest.approx(before)
    assert served.show("new").games[0].curve == []


def test_a_players_page_leads_to_its_losses_against_each_opponent_and_its_forfeits(league, monkeypatch):
    league.field(a=RANDOM, b=RANDOM, c=RANDOM, leaky=LEAKY)
    league("run-tournament", "--game", "run-mule-run", "--games", 30, "--seed", 1), league("site", "out")
    lost = {m["match"]: m["players"] for m in league.json("matches", "--player", "a", "--lost", "--limit", 99)}
    numbers, part = listed(page_of("a@1"), "Losses")
    assert len(numbers) == part.count(">Replay<") == part.count('class="winner"') == 6
    assert {name for number in numbers for name in lost[number]} == {name for table in lost.values() for name in table}
    assert f"And {len(lost) - 6} more: {len(lost)} in all." in part
    rank = next(row["rank"] for row in league.json("leaderboard") if row["name"] == "a")
    assert f"Rank {rank} of 4." in words(page_of("a@1")) and f"Rank {rank} of 4" in league("show", "a").out
    assert words(listed(page_of("leaky@1"), "Forfeits")[1]).count("leaky@1 (crash)") == 6

    monkeypatch.setattr(matches, "MOST_COUNTED", 20)
    league("site", "out")
    assert "And more: over" in listed(page_of("a@1"), "Matches")[1]


def test_a_players_page_says_why_it_does_not_play(league):
    league.field(a=RANDOM, b=RANDOM, c=RANDOM)
    league("run-tournament", "--game", "run-mule-run", "--games", 2)
    with transaction() as session:
        for entry in tournaments.entries(session, 1).values():
            entry.benched = True
    with patch.object(Coordinator, "run"):  # a later one, which has played nothing yet
        league("run-tournament", "--game", "run-mule-run", "--games", 2)
    league.field(a=RANDOM + "# again", c=RANDOM + "# again"), league("site", "out")
    assert "a@1 replaced a@2 plays in its place" in words(page_of("a@1"))
    assert "b@1 retired" in words(page_of("b@1")) and "Rank" not in page_of("b@1") and "benched" in page_of("b@1")
    assert "Retired." in league("show", "b").out


def test_a_backdated_game_takes_its_place_in_the_list_and_on_a_curve_of_the_rating(league):
    for day in (5, 5, 1):
        league("record", "run-mule-run", "ann", "bob", "--date", f"2026-03-0{day}")
    league("site", "out")
    assert listed(page_of("bob"), "Matches")[0] == [2, 1, 3]
    points = re.search(r'class="line1" points="(.*?)"', page_of("bob"))[1].split()
    across, down = zip(*[map(float, point.split(",")) for point in points], strict=True)
    assert across[0] < across[1] < across[2]
    ratings = [point.rating for point in League().show("bob").games[0].curve]
    ticks = [float(tick) for tick in re.findall(r'style="bottom:.*?">(.*?)<', page_of("bob"))]
    assert [ticks[-1] - (ticks[-1] - ticks[0]) * y / 100 for y in down] == pytest.approx(ratings, abs=0.01)


def test_intervals_are_written_out_and_both_close_rows_are_marked(league):
    league("record", "run-mule-run", "ann", "bob", "cy"), league("site", "out")
    board = words(Path("out/index.html").read_text())
    assert re.findall(r"(\d)≈(.)", board) == [("1", "↓"), ("2", "↕"), ("3", "↑")]
    assert re.findall(r"(\d) +≈(.)", league("leaderboard").out) == [("1", "↓"), ("2", "↕"), ("3", "↑")]
    assert all("{:.2f} to {:.2f}".format(*row.interval) in board for row in League().leaderboard())


def test_an_update_keeps_the_earlier_replays_while_there_is_room(league, monkeypatch):
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--game", "run-mule-run", "--games", 20, "--seed", 1), league("site", "out")
    before = replays()
    league("run-tournament", "--game", "run-mule-run", "--games", 20, "--seed", 2)
    monkeypatch.setattr(build, "MAX_REPLAYS", len(before) + 8)
    league("site", "out")
    assert before < replays() and "match-40.html" in replays()
    league("void", "--tournament", 1), league("site", "out")
    assert not before & replays()
    assert "(void)" in League().page("match-1.html")


@pytest.mark.parametrize("game", ["stubborn-mules", "run-mule-run"])
def test_a_replay_shows_a_forfeit_and_credits_the_stand_in(league, game):
    league.field(a=RANDOM, b=RANDOM, leaky=LEAKY)
    league("run-tournament", "--game", game, "--seats", 3, "--games", 3, "--seed", 1)
    match = league.json("matches", "--forfeited")[0]["match"]
    page, frames = frames_of(match)
    assert '"result">Forfeited (crash)<' in page and "whoever forfeits comes last" in page
    after = [frame for frame in frames if frame["gone"]]
    assert after[0]["caption"].startswith("leaky@1 forfeits")
    told = " ".join(frame["caption"] for frame in after[1:-1])
    assert told.count("leaky@1") == told.count("leaky@1's stand-in") > 0
    assert "leaky@1's stand-in" in league("replay", match).out
    if game == "stubborn-mules":
        assert {frame["chances"][0] for frame in after} == {0}


def test_a_replay_says_why_the_others_win_when_a_stand_in_would_have(league):
    league.field(a=RANDOM, b=RANDOM, leaky=LEAKY)
    league("run-tournament", "--game", "stubborn-mules", "--seats", 3, "--games", 45, "--track", 4, "--seed", 1)
    match = next(m for m in League().matches(forfeited=True, limit=45) if m.ranks == [3, 1, 1]).match
    told = " ".join(league("replay", match).out.split())
    assert "wins: leaky@1's stand-in, with red. But leaky@1 forfeited" in told
    assert "So the win goes to all who did not." in told
    assert re.findall(r'"result">(.*?)<', frames_of(match)[0]) == ["Forfeited (crash)", *["Tied for first"] * 2]
    league("void", "--bot", "leaky"), league("verify")


def test_the_marks_of_costly_moves_in_quick_succession_do_not_hide_each_other():
    costly = [CostlyMove(step, step, 0, "", "", 0.1) for step in (50, 51, 52, 53, 54, 90)]
    marks = Graph([[50, 50]] * 101, costly).marks()
    assert (marks[0], marks[-1]) == ((50, 50), (90, 50))
    assert all(abs(one[1] - other[1]) >= 18 for one, other in combinations(marks[:5], 2))


def test_the_graph_has_the_chances_and_the_costly_moves_of_analyse_and_the_thrown_dice_are_marked(league):
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--game", "stubborn-mules", "--games", 2, "--seed", 1)
    (page, frames), analysis = frames_of(1), League().analyse(1)
    chances = [round(100 * chance) for chance in analysis.seats[0].chances]
    assert [frame["chances"][0] for frame in frames] == [*chances, chances[-1]]
    costly = re.findall(r"Step (\d+)</a>.*? by “(.*?)”. Better was “(.*?)”", page)
    assert costly == [(str(move.event + 1), move.move, move.better) for move in analysis.worst_moves] != []
    assert re.findall(r'class="line\d own (\w+)"', page) == ["red", "orange"] * 2  # the lines, and their key
    for before, frame in pairwise(frames):
        if frame["caption"].startswith("The dice show"):
            assert frame["dice"][: frame["kept"]] == [die for die in before["dice"] if die]
    assert League().replay(1).story.why(League().replay(1).record) in unescape(page)


def test_a_replay_marks_the_arrow_that_acts_and_the_card_that_scores(league):
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--game", "run-mule-run", "--games", 2, "--seed", 1)
    page, frames = frames_of(1)
    assert "Chance to win" not in page
    for before, frame in pairwise(frames):
        by_arrow = "arrow on" in frame["caption"] or "chooses" in frame["caption"]
        assert bool(frame["cause"]) == by_arrow
        if by_arrow and not frame["arrived"]:
            assert frame["cause"] == before[before["moved"][0]]
    first, second = re.search(r"best card, (\w+)&gt;(\w+)", page).groups()
    assert f'class="card scores" title="{first}, then {second}"' in page
