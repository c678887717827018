import os

print("hello from import")
os.write(1, b"straight to 1\n")
for _ in range(100):
    os.write(1, b"x" * 2**20)


def choose(view):
    print("reroll red")
    os.write(2, b"\xff" * 100_000)
    return view.legal_moves[0]
