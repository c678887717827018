"""The pages in Chromium and in Firefox, from disk and from the server."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import IS_ROOT, RANDOM, wait_for, write
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from simulated import simulated_league
from test_server import serving
from test_site import LEAKY, NASTY

from mules_league.site import build

pytestmark = pytest.mark.slow

LONG, HEBREW, ARABIC = "W" * 60, "דוד כהן", "محمد"
PHONE, DESKTOP = (360, 740), (1280, 800)


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on the PATH")


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = installed("chromium", "chromium-browser"), True
    quiet = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    for flag in ["headless", *quiet.split(), *["no-sandbox"] * IS_ROOT]:
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = installed("firefox-esr", "firefox"), True
    options.add_argument("-headless")
    for service in ("captive-portal-service", "connectivity-service"):
        options.set_preference(f"network.{service}.enabled", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


class Browser:
    def __init__(self, driver):
        self.driver, self.run, self.errors = driver, driver.execute_script, []
        driver.script.add_javascript_error_handler(self.errors.append)

    def open(self, page, size=None):
        if size:
            viewport = {"width": size[0], "height": size[1]}
            self.driver.browsing_context.set_viewport(self.driver.current_window_handle, viewport)
        self.driver.get(page if "://" in page else Path(page).absolute().as_uri())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return [element.text for element in self.driver.find_elements(By.CSS_SELECTOR, selector)]

    def boxes(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.getBoundingClientRect().toJSON())",
            selector,
        )

    def overflows(self, selector="html"):
        return self.run(
            "const e = document.querySelector(arguments[0]); return e.scrollWidth > e.clientWidth", selector
        )

    def press(self, key):
        """Gives where the pieces then stand."""
        webdriver.ActionChains(self.driver).send_keys(key).perform()
        return self.run("return [...document.querySelectorAll('.piece')].map((p) => p.style.translate)")

    def wait_to_read(self, selector, words):
        def is_there():
            with suppress(WebDriverException):  # between two pages
                return words in self.find(selector).text

        wait_for(is_there)


@pytest.fixture(scope="module", params=[chromium, firefox])
def open_browser(request):
    with request.param() as driver:
        yield Browser(driver)


@pytest.fixture
def browser(open_browser):
    yield open_browser
    open_browser.driver.get("about:blank")
    assert open_browser.errors == []


def test_every_link_works_and_no_page_overflows_a_phone_or_loses_a_figure(league, browser, monkeypatch):
    monkeypatch.setattr(build, "MAX_REPLAYS", 6)
    league.field(**{LONG: RANDOM, "leaky": LEAKY, NASTY: RANDOM})
    league("run-tournament", "--games", 3, "--seats", 3)
    for day in (1, 2):
        league("record", "run-mule-run", HEBREW, ARABIC, "--date", f"2026-03-0{day}")
    league("site", "out")
    browser.open("out/index.html", PHONE)
    assert f"{NASTY}@1" in browser.text(".name")
    waiting, seen = [browser.driver.current_url], set()
    while waiting:
        if (address := waiting.pop()) not in seen:
            seen.add(address)
            browser.open(address)
            assert browser.driver.title.endswith("Mules League")
            assert not browser.overflows(), address
            assert all(box["width"] for box in browser.boxes("td.more, .plot small")), address
            waiting += browser.run("return [...document.links].map((link) => link.href.split('#')[0])")
    assert seen == {path.as_uri() for path in Path("out").absolute().glob("*.html")}
    browser.open("out/run-mule-run.html", DESKTOP)
    winner, loser = browser.boxes("tr:has(.winner) bdi")[:2]
    assert browser.text("tr:has(.winner) bdi")[:2] == [HEBREW, ARABIC] and winner["right"] < loser["left"]


def test_a_heat_map_of_30_bots_fits_a_desktop_with_their_whole_names_and_scrolls_on_a_phone(league, browser):
    with simulated_league({f"{LONG[: 2 * n]}{n}": 20 + n for n in range(30)}) as large:
        large.run_tournament(games=2)
        large.site("out")
    browser.open("out/tournament-1.html", DESKTOP)
    assert not browser.overflows(".scroll")
    first_cell = browser.boxes(".heat td")[0]
    assert max(name["right"] for name in browser.boxes(".heat bdi")) <= first_cell["left"]
    assert browser.text(".on-phones") == [""]
    browser.open("out/tournament-1.html", PHONE)
    assert not browser.overflows() and "all 30 columns" in browser.text(".on-phones")[0]


@pytest.mark.parametrize("game", ["stubborn-mules", "run-mule-run"])
def test_a_replay_steps_plays_and_ends_on_the_recorded_result(league, browser, game):
    league.field(**{"a": RANDOM, HEBREW: RANDOM, ARABIC: RANDOM})
    league("run-tournament", "--game", game, "--seats", 3, "--games", 3, "--seed", 1)
    league("replay", 1, "--html", "alone/game.html")
    assert os.listdir("alone") == ["game.html"]
    browser.open("alone/game.html", DESKTOP)
    press, text = browser.press, browser.text
    start, stepped = press(Keys.HOME), press(Keys.RIGHT)
    assert start != stepped
    assert text(".result, #why") == [""] * 4
    if game == "run-mule-run":  # a chain unfolds a step at a time
        boards = [start, stepped, *[press(Keys.RIGHT) for _ in range(6)]]
        assert [sum(map(str.__ne__, boards[n], boards[n + 1])) for n in range(7)] == [1] * 7
        press(Keys.HOME), press(Keys.RIGHT)
    else:
        assert len(text(".thrown")) == 3
    assert press(Keys.LEFT) == start
    assert press(Keys.SPACE) != start and text("#play") == ["Pause"]
    browser.find("#play").click()
    assert text("#play") == ["Play"]
    browser.find("#scrub").click()
    assert press("x") not in (start, stepped)
    press(Keys.END), press(Keys.LEFT * 3)
    Select(browser.find("#speed")).select_by_value("4")
    browser.find("#play").click()
    wait_for(lambda: text("#why") != [""])
    record = league.records()[0]
    assert [result.startswith(("Won", "Tied")) for result in text(".result")] == [rank == 1 for rank in record["ranks"]]
    assert f"\N{FIRST STRONG ISOLATE}{HEBREW}@1" in browser.find("#caption").get_property("textContent")


def test_the_address_holds_the_step_and_back_undoes_a_jump(league, browser):
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--game", "stubborn-mules", "--games", 2, "--seed", 1), league("site", "out")
    address = Path("out/match-1.html").absolute().as_uri()
    browser.open(f"{address}#step=7", DESKTOP)
    browser.press(Keys.RIGHT)
    wait_for(lambda: browser.driver.current_url == f"{address}#step=8")
    for way_out in (".costly a", ".seats a", "#last", "#graph"):
        browser.find(way_out).click()
        wait_for(lambda: browser.driver.current_url != f"{address}#step=8")
        if way_out == ".costly a":
            browser.wait_to_read("#counter", f"{browser.find(way_out).text} of")
        browser.driver.back()
        browser.wait_to_read("#counter", "Step 8 of")
    browser.open(f"{address}#step=nonsense")
    browser.wait_to_read("#counter", "Step 0 of")


def test_on_a_phone_a_long_board_stays_readable_and_follows_the_move(league, browser):
    rows = ["..  ..  ..  ..", *[" ".join(["R<", "Y>", "B<", "G>"][row % 2 :]) for row in range(1, 99)]]
    league.field(a=RANDOM, b=RANDOM)
    board = write("long.toml", f"mud_from_row = 99\nrows = {rows}")
    league("run-tournament", "--games", 2, "--board", board, "--track", 20, "--seed", 1)
    for game in ("stubborn-mules", "run-mule-run"):
        league("replay", league.json("matches", "--game", game)[0]["match"], "--html", f"{game}.html")
        for size in (PHONE, PHONE[::-1]):
            browser.open(f"{game}.html", size)
            assert not browser.overflows()
            assert min(label["height"] for label in browser.boxes(".label text")) >= 12
            assert min(min(box["width"], box["height"]) for box in browser.boxes(".controls :is(button, select)")) >= 44
            browser.press(Keys.END), browser.press(Keys.LEFT)

            def moved_piece_is_in_view():
                view, pieces = browser.boxes("#view")[0], browser.boxes(".piece.moved")
                return any(view["x"] < p["x"] < view["right"] and view["y"] < p["y"] < view["bottom"] for p in pieces)

            wait_for(moved_piece_is_in_view)


def test_an_entrant_submits_from_the_private_page_and_the_public_one_updates_itself(league, browser):
    league("retire", "house-search"), league("config", "game", "stubborn-mules"), league("config", "games", 2)
    (invited,) = league.json("invite", "ann")
    with serving(league) as server:
        browser.open(f"{server.url}/me/{invited['token']}", PHONE)
        for code, verdict in ((f"assert False, '{LONG * 3}'", "refused"), (RANDOM, "accepted")):
            browser.find("input").send_keys(str(write("mine.py", code).absolute()))
            browser.find("button").click()
            browser.wait_to_read("#verdict", verdict)
            assert not browser.overflows()
        wait_for(lambda: server.ask("GET", "/stubborn-mules.html").status != 404)  # until the first games are stored
        browser.open(f"{server.url}/stubborn-mules.html")
        league("record", "stubborn-mules", "di", "eduardo")
        browser.wait_to_read("main", "eduardo")
        browser.wait_to_read("main", "Replay")
        browser.open(browser.find("td > a[href^=match]").get_property("href"))
        browser.press(Keys.RIGHT)
        assert browser.text("#counter")[0].startswith("Step 1 of")
        assert browser.boxes("#board")[0]["height"] > 300 and browser.boxes("#play")[0]["height"] >= 44
