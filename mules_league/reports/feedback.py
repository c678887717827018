"""A private report for each student. It has nobody else's code or output."""

import re
from collections.abc import Iterator
from textwrap import indent

from mules_league.course.collecting import explanation
from mules_league.games import GAMES
from mules_league.reports.grades import Grade, grades_of, is_house
from mules_league.reports.profile import Profiles
from mules_league.reports.standings import Standing, Standings
from mules_league.store.database import Session
from mules_league.text import counted, without_local_paths


def reports(session: Session, standings: Standings) -> dict[str, str]:
    """Each one's text, by the name of its file."""
    grades = [grade for grade in grades_of(session, standings) if not is_house(grade)]
    profiles, ranked = Profiles(session), sum(grade.rank is not None for grade in grades)
    texts: dict[str, str] = {}
    taken = set()
    for grade in grades:
        whose = f"{grade.student.shown_id} {grade.student.name}" if grade.student else grade.bot and grade.bot.name
        stem = "-".join(re.findall(r"\w+", whose or ""))[:60] or "entrant"
        while stem.casefold() in taken:  # some file systems do not tell cases apart
            stem += "_"
        taken.add(stem.casefold())
        texts[f"{stem}.txt"] = without_local_paths("\n".join(_report(grade, ranked, profiles))) + "\n\n"
    return texts


def _report(grade: Grade, ranked: int, profiles: Profiles) -> Iterator[str]:
    bot, student = grade.bot, grade.student
    if student:
        yield f"Report for {student.label}"
        verdict = student.verdict if student.verdict in ("refused", "missing") else "accepted"
        yield f"\nYour latest hand-in: {verdict}{', late' * bool(student.late)}"
        if told := explanation(student, bot):
            yield indent(told, "  ")
    if bot is None:
        return
    yield f"Your bot: {bot.label}, with the source hash {bot.digest}"
    if grade.overall is None:
        yield f"\nNot graded: {grade.status}. {grade.reason}"
        return
    yield f"\nOverall: {grade.overall:.1%}, place {grade.rank} of {ranked}, not counting the house bots."
    yield "A share is the fraction of opponents that your bot outranked, a tie counting half."
    if grade.reason:
        yield grade.reason
    for row in grade.rows.values():
        yield from _game(row)
    forfeits, output = profiles.mistakes(bot)
    if forfeits:
        yield "\nThese are the bot's latest forfeits. They may include games that were not graded."
    for before, forfeit in zip([None, *forfeits], forfeits, strict=False):
        yield f"\nForfeit in match {forfeit.match}, {GAMES.described(forfeit.game).title}: {forfeit.reason}"
        if before and (before.detail, before.output) == (forfeit.detail, forfeit.output):
            yield "  The same again."
            continue
        yield indent(forfeit.detail, "  ")
        if forfeit.output:
            yield f"  Its last output:\n{indent(forfeit.output.rstrip(), '    ')}"
    if output:
        yield f"\nThe start of what your bot printed:\n{indent(output.rstrip(), '  ')}"


def _game(row: Standing) -> Iterator[str]:
    yield f"\n{GAMES.described(row.game).title}"
    yield f"  Share: {row.share:.1%}, with a 95% interval of {row.low:.1%} to {row.high:.1%}"
    if row.share != row.plain_share:
        yield f"  The luck of the dice is taken out of that. With it in, the share is {row.plain_share:.1%}."
    yield f"  {counted(row.games, 'game')}, {counted(row.forfeits, 'forfeit')}{'; benched' * row.benched}"
    yield "  How often it outranked each opponent:"
    for opponent, score in sorted(row.versus.items(), key=lambda item: (item[1], item[0])):
        yield f"    {score:4.0%}  {opponent}"
