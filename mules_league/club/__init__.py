"""People's games: typed in, read from a sheet, or played at the terminal."""
