import ctypes


def choose(view):
    ctypes.string_at(0)
