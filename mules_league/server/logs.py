"""The server's log. It never has a request's address, which may hold a token."""

import logging


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S", level=logging.WARNING)
    logging.getLogger("league").setLevel(logging.INFO)
