"""What holds for every game."""

import hashlib
import json
import random
import subprocess
import sys

import pytest
from conftest import ROOT

from mules_league.games import GAMES, IllegalMoveError
from mules_league.games.protocol import ranks_of, share_of
from mules_league.games.record import replay
from mules_league.settings import Settings

CONFORMANCE = [
    pytest.param(json.loads(line), id=f"{game}-{number}")
    for game in GAMES
    for number, line in enumerate((ROOT / "tests" / "conformance" / f"{game}.jsonl").read_text().splitlines(), 1)
]
TABLES = [(game, seats) for game, rules in GAMES.items() for seats in rules.table_sizes]


def everything_in(thing):
    """Every public attribute, and the private ones too: a bot can read those."""
    public = {name: getattr(thing, name) for name in dir(thing) if not name.startswith("_")}
    return repr({name: value for name, value in public.items() if not callable(value)} | vars(thing))


@pytest.mark.parametrize("record", CONFORMANCE)
def test_the_engines_agree_with_a_separate_implementation(record):
    rules = GAMES[record["game"]](len(record["players"]), record["setup"])
    events, state = {str(event): event for event in rules.events.values()}, rules.start(record["setup"])
    for event, turn in zip(record["events"], record["turns"], strict=True):
        assert not state.is_over
        assert state.to_move == (turn and turn["seat"])
        assert sorted(map(str, state.legal_moves)) == sorted(turn["legal"] if turn else [])
        state.apply(events[event])
    assert (state.is_over, state.scores, state.ranks) == (True, record["scores"], record["ranks"])


@pytest.mark.parametrize(("game", "seats"), TABLES)
def test_random_play_keeps_every_promise(game, seats):
    rng = random.Random(seats)
    for settings in (Settings(), Settings().changed({"track": 4, "board": "canyon"})) * 4:
        rules = GAMES[game](seats, settings.options(game))
        deal = rules.deal(rng.random)
        state = rules.start(deal)
        while not state.is_over:
            assert len(state.history) < 5000
            if state.to_move is None:
                assert sum(chance for _, chance in state.chances()) == pytest.approx(1)
                state.apply(state.throw(rng.random))
                continue
            seat, before = state.to_move, everything_in(state)
            view = state.view(seat)
            assert view.legal_moves == list(state.legal_moves) != []
            assert view.history == state.history
            guess = view.sample()  # the same position, with other cards in the other hands
            assert everything_in(guess.view(seat)) == everything_in(view)
            for twin in (state.copy(), guess):
                twin.play(rng.choice(twin.legal_moves))
            assert everything_in(state) == before
            state.apply(rng.choice(state.legal_moves))
        assert (state.to_move, state.legal_moves) == (None, ())
        assert set(state.scores) <= set(rules.possible_scores)
        assert everything_in(replay(rules, deal, state.codes)) == everything_in(state)


@pytest.mark.parametrize("game", GAMES)
def test_an_illegal_event_is_refused_and_changes_nothing(game):
    rules = GAMES[game](2, Settings().options(game))
    state = rules.start(rules.deal(random.Random(1).random))
    for _ in range(3):
        allowed = [*state.legal_moves, *dict(state.chances())]
        before = everything_in(state)
        for event in [None, "reroll red", *[event for event in rules.events.values() if event not in allowed]]:
            with pytest.raises(IllegalMoveError):
                state.apply(event)
        assert everything_in(state) == before
        state.apply(allowed[0])


@pytest.mark.parametrize("game", GAMES)
def test_states_compare_hash_and_print_by_position(game):
    rules = GAMES[game](2, Settings().options(game))
    deal = rules.deal(random.Random(1).random)
    state, seen = rules.start(deal), set()
    for _ in range(6):
        twin = state.copy()
        twin.codes.clear()  # how it was reached is no part of a position
        assert (twin, hash(twin), str(twin)) == (state, hash(state), str(state))
        seen.add(twin)
        state.apply(state.legal_moves[0] if state.legal_moves else state.chances()[1][0])
        assert state not in seen and str(state) != str(twin)
    assert "positions={Colour.RED: " in str(state)
    other = GAMES[game](2, Settings().changed({"track": 4, "board": "canyon"}).options(game))
    assert other.start(deal) != rules.start(deal) == GAMES[game](2, rules.options).start(deal)


def test_event_codes_never_change_because_stored_matches_hold_them():
    table = repr({game: [(code, str(event)) for code, event in rules.events.items()] for game, rules in GAMES.items()})
    assert hashlib.sha256(table.encode()).hexdigest()[:16] == "0947bea8573d16e4"


def test_ranks_and_shares_count_ties_as_half():
    assert ranks_of([2, 4, 2, 0]) == [2, 1, 2, 4]
    assert [share_of([2, 1, 2, 4], seat) for seat in range(4)] == [0.5, 1, 0.5, 0]


def test_a_bot_imports_the_games_without_the_heavy_libraries():
    code = "import sys, mules_league.games; print([m for m in ('sqlmodel', 'typer', 'rich') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
