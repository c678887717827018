"""Alembic runs this with the connection that `Database` hands it, inside the league's own transaction."""

from alembic import context

from mules_league.store.tables import Model

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Model.metadata, render_as_batch=True
)
context.run_migrations()
