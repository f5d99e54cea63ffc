"""Building a sharded index."""

import os
import time
import zlib
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import ray

from .. import _native
from .._errors import UsageError, at_least
from .._images import Name, Names, Progress, path_of
from .._index import Index
from .._method import Method, fitted, method_of
from .._records import Record
from ._layout import Layout
from ._listing import listed, shares_of
from ._start import start

COUNTS = ("images", "added", "changed", "removed", "offline")


def build_index(
    sources: Names,
    folder: Name,
    *,
    shards: int | None = None,
    method: str | Method | None = None,
    model: Name | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> Record:
    """Index folders or files into the shards of `folder`, which every node must see at one path.

    Run it again to resume it, to add sources or to bring it up to date: only new and changed files
    are read. The first run settles `shards` (default: the cluster's cores) and `method` (default:
    `look`). Each shard is one task with `threads` cores.
    """
    started, root, shares = time.monotonic(), Path(path_of(folder)).resolve(), shares_of(sources)
    old = Layout.read(root)
    chosen = _method(old, root, method, model)
    start()
    if shards is None:
        shards = old.shards if old else int(ray.cluster_resources().get("CPU", 1))
    digest = sha256(chosen.model).hexdigest() if chosen.model else None
    layout = Layout(at_least(1, "shards", shards), chosen.spec, digest)
    if old is None:
        layout.write(root)
    elif replace(old, complete=False) != layout:
        raise UsageError(
            f"the index at {root} has {old.shards} shards of `{old.method}`; keep those and its"
            " model, or build into a new folder"
        )

    dealt: list[Any] = [
        _deal.options(num_returns=1 + shards).remote(share, shards) for share in shares
    ]
    fill = _fill.options(num_cpus=at_least(1, "threads", threads))
    waiting = [
        fill.remote(shard, chosen, threads, *(hands[place] for hands in dealt))
        for place, shard in enumerate(layout.folders(root))
    ]
    try:
        reports: list[Record] = []
        while waiting:
            if progress:
                progress("indexing shards", len(reports), shards)
            done, waiting = ray.wait(waiting)
            reports += ray.get(done)
    finally:
        for task in waiting:
            ray.cancel(task)
    replace(layout, complete=True).write(root)
    if progress:
        progress("indexing shards", shards, shards)

    unlisted = [file for hands in dealt for file in ray.get(hands[-1])]
    return Record(
        {count: sum(report[count] for report in reports) for count in COUNTS},
        shards=shards,
        seconds=time.monotonic() - started,
        skipped=unlisted + [file for report in reports for file in report.skipped],
        damaged=[file for report in reports for file in report.damaged],
    )


def _method(
    old: Layout | None, root: Path, method: str | Method | None, model: Name | None
) -> Method:
    chosen = method_of(method or (old.method if old else "look"), model)
    if chosen.needs_model and old and old.complete and old.method == chosen.spec:
        return Index(old.folders(root)[0], create=False).method(old.method)
    return fitted(chosen)


@ray.remote
def _deal(share: list[str], shards: int) -> list[object]:
    """Each shard's paths, and then the skipped files.

    A path always falls to the same shard, so a task that runs twice adds nothing twice.
    """
    paths, skipped = listed(share)
    hands: list[list[str]] = [[] for _ in range(shards)]
    for path in paths:
        hands[zlib.crc32(os.fsencode(path)) % shards].append(path)
    return [*hands, skipped]


@ray.remote
def _fill(shard: Path, method: Method, threads: int, *hands: list[str]) -> Record:
    """Bring a shard up to date, and add the paths that it lacks."""
    _native.set_threads(threads)
    with Index(shard) as index:
        known = index.update(method=method)
        fresh = index._update(None, None, listed=[path for hand in hands for path in hand])
    counts = {count: known[count] + fresh[count] for count in ("added", "changed", "removed")}
    return Record(fresh | counts)
