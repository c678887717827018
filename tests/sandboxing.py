"""Playing a bot in the real sandbox, without a league."""

from conftest import BOTS

from mules_league.arena.block import Block, conditions_for
from mules_league.arena.trial import Trial
from mules_league.entry.files import read_source
from mules_league.sandbox.source import Source
from mules_league.settings import Settings


def enter(launcher, bot):
    source = bot if isinstance(bot, Source) else read_source(BOTS / f"{bot}.py")
    launcher.add(source.key(), source)
    return source.key()


def text(code, **files):
    return Source({"bot.py": code.encode(), **{name: _bytes(content) for name, content in files.items()}})


def trial(launcher, bot, sandboxed=True, **settings):
    table = conditions_for("stubborn-mules", Settings(**settings), sandboxed)
    return Trial(table, [enter(launcher, bot)], "seed").run(launcher, lambda: None)


def block(launcher, *bots, game="stubborn-mules", deals=2, **settings):
    table = conditions_for(game, Settings(**settings), True, len(bots))
    return Block(table, [enter(launcher, bot) for bot in bots], "seed", deals).run(launcher, lambda: None)


def _bytes(content):
    return content if isinstance(content, bytes) else content.encode()
