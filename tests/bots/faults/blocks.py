import threading


def choose(view):
    threading.Event().wait()
