"""Finds the pictures that look like one, and its copies.

>>> index = lookalike.Index("my.index")
>>> index.add("~/Pictures")
>>> index.search("cat.jpg", k=20)
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION, forget_threads

__version__ = VERSION

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=forget_threads)

if TYPE_CHECKING:
    from ._api import *  # noqa: F403
    from ._describer import Describer as Describer
else:
    # Loaded at first use: the `lookalike` command needs neither NumPy nor scikit-learn, and
    # importing them takes far longer than a search.
    def __getattr__(name: str) -> object:
        home = import_module("._describer" if name == "Describer" else "._api", __name__)
        if name not in {"Describer", "__all__", *home.__all__}:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(home, name))

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
