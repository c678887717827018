"""The static site: which pages there are, their charts, and their templates."""
