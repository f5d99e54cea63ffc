"""Describing, indexing and searching on many machines, with Ray."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if not find_spec("ray"):
    raise ImportError("`lookalike.ray` needs Ray: pip install 'lookalike[ray]'")

from ._build import build_index
from ._search import ShardedIndex
from ._start import start

__all__ = ["ShardedIndex", "build_index", "describe", "pictures_in", "start"]

if TYPE_CHECKING:
    from ._data import describe, pictures_in
else:
    # Loaded at first use: importing Ray Data would add over a second to the start of every worker
    # that builds or holds a shard.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("._data", __name__), name)
