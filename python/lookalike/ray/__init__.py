"""Describing, indexing and searching on many machines, with Ray."""

from importlib.util import find_spec

if not find_spec("ray"):
    raise ImportError("`lookalike.ray` needs Ray: pip install 'lookalike[ray]'")

from ._build import build_index
from ._data import describe, pictures_in
from ._search import ShardedIndex
from ._start import start

__all__ = ["ShardedIndex", "build_index", "describe", "pictures_in", "start"]
