def choose(view):
    return 1 / 0
