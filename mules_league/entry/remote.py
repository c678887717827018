"""Sending a bot to a league's server."""

import io
import os
import re
import urllib.error
import urllib.request
import zipfile
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import DecodeError, json

from mules_league.entry.admission import Submission
from mules_league.entry.files import read_source
from mules_league.errors import ConflictError, InputError
from mules_league.progress import Reporter
from mules_league.sandbox.wire import ENTRY
from mules_league.text import printable

PATIENCE = 900
"""Seconds. Many entrants' trial games may be ahead of this one's."""
_LONGEST_ANSWER = 2**20


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The token goes only to the address that was given."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def send(path: Path, url: str, reporter: Reporter) -> Submission:
    token, address = os.environ.get("LEAGUE_TOKEN", "").strip(), urlsplit("")
    with suppress(ValueError):
        address = urlsplit(url)
    if not (token.isascii() and token.isprintable() and token):
        raise InputError("Put the token from your invitation in the environment variable LEAGUE_TOKEN.")
    if address.scheme not in ("http", "https") or not address.hostname:
        raise InputError("`--to` takes the address of the league's front page, like https://league.example.org.")
    if "/me/" in address.path:
        raise InputError(
            "That is your private link. Give `--to` the part before /me/, and LEAGUE_TOKEN the part after."
        )
    if address.scheme == "http" and address.hostname not in ("localhost", "127.0.0.1", "::1"):
        reporter.note("This address is not https, so others on the network can read your token.", "warning")
    front = re.sub(r"/[\w-]+\.html(#.*)?$", "", url).rstrip("/")  # any of its pages will do
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/zip"}
    request = urllib.request.Request(f"{front}/api/submit", _zipped(path), headers)
    try:
        with (
            reporter.step("Trial games", None),
            urllib.request.build_opener(_NoRedirects).open(request, timeout=PATIENCE) as answer,
        ):
            submission = json.decode(answer.read(_LONGEST_ANSWER), type=Submission)
    except urllib.error.HTTPError as error:
        is_ours = error.headers.get_content_type() == "text/plain"
        told = (
            error.read(1000).decode(errors="replace") if is_ours else f"{error.code} {error.reason}. Check the address."
        )
        raise ConflictError(f"{url} says: {told}") from None
    except (OSError, HTTPException, DecodeError, ValueError) as error:
        raise ConflictError(
            f"No league answers at {url} ({getattr(error, 'reason', error)}). Check the address."
        ) from None
    submission.path = printable(str(path))
    return submission


def _zipped(path: Path) -> bytes:
    source, buffer = read_source(path), io.BytesIO()
    # Under its own name only if it is alone: among other files, bot.py is what marks it as the bot.
    entry = source.filename if len(source.files) == 1 else ENTRY
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in source.files.items():
            archive.writestr(entry if name == ENTRY else name, content)
    return buffer.getvalue()
