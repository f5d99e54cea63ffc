"""Searching a sharded index through actors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import ray

from .. import _native
from .._errors import NotFoundError, UsageError, at_least
from .._hits import HitFields, Hits, Options, Region, checked
from .._images import Images, Name, natives, path_of
from .._method import Method
from ._layout import Layout
from ._start import start

# The liked and the unliked examples, described, and the options.
Query: TypeAlias = tuple[bytes, bytes, Options]

# A call may use up several while its actor restarts. Ray waits longer before each.
RETRIES = 10


class ShardedIndex:
    """Searches what `build_index` built, through `actors` that each hold some of the shards.

    By default there is an actor for each of the cluster's cores, or for each shard if those are
    fewer. Ray restarts an actor that dies, and repeats its call. `options` go to each actor.
    """

    def __init__(self, folder: Name, *, actors: int | None = None, **options: Any) -> None:
        self.folder = Path(path_of(folder)).resolve()
        layout = Layout.read(self.folder)
        if layout is None:
            raise NotFoundError(f"there is no sharded index at {self.folder}; use `build_index`")
        if not layout.complete:
            raise UsageError(f"the index at {self.folder} is unfinished; run `build_index` again")
        start()
        cores = int(ray.cluster_resources().get("CPU", 1))
        count = min(layout.shards, cores if actors is None else at_least(1, "actors", actors))
        # An actor that reserved a core while idle would keep `build_index` waiting for ever.
        settings: dict[str, Any] = {"num_cpus": 0, "scheduling_strategy": "SPREAD"} | options
        holder: Any = ray.remote(max_restarts=-1, max_task_retries=RETRIES, **settings)(_Holder)
        folders = layout.folders(self.folder)
        self._actors = [
            holder.remote(folders[first::count], layout.method) for first in range(count)
        ]
        self.method: Method = self._ask("method")[0]

    def search(
        self,
        images: Images,
        k: int = 20,
        *,
        within: Name | None = None,
        unlike: Images | None = None,
        region: Region | None = None,
        min_similarity: float = 0.0,
        exact: bool = False,
        rerank: bool = True,
    ) -> Hits:
        """As `Index.search`. The candidates of all shards are re-ranked together."""
        like, method = natives(images), self.method._inner
        if not like:
            raise UsageError("there is nothing to search by; give at least one picture")
        k, region = at_least(1, "k", k), None if region is None else checked(region)
        folder = None if within is None else str(Path(path_of(within)).resolve())
        options = Options(k, self.method.spec, folder, rerank, exact, min_similarity, True, region)
        unliked = [] if unlike is None else natives(unlike)
        query = (*_native.Search.describe(method, like, unliked, options), options)
        winners = _native.Search(method, *query).rank(b"".join(self._ask("candidates", query)))
        files = [file for some in self._ask("files", winners, options) for file in some]
        own = [one for one in like if isinstance(one, str) and not region]
        return Hits._of(_native.shard_hits(files, own, k))

    def close(self) -> None:
        """End the actors."""
        while self._actors:
            ray.kill(self._actors.pop())

    def __enter__(self) -> ShardedIndex:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, question: str, *arguments: object) -> list[Any]:
        if not self._actors:
            raise UsageError("the index is closed; open it again")
        return ray.get([getattr(actor, question).remote(*arguments) for actor in self._actors])


class _Holder:
    """An actor that keeps some shards open."""

    def __init__(self, folders: list[Path], spec: str) -> None:
        self._folders, self._spec = folders, spec
        _native.set_threads(1)

    # Opened at the first call, as Ray would hide the cause of a failure in `__init__`.
    @cached_property
    def _shards(self) -> list[_native.Index]:
        return [_native.Index(str(folder), False) for folder in self._folders]

    @cached_property
    def _method(self) -> _native.Method:
        return self._shards[0].method(self._spec)

    def method(self) -> Method:
        return Method._around(self._method)

    def candidates(self, query: Query) -> bytes:
        return _native.Search(self._method, *query).candidates(self._shards)

    def files(
        self, winners: Sequence[tuple[int, float, float]], options: Options
    ) -> list[HitFields]:
        return _native.shard_files(self._shards, winners, options)
