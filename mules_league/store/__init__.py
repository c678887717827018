"""The league's SQLite file: its tables, migrations and queries."""
