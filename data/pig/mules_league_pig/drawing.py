"""How Pig looks in replays. Without this, they would show the printed state."""

from mules_league.games.story import Frame, Story


class PigStory(Story):
    legend = guide = "A throw adds to your score, but a 1 takes you back to where you began."

    def _now(self, caption):
        lines = [f"{points:4} {name}" for name, points in zip(self.names, self.state.position.points, strict=True)]
        return Frame(caption, picture="\n".join(lines))
