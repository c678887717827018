"""Why did my bot lose? `analyse`, event numbers, and the positions of stored games."""

import random
import re
import shlex
from statistics import fmean

import pytest
from conftest import RANDOM

from mules_league import League
from mules_league.games import RunMuleRun, StubbornMules, analysis
from mules_league.games.record import replay
from mules_league.practice import play_game
from mules_league.settings import Settings

SM, RMR = "stubborn-mules", "run-mule-run"
TALKER = """import random

class Bot:
    asked = 0

    def choose(self, view):
        self.asked += 1
        move = random.choice(view.legal_moves)
        print("question", self.asked, "at", len(view.history), "\\x1b[2J", "." * 1000)
        return move
"""
QUITTER = """def choose(view):
    print("at", len(view.history))
    return view.legal_moves[len(view.history) // 9 * 99]
"""


@pytest.fixture(autouse=True)
def few_playouts(monkeypatch):
    for name in ("_PLAYOUTS_TO_CHOOSE", "_PLAYOUTS_TO_MEASURE", "_PLAYOUTS_FOR_ONE_POSITION"):
        monkeypatch.setattr(analysis, name, 8)


def played(league, game, games=2, **bots):
    league.field(**bots or {"a": RANDOM, "b": RANDOM})
    league("run-tournament", "--game", game, "--games", games, "--seed", 1, "--seats", len(bots) or 2, "--track", 6)
    return league.records()


def test_a_match_splits_into_dice_and_moves_and_each_bad_move_has_its_command(league):
    record = played(league, SM)[0]
    found = league.json("analyse", 1)
    assert not found["rough"]
    for seat, score in zip(found["seats"], record["scores"], strict=True):
        assert len(seat["chances"]) == len(record["events"]) + 1
        assert seat["chances"][-1] == seat["result"] == score
    first, second = found["seats"]
    assert first["dice"] == pytest.approx(-second["dice"], abs=0.001)
    worst = found["worst_moves"][0]
    assert worst["move"] == record["events"][worst["event"]]
    assert worst["command"] in league("analyse", 1).out
    best, *others = league.json(*shlex.split(worst["command"])[1:])["moves"]
    (made,) = [move for move in others if move["played"]]
    assert (best["move"], made["move"]) == (worst["better"], worst["move"])
    assert best["chance"] - made["chance"] == pytest.approx(worst["loss"], abs=1e-5)


def test_a_better_bot_loses_less_a_move_and_dice_and_moves_explain_the_results(league):
    played(league, SM, games=10, a=RANDOM, b="from mules_league.bots.house_search import choose")
    (poor,), (good,) = (League().analyse(name, limit=8) for name in "ab")
    assert (poor.games, poor.game) == (8, SM)
    assert poor.mean_loss > 3 * good.mean_loss > 0
    assert {move.player for move in poor.worst_moves} == {"a@1"}
    assert league("analyse", "a", "--format", "csv").out.count("league analyse") == 5
    seats = [League().analyse(match).seats for match in range(1, 11)]
    assert fmean(abs(first.rest + second.own_moves) for first, second in seats) < 0.08


def test_a_game_without_a_model_is_called_rough_and_repeats(league):
    played(league, RMR)
    before, told = random.getstate(), league("analyse", 1).out
    assert "rough" in told
    assert told == league("analyse", 1).out
    assert random.getstate() == before
    assert [seat["dice"] for seat in league.json("analyse", 1)["seats"]] == [None, None]
    for worst in League().analyse(1).worst_moves[:2]:  # rough as they are, the figures are those of its command
        moves = {move.move: move.chance for move in League().analyse(1, event=worst.event).moves}
        assert (worst.better, worst.loss) == (next(iter(moves)), moves[worst.better] - moves[worst.move])


def test_playouts_judge_a_move_by_what_the_mover_could_see():
    rules = RunMuleRun(2, Settings().options(RMR))
    deal = rules.deal(random.Random(1).random)
    own, theirs = deal["hands"]
    unseen = sorted({f"{b}>{a}" for a, b in (card.split(">") for card in own + theirs)} - {*own, *theirs})
    other_deal = deal | {"hands": [own, unseen[:1] + theirs[1:]]}
    judge, states = analysis.ByPlayouts(), [rules.start(deal), rules.start(other_deal)]
    assert states[0] != states[1]
    assert judge.moves(states[0], 0) == judge.moves(states[1], 0)


def test_playouts_also_tell_the_dice_of_a_game_without_a_model(league, monkeypatch):
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--game", SM, "--games", 2, "--track", 4, "--luck", "kept")
    monkeypatch.setattr(StubbornMules, "luck_model", lambda self: None)
    found = League().analyse(1)
    assert found.rough
    assert found.seats[0].dice == pytest.approx(-found.seats[1].dice)


def test_a_bot_played_again_prints_just_that_move_and_draws_the_same_random_numbers(league):
    played(league, RMR, games=9, a=TALKER, b=RANDOM, c=RANDOM)
    own = [position for position in League().positions(player="a") if position.match == 8]
    rerun = League().analyse(8, event=own[-1].event, printed=True).rerun
    assert rerun.printed == f"question {len(own)} at {own[-1].event} \\x1b[2J {'.' * 1000}\n"
    assert (rerun.move, rerun.first_difference, rerun.is_cut) == (str(own[-1].move), None, False)


def test_a_bot_that_does_not_repeat_itself_is_found_out(league):
    played(league, SM, a=RANDOM.replace("random.choice", "random.SystemRandom().choice"), b=RANDOM)
    *_, last = League().positions(player="a")
    assert "chosen otherwise than in the match" in league("analyse", 2, "--event", last.event, "--printed").out


def test_a_forfeit_can_be_played_again_and_a_stand_ins_moves_are_not_judged(league):
    (forfeit,) = played(league, SM, games=3, a=QUITTER, b=RANDOM, c=RANDOM)[0]["forfeits"]
    told = league("analyse", 1, "--event", forfeit["event"], "--printed").out
    assert re.search(rf"  at {forfeit['event']}\n.*It forfeited: crash.*IndexError", told, re.S)
    assert "a@1 forfeits" in league("replay", 1, "--event", forfeit["event"]).out
    assert all(position.event < 9 for position in League().positions(player="a"))
    assert "a@1 (crash)" in league("analyse", 1).out


def test_a_match_forfeited_before_its_first_event_can_be_analysed(league):
    played(league, RMR, a="raise SystemExit", b=RANDOM)
    assert "No move lost anything" in league("analyse", 1).out
    assert league.json("analyse", "a")[0]["mean_loss"] is None


def test_analyse_says_what_it_cannot_do(league):
    played(league, SM)
    league("record", SM, "ann", "bob")
    assert "The nearest choice is `--event 1`" in league.refusal("analyse", 1, "--event", 0)
    assert "has no event 9999" in league.refusal("analyse", 1, "--event", 9999)
    assert "has no moves" in league.refusal("analyse", 3)
    assert "moves to analyse" in league.refusal("analyse", "ann")
    assert "moves to analyse" in league.refusal("analyse", "a", "--game", RMR)
    for words in ([1, "--printed"], ["a", "--event", 1], [1, "--limit", 3], ["a", "--limit", 0]):
        league("analyse", *words, status=2)


@pytest.mark.parametrize("game", [SM, RMR])
def test_a_replay_numbers_its_events_and_starts_at_the_one_that_a_practice_game_does(league, game):
    events = played(league, game)[0]["events"]
    for first in (0, 7, len(events)):
        numbers = re.findall(r"^ *\[(\d+)\] ", league("replay", 1, "--event", first).out, re.M)
        assert numbers == list(map(str, range(first, len(events))))
    rest = League().replay(1, event=7).frames[1:]
    assert rest == League().replay(1).frames[-len(rest) :]
    assert list(map(str, play_game(["house-random"] * 2, match=1, event=7).history[:7])) == events[:7]


def test_positions_are_those_of_the_stored_games_that_count(league):
    records = played(league, RMR, games=4)
    league("void", 2), league("record", RMR, "ann", "bob")
    found = list(League().positions(game=RMR))
    assert {position.match for position in found} == {1, 3, 4}
    for position in found:
        record, rules = records[position.match - 1], position.state.rules
        codes = {str(event): code for code, event in rules.events.items()}
        before = [codes[event] for event in record["events"][: position.event]]
        assert position.state == replay(rules, record["setup"], before)
        assert str(position.move) == record["events"][position.event]
        assert position.player == record["players"][position.state.to_move]
        assert (position.share == 1) == (record["ranks"][1 - position.seat] == 2)
    assert list(League().positions(game=SM)) == []
