import os
import time


def choose(view):
    os.write(4, b'{"type": "Complaint", "rea')
    time.sleep(60)
