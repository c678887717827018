def choose(view):
    return bytearray(2**30)
