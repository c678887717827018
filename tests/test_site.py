import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import IS_ROOT, RANDOM, write
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from mules_league.site import build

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


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on the PATH (Debian: apt install chromium chromium-driver)")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    quiet = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    for flag in ["headless", *quiet.split(), *["no-sandbox"] * IS_ROOT]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def test_the_site_publishes_nothing_private_and_fetches_nothing(site, tmp_path):
    everything = "".join(path.read_text() for path in site.iterdir())
    assert not re.search(rf"private-|Traceback|leaky\.py|{tmp_path}|https?:|<img", everything)
    assert "{{ 7*7 }}" in everything and "leaky@1 (crash)" in everything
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


def test_every_link_works_and_no_page_has_an_error_or_overflows_a_phone(site, browser):
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    )
    waiting, seen = [(site / "index.html").as_uri()], set()
    while waiting:
        if (address := waiting.pop()) not in seen:
            seen.add(address)
            browser.get(address)
            assert browser.title.endswith("Mules League")
            assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth"), address
            waiting += browser.execute_script("return [...document.links].map((link) => link.href)")
    assert seen == {path.as_uri() for path in site.glob("*.html")}
    browser.get((site / "index.html").as_uri())
    assert f"{NASTY}@1" in browser.find_element(By.TAG_NAME, "main").text
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("game", ["stubborn-mules", "run-mule-run"])
def test_a_replay_steps_plays_and_ends_on_the_recorded_result(league, browser, game, tmp_path):
    league.field(a=RANDOM, b=RANDOM, c=RANDOM)
    league("run-tournament", "--game", game, "--seats", 3, "--games", 3, "--seed", 1)
    league("replay", 1, "--html", "alone/game.html")
    assert os.listdir("alone") == ["game.html"]
    browser.get((tmp_path / "alone" / "game.html").as_uri())

    def press(key):
        browser.find_element(By.TAG_NAME, "body").send_keys(key)
        return browser.execute_script("return [...document.querySelectorAll('.piece')].map((p) => p.style.translate)")

    def text(selector):
        return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]

    start, stepped = press(Keys.HOME), press(Keys.RIGHT)
    assert start != stepped
    assert text(".result") == [""] * 3
    if game == "run-mule-run":  # a chain unfolds a step at a time
        boards = [start, stepped, *[press(Keys.RIGHT) for _ in range(6)]]
        assert [sum(map(str.__ne__, boards[n], boards[n + 1])) for n in range(7)] == [1] * 7
        press(Keys.HOME), press(Keys.RIGHT)
    assert press(Keys.LEFT) == start
    assert (press(Keys.SPACE), text("#play")) == (stepped, ["Pause"])
    browser.find_element(By.ID, "play").click()
    assert text("#play") == ["Play"]
    browser.find_element(By.ID, "scrub").click()
    assert press("x") not in (start, stepped)
    press(Keys.END)
    record = league.records()[0]
    assert text(".result") == [f"rank {r}, score {s}" for r, s in zip(record["ranks"], record["scores"], strict=True)]
    assert text("#caption")[0].startswith(record["players"][record["ranks"].index(1)])
    assert browser.get_log("browser") == []
