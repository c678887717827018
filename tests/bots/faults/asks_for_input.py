def choose(view):
    return input("Your move? ")
