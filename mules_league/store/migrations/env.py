"""Alembic runs this with the connection that `League` hands it, inside the league's own transaction."""

from alembic import context

from mules_league.store.tables import Table

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Table.metadata, render_as_batch=True
)
context.run_migrations()
