"""Stored plans, sums for each pair of bots, and each bot's file stored once.

It empties the ratings, which the league then works out afresh in the same transaction. Standings stay as they are.
"""

import ast
import hashlib
import json
from typing import Any

import sqlalchemy as sa
from alembic import context, op
from msgspec import DecodeError, msgpack

from mules_league.store.migrations.schedule_0001 import stage_of

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_tables()
    _add_columns()
    _split_sources()
    _describe_tournaments()
    _prepare_undoing()
    op.execute("DELETE FROM rating")
    op.execute("DELETE FROM curvepoint")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _add_tables() -> None:
    op.create_table(
        "file",
        *_required(sa.String, "digest"),
        *_required(sa.LargeBinary, "content"),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "planstage",
        *_required(sa.Integer, "tournament_id", "number"),
        *_required(sa.String, "stage"),
        sa.ForeignKeyConstraint(["tournament_id"], ["tournament.id"]),
        sa.PrimaryKeyConstraint("tournament_id", "number"),
    )
    op.create_table(
        "pairing",
        *_required(sa.Integer, "tournament_id", "a", "b", "seats", "games", "deals", "blocks"),
        *_required(sa.Integer, "a_forfeits", "b_forfeits"),
        *_required(sa.String, "game", "others", "day"),
        *_required(sa.Float, "points", "luck", "scatter", "plain_scatter"),
        sa.ForeignKeyConstraint(["tournament_id"], ["tournament.id"]),
        sa.ForeignKeyConstraint(["a"], ["player.id"]),
        sa.ForeignKeyConstraint(["b"], ["player.id"]),
        sa.PrimaryKeyConstraint("tournament_id", "game", "a", "b", "others", "day"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_pairing_a", "pairing", ["a"])
    op.create_index("ix_pairing_b", "pairing", ["b"])
    op.create_table(
        "student",
        *_required(sa.Integer, "id"),
        *_required(sa.String, "name", "nickname", "email", "bot_name", "collected", "verdict", "detail", "file"),
        *_required(sa.Boolean, "uploaded_since", "revoked"),
        sa.Column("system_id", sa.String, unique=True),
        sa.Column("roster_id", sa.String, unique=True),
        sa.Column("bot_key", sa.String, nullable=False, index=True),
        sa.Column("token_hash", sa.String, unique=True),
        sa.Column("late", sa.Boolean),
        sa.PrimaryKeyConstraint("id"),
    )


def _add_columns() -> None:
    op.add_column("player", sa.Column("late", sa.Boolean))
    op.add_column("player", sa.Column("disqualified", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("tournament", sa.Column("kind", sa.String, nullable=False, server_default="round robin"))
    op.add_column("tournament", sa.Column("pooled", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("tournament", sa.Column("places_to_settle", sa.Integer))
    op.add_column("tournament", sa.Column("max_games", sa.Integer))
    op.add_column("tournament", sa.Column("blocks_rated", sa.Integer, nullable=False, server_default="0"))
    op.add_column("match", sa.Column("luck", sa.String))
    op.add_column("rating", sa.Column("group", sa.Integer))
    op.add_column("rating", sa.Column("clear_of", sa.LargeBinary))


def _split_sources() -> None:
    run = op.get_bind().exec_driver_sql
    digests = run("SELECT digest FROM code").scalars().all()
    op.create_table("split_code", *_required(sa.String, "digest", "files"), sa.PrimaryKeyConstraint("digest"))
    for digest in context.config.attributes["reporter"].track(digests, len(digests), "Bots' files"):
        packed = run("SELECT files FROM code WHERE digest = ?", (digest,)).scalar_one()
        run("DELETE FROM code WHERE digest = ?", (digest,))  # which frees its pages for the files
        files = {}
        for path, content in _unpacked(packed).items():
            files[path] = hashlib.sha256(content).hexdigest()
            run("INSERT OR IGNORE INTO file VALUES (?, ?)", (files[path], content))
        run("INSERT INTO split_code VALUES (?, ?)", (digest, json.dumps(files)))
    op.drop_table("code")
    op.rename_table("split_code", "code")


def _prepare_undoing() -> None:
    """Each sheet's matches become one import."""
    op.create_table(
        "import",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.String, "file"),
        *_required(sa.Integer, "last"),
        sa.Column("time", sa.String),
        sa.Column("tab", sa.String),
        sa.Column("voided_after", sa.Integer),
        sa.Column("other_orders", sa.String),
    )
    op.create_table(
        "merge",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.String, "name", "key", "added", "seats", "former_keys"),
        *_required(sa.Boolean, "active"),
    )
    op.add_column("player", sa.Column("back_after", sa.Integer))
    op.add_column("sheet", sa.Column("tab", sa.String))
    op.add_column("match", sa.Column("position", sa.Integer, nullable=False, server_default="0"))
    op.add_column("match", sa.Column("withdrawn", sa.Boolean, nullable=False, server_default="0"))
    for name in ("import_id", "replaced_by", "corrected_by"):
        op.add_column("match", sa.Column(name, sa.Integer))
    run = op.get_bind().exec_driver_sql
    run("UPDATE match SET import_id = sheet_id WHERE tournament_id IS NULL")
    query = "SELECT sheet.id, path, max(match.id) FROM match JOIN sheet ON sheet.id = sheet_id"
    for number, path, last in run(f"{query} WHERE tournament_id IS NULL GROUP BY sheet.id").all():
        file = ast.literal_eval(path).encode(errors="replace").decode()
        run("INSERT INTO import (id, file, last) VALUES (?, ?, ?)", (number, file, last))


def _unpacked(packed: bytes) -> dict[str, bytes]:
    """One bot's damaged source, which `verify` reports, must not keep the whole league shut."""
    try:
        return msgpack.decode(packed, type=dict[str, bytes])
    except DecodeError:
        return {}


def _describe_tournaments() -> None:
    run = op.get_bind().exec_driver_sql
    run("UPDATE tournament SET kind = 'challenger' WHERE challenger_id IS NOT NULL")
    query = "SELECT id, fingerprint, settings, entrants, challenger_id, games_done < games FROM tournament"
    for number, fingerprint, text, entrants, challenger, unfinished in run(query).all():
        settings = json.loads(text)
        settings |= {"luck": "kept", "of_games": {key: settings.pop(key) for key in ("track", "board")}}
        run("UPDATE tournament SET settings = ? WHERE id = ?", (json.dumps(settings), number))
        if unfinished:
            stage = stage_of(fingerprint, json.loads(entrants), settings["seats"], settings["games"], challenger)
            run("INSERT INTO planstage VALUES (?, 0, ?)", (number, json.dumps(stage)))
            run("UPDATE tournament SET pooled = rated AND challenger_id IS NOT NULL WHERE id = ?", (number,))
