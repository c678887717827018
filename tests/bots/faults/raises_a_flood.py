def choose(view):
    raise ValueError("\x1b[2J[bold]é\n" * 100_000)
