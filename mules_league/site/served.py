"""The pages as a server hands them out: one at a time by its name, and each entrant's private one."""

import re

from mules_league.arena.trial import TRIAL_GAMES
from mules_league.course.collecting import explanation
from mules_league.errors import InputError, NotFoundError
from mules_league.site.pages import Site, replay_page_name
from mules_league.site.templating import ASSETS, render
from mules_league.store import students
from mules_league.store.config import settings_of
from mules_league.store.database import Session
from mules_league.store.rare_tables import Student
from mules_league.text import without_local_paths

VERSIONS_SHOWN = 20


def public_page(session: Session, name: str, title: str) -> str:
    if name in (*ASSETS, "live.js", "submit.js"):
        return render(name)
    site = Site(session, title, served=True)
    stem = name.removesuffix(".html") if name.endswith(".html") else ""
    if stem == "index":
        return site.index()
    if stem in site.games:
        return site.game(stem)
    if found := re.fullmatch(r"(tournament|player|match)-([0-9]{1,18})", stem):
        kind, number = found[1], int(found[2])
        if kind == "tournament":
            return site.tournament(number)
        if kind == "player" and number in site.profiles.everyone:
            return site.player(site.profiles.everyone[number])
        if kind == "match":
            try:
                return site.replay(number)
            except InputError as error:  # it has no moves
                raise NotFoundError(error.message) from None
    raise NotFoundError("There is no such page.")


def private_page(session: Session, student: Student, title: str) -> str:
    site, settings = Site(session, title, served=True), settings_of(session)
    current = students.bot_of(session, student)
    bots = sorted(students.versions_of(session, student), key=lambda bot: (bot.active, bot.version), reverse=True)
    versions = [(bot, *site.profiles.mistakes(bot)) for bot in bots[:VERSIONS_SHOWN]]
    return render(
        "entrant.html",
        site=site,
        name=student.bot_name,
        student=student,
        detail=explanation(student, current),
        current=current,
        versions=versions,
        TRIAL_GAMES=TRIAL_GAMES,
        settings=settings,
        replay_page_name=replay_page_name,
        scrubbed=without_local_paths,
    )
