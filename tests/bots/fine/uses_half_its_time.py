import time


class Bot:
    def __init__(self):
        self.thought = False

    def choose(self, view):
        until = time.process_time() + (0 if self.thought else view.time_left / 2)
        while time.process_time() < until:
            pass
        self.thought = True
        return view.legal_moves[0]
