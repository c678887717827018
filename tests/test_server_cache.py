"""When the server hands out an answer that it made earlier."""

import asyncio
from types import SimpleNamespace

import pytest

from mules_league.server import cache


@pytest.mark.parametrize(
    ("changes", "served"),
    [(0, b"0"), (1, b"1"), (10, b"0"), (100, b"100")],
    ids=["idle", "one command", "a run that has just begun", "a long run"],
)
def test_an_answer_is_reused_until_a_change_and_for_a_minute_into_a_run(monkeypatch, changes, served):
    league = SimpleNamespace(version=0, now=0.0)
    monkeypatch.setattr(cache, "time", SimpleNamespace(monotonic=lambda: league.now))

    async def call(make):
        return make()

    def page():
        return str(league.version).encode()

    async def visit():
        backend = SimpleNamespace(call=call)
        answers = cache.Cache(lambda: league.version, backend, backend)
        await answers.get(page)
        league.now += 3600
        for _ in range(changes):
            league.version, league.now = league.version + 1, league.now + 1
            await answers.get(lambda: b"another page")
        return await answers.get(page)

    assert asyncio.run(visit()) == served
