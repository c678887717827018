"""What the league has to show, as plain values. The terminal and the site both draw these."""
