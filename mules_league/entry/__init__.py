"""Reading submissions, and admitting them after trial games."""
