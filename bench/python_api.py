"""Python beside Rust on the same calls, and the rates on Ray."""

from __future__ import annotations

import importlib.util
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import EXAMPLES, ROOT, Table, collection, files_in, milliseconds, ratio, scratch

PICTURES = 100_000
PASSES = 10
SHARDS = 4
# As in the driver: the size of a batch, and the number of the job that searches by a file.
BATCH, SEARCH = 100, 2


def each_timed(calls: Iterable[Any], job: Callable[[Any], object]) -> list[float]:
    """The seconds of each call."""
    seconds = []
    for call in calls:
        started = time.perf_counter()
        job(call)
        seconds.append(time.perf_counter() - started)
    return seconds


def batches(items: Any) -> list[Any]:
    return [items[start : start + BATCH] for start in range(0, len(items), BATCH)]


def beside_rust(pictures: Path, queries: Path, folder: Path) -> Table:
    from lookalike import Index, describe, pictures_in, set_threads

    index = Index(folder / "index")
    count, paths = index.add(pictures).images, pictures_in(queries)
    set_threads(1)
    vectors = describe(paths)
    # In the driver's order.
    jobs: list[tuple[str, list[Any], Callable[[Any], object]]] = [
        (f"`describe`, {BATCH} files a call", batches(paths), describe),
        ("`describe`, one file a call", paths, describe),
        ("`search`, 20 re-ranked hits", paths, index.search),
        (f"`search_vectors`, {BATCH} a call", batches(vectors), index.search_vectors),
        ("`search_vectors`, one a call", list(vectors), index.search_vectors),
    ]
    command, pipe = [EXAMPLES / "api_speed", index.folder, queries], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as driver:

        def in_rust(job: int) -> list[float]:
            assert driver.stdout
            print(job, file=driver.stdin, flush=True)
            return list(json.loads(driver.stdout.readline()))

        rows = []
        for number, (name, calls, job) in enumerate(jobs):
            passes = [(in_rust(number), each_timed(calls, job)) for _ in range(PASSES)]
            rust, python = np.min(passes, axis=0).sum(axis=1) / len(paths)
            rows.append([name, milliseconds(rust), milliseconds(python), ratio(python, rust)])
    return Table(
        "Python beside Rust",
        f"`look` on one thread: {len(paths):,} small JPEGs, and an index of {count:,} others. The "
        f"two take turns, and each call counts at its best of {PASSES}.",
        ["call", "Rust, a picture", "Python, a picture", "times as long"],
        rows,
    )


def on_ray(pictures: Path, queries: Path, folder: Path) -> Iterator[Table]:
    import ray

    from lookalike.ray import start

    start("local")
    try:
        yield building_on_ray(pictures, queries, folder)
        yield searching_on_ray(folder / "shards", files_in(queries)[:BATCH])
    finally:
        ray.shutdown()


def building_on_ray(pictures: Path, few: Path, folder: Path) -> Table:
    from lookalike import pictures_in
    from lookalike.ray import build_index, describe

    cores, count = os.cpu_count() or 1, len(pictures_in(pictures))

    def row(name: str, job: Callable[[Path], object], output: str) -> list[str]:
        (seconds,) = each_timed([folder / output], job)
        size = sum(file.stat().st_size for file in files_in(folder / output))
        return [name, f"{count / cores / seconds:,.0f}", f"{size / count:,.0f} bytes"]

    # This starts the workers.
    describe(few).write_parquet(str(folder / "few"))
    build = partial(build_index, pictures, shards=SHARDS)
    return Table(
        "Building on Ray",
        f"`look` on {count:,} small JPEGs, on one node of {cores} cores whose workers have "
        "started. Listing the files is included.",
        ["job", "pictures a second a core", "on disk, a picture"],
        [
            row("describe to Parquet", lambda to: describe(pictures).write_parquet(str(to)), "out"),
            row(f"build {SHARDS} shards", build, "shards"),
            row("build again, with nothing changed", build, "shards"),
        ],
    )


def searching_on_ray(shards: Path, queries: list[Path]) -> Table:
    from lookalike.ray import ShardedIndex

    rows = []
    for actors in (1, SHARDS):
        with ShardedIndex(shards, actors=actors) as index:
            started = time.process_time()
            passes = [each_timed(queries, index.search) for _ in range(PASSES)]
            caller = milliseconds(time.process_time() - started, PASSES * len(queries))
        rows.append([actors, milliseconds(np.min(passes, axis=0).mean()), caller])
    return Table(
        "Searching on Ray",
        f"20 re-ranked hits from those {SHARDS} shards, by a file. The caller describes it, asks "
        "every actor twice, and ranks their candidates.",
        ["actors", "a search", "the caller's processor time"],
        rows,
    )


def install() -> None:
    """Install this checkout's package, unless a program was named that comes with its own."""
    present = all(map(importlib.util.find_spec, ["lookalike", "ray"]))
    if not (present and "LOOKALIKE_PROGRAM" in os.environ):
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, f"{ROOT}[ray]"], check=True)
        importlib.invalidate_caches()


def tables() -> Iterator[Table]:
    install()
    pictures, queries = collection(PICTURES), collection(1000, seed=3)
    with scratch() as folder:
        yield beside_rust(pictures, queries, Path(folder))
        yield from on_ray(pictures, queries, Path(folder))
