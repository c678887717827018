"""Draft the migration from the stored format to the tables as they now are.

Usage: python scripts/new-migration.py 0002 add_something
"""

import sys

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from mules_league.store.database import MIGRATIONS, REVISION, migrate
from mules_league.store.rare_tables import SCHEMA

revision, name = sys.argv[1:]
with create_engine("sqlite://").begin() as connection:
    migrate(connection)
    changes = produce_migrations(MigrationContext.configure(connection), SCHEMA).upgrade_ops


def plain_text(kind, item, _):
    """The project's own column types are text underneath, and a migration must not depend on them."""
    return "sa.String()" if kind == "type" and hasattr(item, "impl") else False


steps = render_python_code(changes, render_item=plain_text, render_as_batch=True)
path = MIGRATIONS / "versions" / f"{revision}_{name}.py"
path.write_text(f'''"""{name.replace("_", " ").capitalize()}."""

import sqlalchemy as sa
from alembic import op

revision = "{revision}"
down_revision = "{REVISION}"


def upgrade() -> None:
    {steps}
''')
print(f"Wrote {path}. Read it, run `ruff format`, and set REVISION in store/database.py.")
