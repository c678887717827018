"""Planning and coordinating tournaments and comparisons."""
