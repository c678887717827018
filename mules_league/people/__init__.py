"""People's results: typed in, or read from a club's sheet."""
