"""Bots' files. Each is stored once, however many bots and versions have it."""

import hashlib
from collections.abc import Iterator

from sqlalchemy import insert
from sqlmodel import Session, select

from mules_league.errors import StoreError
from mules_league.sandbox.source import Source, source_key
from mules_league.store.tables import Code, File, Player


def add(session: Session, source: Source) -> str:
    """Gives its digest."""
    digests = {path: hashlib.sha256(content).hexdigest() for path, content in source.files.items()}
    files = [{"digest": digests[path], "content": content} for path, content in source.files.items()]
    session.connection().execute(insert(File).prefix_with("OR IGNORE"), files)
    return session.merge(Code(digest=source.digest(), files=digests)).digest


def of(session: Session, bot: Player) -> Source:
    code = session.get(Code, bot.digest)
    files = {path: _content(session, digest) for path, digest in (code.files if code else {}).items()}
    if not files or None in files.values():
        raise StoreError(f"The league has lost the source of {bot.label}. Retire it, or `league restore` a backup.")
    return Source({path: content or b"" for path, content in files.items()}, bot.filename)


def key_of(bot: Player) -> str:
    """That of its Source, without reading its files."""
    return source_key(str(bot.digest), bot.filename)


def spoilt(session: Session, bots: list[Player]) -> Iterator[Player]:
    """Those whose files are not the ones that were submitted."""
    for bot in bots:
        try:
            if of(session, bot).digest() != bot.digest:
                yield bot
        except StoreError:
            yield bot


def _content(session: Session, digest: str) -> bytes | None:
    return session.exec(select(File.content).where(File.digest == digest)).first()
