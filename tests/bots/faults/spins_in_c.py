def choose(view):
    return sum(range(10**12))
