hoard = []


def choose(view):
    while True:
        hoard.append(bytes(5000))
