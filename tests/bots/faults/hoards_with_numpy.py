import numpy as np


def choose(view):
    return np.ones(2**27)
