"""The routes."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import APIRouter, FastAPI, Header, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from msgspec import json
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from mules_league.entry.admission import Submission
from mules_league.errors import NotFoundError
from mules_league.league import League
from mules_league.server import public, refusals
from mules_league.server.backend import Backend
from mules_league.server.cache import Cache
from mules_league.server.limits import UPLOAD_SECONDS, Uploads, declared_size
from mules_league.text import printable

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; style-src-attr 'unsafe-inline'; "
    "script-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "strict-origin",  # a private page's address holds its token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
MOST_MATCHES = 1000
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

log = logging.getLogger("league")
routes = APIRouter()
_get = partial(routes.api_route, methods=["GET", "HEAD"])


def make_app(league: League, title: str, trials_at_once: int) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        with (
            league.watch() as version,
            closing(Backend(league.home, 2)) as pages,
            closing(Backend(league.home, 1, niceness=10)) as refreshes,
            closing(Backend(league.home, trials_at_once, niceness=5)) as trials,
        ):
            cache = Cache(version, pages, refreshes)
            watching = asyncio.create_task(cache.watch())
            await asyncio.gather(*[pages.call(public.page, "index.html", title) for _ in range(2)])  # to load them
            yield {"title": title, "cache": cache, "pages": pages, "trials": trials, "uploads": Uploads()}
            watching.cancel()

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.include_router(routes)
    for kind in refusals.KINDS:
        app.add_exception_handler(kind, refusals.answer)
    return app


async def _listing(request: Request, make: Callable[..., bytes], *arguments: Hashable) -> Response:
    return Response(await request.state.cache.get(make, *arguments), media_type="application/json")


@_get("/api/leaderboard")
async def leaderboard(
    request: Request, game: str | None = None, people: bool = False, bots: bool = False, all: bool = False
) -> Response:
    options = ("game", game), ("people", people), ("bots", bots), ("all", all)
    return await _listing(request, public.leaderboard, options)


@_get("/api/tournaments")
async def tournaments(request: Request) -> Response:
    return await _listing(request, public.tournaments)


@_get("/api/standings")
@_get("/api/standings/{tournament}")
async def standings(request: Request, tournament: int | None = None) -> Response:
    return await _listing(request, public.standings, tournament)


@_get("/api/matches")
async def matches(
    request: Request,
    player: str | None = None,
    game: str | None = None,
    tournament: int | None = None,
    people: bool = False,
    lost: bool = False,
    forfeited: bool = False,
    limit: Annotated[int, Query(ge=1, le=MOST_MATCHES)] = 20,
) -> Response:
    which = ("player", player), ("game", game), ("tournament", tournament), ("people", people)
    return await _listing(request, public.matches, (*which, ("lost", lost), ("forfeited", forfeited), ("limit", limit)))


@_get("/api/players/{name:path}")
async def player(request: Request, name: str) -> Response:
    return await _listing(request, public.player, name)


@routes.post("/api/submit")
async def submit(request: Request, authorization: Annotated[str, Header()] = "", filename: str = "bot.zip") -> Response:
    async def upload() -> tuple[str, bytes]:
        return filename, await request.body()

    submission = await _submit(request, authorization.partition(" ")[2], upload)
    return Response(json.encode(submission), media_type="application/json")


@_get("/me/{token}")
async def private_page(request: Request, token: str) -> Response:
    try:
        page = await request.state.pages.call(partial(League.private_page, title=request.state.title), token)
    except NotFoundError as error:
        raise HTTPException(404, error.message) from None
    return HTMLResponse(page)


@routes.post("/me/{token}")
async def submit_form(request: Request, token: str) -> Response:
    async def upload() -> tuple[str, bytes]:
        async with request.form(max_files=1, max_fields=1) as form:
            if not isinstance(file := form.get("file"), UploadFile) or not file.filename:
                raise HTTPException(400, "Choose a file to submit.")
            return file.filename, await file.read()

    await _submit(request, token, upload)
    return RedirectResponse(token, 303)


async def _submit(request: Request, token: str, upload: Callable[[], Awaitable[tuple[str, bytes]]]) -> Submission:
    _refuse_other_sites(request)
    size = declared_size(request)
    try:
        entrant = await request.state.pages.call(League.may_submit, token, datetime.now(UTC))
    except NotFoundError as error:
        raise HTTPException(401, error.message, {"WWW-Authenticate": "Bearer"}) from None
    with request.state.uploads.turn(entrant, size):
        request.state.upload_begun = True
        try:
            filename, content = await asyncio.wait_for(upload(), UPLOAD_SECONDS)
        except TimeoutError:  # or one that began before the deadline could end at any time after it
            raise HTTPException(408, f"An upload may take {UPLOAD_SECONDS // 60} minutes.") from None
        submission: Submission = await request.state.trials.call(League.submit_as, token, filename, content)
    log.info("%s: %s", printable(submission.name), submission.verdict)
    return submission


def _refuse_other_sites(request: Request) -> None:
    """Browsers say where a form was. Those that are too old to say so directly still give its origin."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site:
        is_ours = site in ("same-origin", "none")
    else:
        is_ours = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_ours:
        raise HTTPException(403, "Submit from your own page of this league.")


@_get("/")
@_get("/{name}")
async def page(request: Request, name: str = "index.html") -> Response:
    body = await request.state.cache.get(public.page, name, request.state.title)
    return Response(body, media_type=_TYPES[PurePosixPath(name).suffix])
