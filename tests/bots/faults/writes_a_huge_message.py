import os


def choose(view):
    while True:
        os.write(4, b"[" * 2**24)
