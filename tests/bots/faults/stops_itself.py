import signal


def choose(view):
    signal.raise_signal(signal.SIGSTOP)
