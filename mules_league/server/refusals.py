"""How the server says no: with a page for a browser, and a line of text for a program."""

import asyncio
import logging
import re
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from mules_league.errors import ConflictError, InputError, LeagueError, NotFoundError
from mules_league.server.limits import UPLOAD_SECONDS, declared_size
from mules_league.site.templating import render
from mules_league.text import printable, without_local_paths

KINDS = (HTTPException, RequestValidationError, LeagueError, OSError, BrokenProcessPool, ClientDisconnect)
_STATUSES = {NotFoundError: 404, InputError: 400, ConflictError: 403}

log = logging.getLogger("league")


async def answer(request: Request, error: Exception) -> Response:
    status, message = _explained(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    await _skip_upload(request)
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse(message, status, headers)
    root, was_upload = "../" * (request.scope["raw_path"].count(b"/") - 1), request.method == "POST"
    page = render("refusal.html", title=request.state.title, message=message, root=root, was_upload=was_upload)
    return HTMLResponse(page, status, headers)


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        return 400, " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            # What follows the cause is for the organiser: a hint can give away a player's former name.
            return status, without_local_paths(re.split(r"(?<=\.) ", str(error), maxsplit=1)[0])
    if not isinstance(error, ClientDisconnect):
        log.error("%s", printable(getattr(error, "message", repr(error))))
    return 503, "The league cannot do this now. Try again, or tell the organiser."


async def _skip_upload(request: Request) -> None:
    """If a connection closes while the sender still writes, they get a broken pipe instead of the reason.

    One that stays open needs no help. An upload that is too large, or that was begun and given up on, is not awaited.
    """
    closes = request.headers.get("connection", "").lower() == "close" or request.scope["http_version"] == "1.0"
    if closes and not getattr(request.state, "upload_begun", False):
        with suppress(HTTPException, ClientDisconnect, TimeoutError):
            declared_size(request)
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for _ in request.stream():
                    pass
