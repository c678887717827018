import time


def choose(view):
    while True:
        print("still here")
        time.sleep(0.005)
