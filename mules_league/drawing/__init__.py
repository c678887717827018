"""How each game is told and drawn."""

from collections.abc import Sequence

from mules_league.drawing.run_mule_run import RunMuleRunStory
from mules_league.drawing.story import Frame, Story
from mules_league.drawing.stubborn_mules import StubbornMulesStory
from mules_league.games import RunMuleRun, State, StubbornMules

__all__ = ["Frame", "Story", "story_of"]

_STORIES = {StubbornMules.name: StubbornMulesStory, RunMuleRun.name: RunMuleRunStory}


def story_of(start: State, names: Sequence[str]) -> Story:
    return _STORIES[start.game](start.copy(), names)
