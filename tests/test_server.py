"""`league serve`, end to end on the loopback interface."""

import csv
import http.client
import json
import os
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import psutil
import pytest
from conftest import RANDOM, wait_for, write, zipped
from simulated import simulated_league
from test_site import words

from mules_league import League
from mules_league.server import ladder
from mules_league.server.app import routes
from mules_league.site import served
from mules_league.tournament import bot_ratings
from mules_league.tournament.coordinator import Coordinator

LEAKY = """# ann-source
import json, os
def choose(view):
    print("ann-output", os.getcwd())
    if view.time_left < 4:
        json.loads("ann-error")
    return view.legal_moves[0]
"""


class Server:
    def __init__(self, process):
        self.process = process
        while "Serving" not in (line := process.stderr.readline()):
            assert line, "the server did not start"
        self.url = line.split()[-1]

    def ask(self, method, path, body=None, **headers):
        with closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=90)) as connection:
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            answer = connection.getresponse()
            answer.text = answer.read().decode()
            return answer

    def get(self, path, status=200):
        answer = self.ask("GET", path)
        assert answer.status == status, (path, answer.text)
        return answer.text

    def upload(self, token, code):
        return self.ask("POST", "/api/submit?filename=bot.py", code.encode(), Authorization=f"Bearer {token}")

    def post_form(self, token, filename, content, **headers):
        head = f'--x\r\nContent-Disposition: form-data; name="file"; filename="{filename}"\r\n\r\n'.encode()
        kind = "multipart/form-data; boundary=x"
        return self.ask("POST", f"/me/{token}", head + content + b"\r\n--x--\r\n", Content_Type=kind, **headers)

    def games_of(self, name):
        return sum(row["games"] for row in json.loads(self.get("/api/leaderboard")) if row["name"] == name)


@contextmanager
def serving(league):
    with league.start("serve", "--port", 0) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()
            process.log = process.communicate(timeout=60)[1]


@pytest.fixture
def tokens(league):
    league("retire", "house-search"), league("config", "game", "run-mule-run"), league("config", "games", 4)
    return {row["name"]: row["token"] for row in league.json("invite", "ann", "bob", "cy")}


def test_entrants_submit_are_ranked_and_see_only_their_own_secrets(league, tokens, monkeypatch, tmp_path):
    with serving(league) as server:
        monkeypatch.setenv("LEAGUE_TOKEN", tokens["ann"])
        assert "Accepted ann@1" in league("submit", write("mine.py", LEAKY), "--to", f"{server.url}/index.html").out
        told = league.refusal("submit", write("mine.py", "import json; json.loads('')"), "--to", server.url)
        assert "mine.py, line 1" in told and "ann@1, plays on" in told and sys.base_prefix not in told
        sent = server.post_form(tokens["bob"], "C:\\me\\bot.zip", zipped({"x/me.py": RANDOM}), Origin=server.url)
        assert (sent.status, sent.headers["Location"]) == (303, tokens["bob"])
        wait_for(lambda: server.games_of("ann") == server.games_of("bob") == 12)
        league("config", "time", 3)  # new conditions, so the ladder plays again, and Ann's bot fails
        league("record", "run-mule-run", "<b>di</b>", "ed")
        wait_for(lambda: server.games_of("ann") == 24 and league.json("tournaments")[0]["status"] == "rated")
        wait_for(lambda: json.loads(server.get("/api/leaderboard")) == league.json("leaderboard"))

        own = server.get(f"/me/{tokens['ann']}")
        assert all(words in own for words in ("ann-output", "ann-error", "JSONDecodeError", "refused"))
        seen, waiting = {}, ["index.html", f"me/{tokens['bob']}", f"me/{tokens['cy']}"]
        listings = "leaderboard?all=1 tournaments standings standings/1 matches?forfeited=1 players/ann players/ann@1"
        waiting += [f"api/{listing}" for listing in listings.split()]
        while waiting:
            if (path := waiting.pop()) not in seen:
                seen[path] = server.get(f"/{path}")
                waiting += re.findall(r'(?:href|src)="([\w-]+\.\w+)', seen[path])
        assert len(routes.routes) == 11, "a new route must be tried here as a stranger and as another entrant"
        assert sum(path.startswith("match-") for path in seen) > 12 and '"reason":"crash"' in seen["api/players/ann"]
        secrets = ["ann-source", "ann-output", "ann-error", "JSONDecodeError", "<b>di", tokens["ann"]]
        private = [str(tmp_path), sys.prefix, sys.base_prefix, "mules-league-scratch"]
        private += [row["seed"] for row in league.json("tournaments")]
        for path, text in seen.items():
            assert not [
                word for word in secrets + private if word in text and not (word == "<b>di" and "api" in path)
            ], path
        assert not [word for word in private if word in own]

        policy = server.ask("GET", "/nothing").headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        for path in ("/me/wrong", "/league.db", "/..%2fleague.db", "/entrant.html", "/match-999999.html", "/docs"):
            assert str(tmp_path) not in server.get(path, 404)
        server.get(f"/match-{league.json('matches', '--people')[0]['match']}.html", 404)
        league("rename", "ed", "Edwin")
        assert "Edwin" not in server.get("/api/players/ed", 404)
        assert server.get("/api/matches?limit=0", 400).startswith("limit: ")
        page = server.ask("GET", "/me/wrong", Accept="text/html").text
        assert 'href="../style.css"' in page and "Ask the organiser" in page
        server.get("/api/matches?lost=1", 400), server.get("/api/standings/" + "9" * 30, 404)
    stored = Path(".league/league.db").read_bytes()
    assert not [token for token in tokens.values() if token in server.process.log or token.encode() in stored]
    assert "Traceback" not in server.process.log
    league("verify")


def test_uploads_are_refused_from_other_sites_past_the_limits_and_after_the_deadline(league, tokens, monkeypatch):
    with serving(league) as server:
        for headers in (
            {"Origin": "https://elsewhere.example"},
            {"Sec_Fetch_Site": "cross-site"},
            {"Origin": "http://["},
        ):
            assert server.post_form(tokens["ann"], "bot.py", RANDOM.encode(), **headers).status == 403
        assert server.upload("wrong", RANDOM).status == server.post_form("wrong", "bot.py", b"").status == 401
        bearer = {"Authorization": f"Bearer {tokens['ann']}"}
        assert server.ask("POST", "/api/submit", Content_Length=str(2**40), **bearer).status == 413  # with no body sent
        assert server.ask("POST", "/api/submit", iter([b"x"]), **bearer).status == 411
        assert server.ask("POST", f"/me/{tokens['cy']}", b"rubbish", Content_Type="multipart/form-data").status == 400
        statuses = [server.ask("POST", "/api/submit", b"not a zip", **bearer).status for _ in range(11)]
        assert statuses == [200] * 10 + [429]
        with ThreadPoolExecutor() as threads:
            answers = threads.map(lambda name: server.upload(tokens[name], f"{RANDOM}#{name}"), ("bob", "cy"))
            assert [json.loads(answer.text)["verdict"] for answer in answers] == ["accepted"] * 2
        league("invite", "cy", "--revoke"), server.get(f"/me/{tokens['cy']}", 404)
        (again,) = league.json("invite", "BOB", "--url", server.url)
        assert server.upload(tokens["bob"], RANDOM).status == 401
        league("config", "deadline", "2020-01-01")
        closed = server.upload(again["token"], RANDOM)
        assert (closed.status, closed.text[:21]) == (403, "Submissions closed at")
        page = server.post_form(again["token"], "bot.py", b"", Accept="text/html").text
        assert "Submissions closed at" in page and "Nothing was submitted" in page
        monkeypatch.setenv("LEAGUE_TOKEN", again["token"])  # with more than a socket holds, so that it is still sending
        write("large/bot.py", RANDOM), write("large/weights.npy", os.urandom(8 * 2**20))
        assert "Submissions closed at" in league.refusal("submit", "large", "--to", server.url)
        assert "<form" not in server.get(again["link"].removeprefix(server.url))


@pytest.mark.slow
def test_a_killed_server_leaves_no_process_and_loses_no_accepted_bot(league, tokens):
    league("config", "games", 3000)
    with serving(league) as server:
        assert json.loads(server.upload(tokens["ann"], RANDOM).text)["verdict"] == "accepted"
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(signal.SIGKILL)
        wait_for(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family))
    league("config", "games", 2), league("verify")
    with serving(league) as server:
        wait_for(lambda: server.games_of("ann") >= 4)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 130


def test_the_server_never_runs_without_the_sandbox(league, kernel_without):
    kernel_without("seccomp")
    assert "sandbox" in league.refusal("serve", "--port", 0)
    league("serve", "--no-sandbox", status=2)


def test_somebody_who_submits_before_every_turn_starves_nobody():
    with simulated_league({f"bot{n}": 25 for n in range(5)}) as league:
        for turn in range(6):
            league.enter({"eager": 25 + turn})
            assert league.run_tournament(top_up=True, max_games=300).tournament.games <= 300
        assert all(row.games >= 400 for row in league.standings() if row.name != "eager")


def test_a_turn_that_takes_too_long_is_stopped_and_followed_by_one_deal_at_each_table(league, monkeypatch):
    league.field(a=RANDOM, b=RANDOM), league("config", "game", "run-mule-run"), league("config", "games", 2000)
    monkeypatch.setattr(ladder, "time", SimpleNamespace(monotonic=count(step=ladder.LONGEST_TURN + 1).__next__))
    slow = ladder.Ladder(Path(".league"), jobs=1, cluster=None)
    assert slow.take_a_turn() and slow.take_a_turn()
    turns = [(row["games_planned"], row["status"]) for row in league.json("tournaments")]
    assert turns == [(2, "rated"), (ladder.FIRST_TURN, "rated, unfinished")]


def test_a_long_opening_check_neither_stops_a_turn_nor_shortens_the_next(league, monkeypatch):
    league.field(a=RANDOM, b=RANDOM), league("config", "game", "run-mule-run"), league("config", "games", 1200)
    clock, check = [0], Coordinator._opening_check

    def monotonic():
        clock[0] += 0.001
        return clock[0]

    def slow_check(coordinator):  # as when a bot times out in every game
        clock[0] += 2 * ladder.LONGEST_TURN
        check(coordinator)

    monkeypatch.setattr(ladder, "time", SimpleNamespace(monotonic=monotonic))
    monkeypatch.setattr(Coordinator, "_opening_check", slow_check)
    held_up = ladder.Ladder(Path(".league"), jobs=1, cluster=None)
    assert [held_up.take_a_turn() for _ in range(3)] == [True, True, False]
    assert [(row["games"], row["status"]) for row in league.json("tournaments")] == [(700, "rated"), (500, "rated")]


def test_an_idle_ladder_rates_what_a_killed_run_left_and_then_changes_nothing(league, tokens):
    with patch.object(bot_ratings, "refit"):
        league("run-tournament")
    idle = ladder.Ladder(Path(".league"), jobs=1, cluster=None)
    assert not idle.take_a_turn()
    assert [row.games for row in League(lagging_ratings=True).leaderboard()] == [4, 4]
    with League().watch() as version:
        before = version()
        assert not idle.take_a_turn() and version() == before


def test_a_roster_is_invited_once_and_an_entrant_takes_over_only_a_bot_of_their_name(league):
    assert "no students" in league.refusal("invite", "--all")
    write("class.csv", "id,name,nickname\n1,Ann Lee,Thunder\n2,Bo Lind,\n")
    rows = league.json("invite", "--roster", "class.csv", "--url", "https://league.example.org/")
    assert [(row["name"], row["link"]) for row in rows] == [
        (name, f"https://league.example.org/me/{row['token']}")
        for name, row in zip(("Thunder", "Bo Lind"), rows, strict=True)
    ]
    assert league.json("invite", "--all") == []
    assert [row["name"] for row in league.json("invite", "1", "bo lind")] == ["Thunder", "Bo Lind"]
    league("record", "run-mule-run", "di", "ed")
    assert "another player" in league.refusal("invite", "di")
    assert "a house bot" in league.refusal("invite", "house-search")


def test_the_tokens_and_links_in_a_mail_merge_work_as_they_stand(league):
    rows = list(csv.DictReader(league("invite", *[f"bot{n}" for n in range(20)], "--format", "csv").out.splitlines()))
    assert len(rows) == 20 and all(row["token"].isalnum() and row["link"].endswith(row["token"]) for row in rows)
    assert "https://" in league("invite", "bot0", "--url", "league.example.org", status=2).err
    assert "<h1><bdi>bot0<" in League().private_page(rows[0]["token"])


def test_an_empty_name_is_not_that_of_an_entrant_who_has_only_a_bots_name(league):
    (ann,) = league.json("invite", "ann")
    league.refusal("invite", ""), league.refusal("invite", " ", "--revoke")
    assert "<h1><bdi>ann<" in League().private_page(ann["token"])


def test_the_private_page_has_the_rating_of_a_replaced_version(league, tokens):
    League().submit_as(tokens["ann"], "bot.py", RANDOM.encode()), league("run-tournament")
    League().submit_as(tokens["ann"], "bot.py", f"{RANDOM}# again".encode())
    (first,) = [row for row in League().leaderboard(all=True) if row.label == "ann@1"]
    new, old = words(League().private_page(tokens["ann"])).split("ann@1")
    assert "waiting for its first games" in new and f"Run, Mule, Run: the rating {first.rating:.2f}." in old


def test_the_private_page_leads_with_the_version_that_plays_and_says_why_one_does_not(league, tokens, monkeypatch):
    def page():
        return words(League().private_page(tokens["ann"]))

    monkeypatch.setattr(served, "VERSIONS_SHOWN", 1)
    for code in (RANDOM, f"{RANDOM}# again", RANDOM):
        League().submit_as(tokens["ann"], "bot.py", code.encode())
    assert "restored. It is the same as an earlier version" in page() and "ann@1 plays now" in page()
    league("run-tournament")
    assert "benched" not in page()
    with patch.object(Coordinator, "run"):
        league("run-tournament")
    league("bench", "ann"), league("run-tournament", "--resume")
    assert "A bot is benched when it runs out of time in each of 4 games" in page()
    league("retire", "ann")
    assert "Your bot is retired" in page() and "plays now" not in page()
