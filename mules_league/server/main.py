"""Starting and stopping the server."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from mules_league.errors import InputError, SandboxError
from mules_league.league import League
from mules_league.league.base import MOST_JOBS, check_range
from mules_league.server import ladder
from mules_league.server.app import HEADERS, make_app
from mules_league.server.backend import PROCESSES
from mules_league.server.logs import start_logging
from mules_league.workers.local import usable_cores

MOST_CONNECTIONS = 500
_GRACE_SECONDS = 30

log = logging.getLogger("league")


def serve(
    league: League,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    title: str = "Mules League",
    jobs: int | None = None,
    cluster: str | None = None,
) -> None:
    """Until Ctrl-C or SIGTERM."""
    check_range("--port", port, 0, 65535)
    check_range("--jobs", jobs, 1, MOST_JOBS)
    if cluster and jobs:
        raise InputError("A cluster plays a game on each of its workers' threads, so leave out `--jobs`.")
    with _listener(host, port) as listener:
        if any(guard.status == "FAILS" for guard in league.doctor()):
            raise SandboxError("Not every guard of the sandbox holds here, so no server may run. See `league doctor`.")
        start_logging()
        config = uvicorn.Config(
            make_app(league, title, trials_at_once=min(8, max(2, usable_cores()))),
            access_log=False,
            log_config=None,
            server_header=False,
            headers=list(HEADERS.items()),
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        with league.watch(), _ladder_running(league, jobs, cluster):
            shown = f"[{host}]" if ":" in host else host
            log.info("Serving %s at http://%s:%d", league.home, shown, listener.getsockname()[1])
            uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"The server cannot listen on {host}, port {port} ({cause}). Choose another `--port` or `--host`."
        ) from None


@contextmanager
def _ladder_running(league: League, jobs: int | None, cluster: str | None) -> Iterator[None]:
    """In a process of its own, which is started again if it dies."""
    stopping = threading.Event()

    def keep_running() -> None:
        while not stopping.is_set():
            process = PROCESSES.Process(target=ladder.run, args=(league.home, jobs, cluster))
            process.start()
            while process.is_alive() and not stopping.wait(0.5):
                pass
            process.terminate()
            process.join()
            stopping.wait(5)

    thread = threading.Thread(target=keep_running)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
