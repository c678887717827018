"""The pools of worker processes that run the arena's tasks, on this machine or on Dask."""
