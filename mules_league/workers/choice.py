"""Choosing the pool that a run asks for."""

from collections.abc import Callable
from importlib.util import find_spec

from mules_league.errors import InputError
from mules_league.workers.local import LocalPool
from mules_league.workers.pool import Pool


def open_pool(jobs: int | None, cluster: str | None, note: Callable[[str], None] = lambda _: None) -> Pool:
    """`note` is told of troubles that the run survives."""
    if cluster is None:
        return LocalPool(jobs)
    if not find_spec("distributed"):
        raise InputError("A cluster needs Dask. Install the league with its extra: pip install '.[cluster]'")
    from mules_league.workers.cluster import ClusterPool

    return ClusterPool(cluster, note)
