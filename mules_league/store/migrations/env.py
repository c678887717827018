"""Alembic runs this with the connection that `Database` hands it, inside the league's own transaction."""

from alembic import context

from mules_league.store.rare_tables import SCHEMA

context.configure(connection=context.config.attributes["connection"], target_metadata=SCHEMA, render_as_batch=True)
context.run_migrations()
