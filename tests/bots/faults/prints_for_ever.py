def choose(view):
    while True:
        print("thinking" * 1000)
