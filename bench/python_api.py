"""Python beside Rust on the same calls, and the rates on Ray."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness import PROGRAM, ROOT, Table, collection, lookalike, milliseconds, ratio, scratch

DRIVER = PROGRAM.parent / "examples" / "api_speed"
PICTURES = 100_000
# As in the driver.
BATCH, PASSES = 100, 5
JOBS = (
    f"`describe`, {BATCH} files a call",
    "`describe`, one file a call",
    "`search`, 20 re-ranked hits",
    f"`search_vectors`, {BATCH} a call",
    "`search_vectors`, one a call",
)


def best(calls: Sequence[Any], job: Callable[[Any], object]) -> float:
    """The seconds for all the calls, each counted at its best of several."""
    seconds = [float("inf")] * len(calls)
    for _ in range(PASSES):
        for at, call in enumerate(calls):
            started = time.perf_counter()
            job(call)
            seconds[at] = min(seconds[at], time.perf_counter() - started)
    return sum(seconds)


def batches(items: Any) -> list[Any]:
    return [items[start : start + BATCH] for start in range(0, len(items), BATCH)]


def python_seconds(folder: str, queries: str) -> list[float]:
    """What the driver does, through the package."""
    from lookalike import Index, describe, pictures_in

    index, paths = Index(folder), pictures_in(queries)
    vectors = describe(paths)
    return [
        best(batches(paths), describe),
        best(paths, describe),
        best(paths, index.search),
        best(batches(vectors), index.search_vectors),
        best(list(vectors), index.search_vectors),
    ]


def beside_rust(index: Path, queries: Path, count: int) -> Table:
    environment = os.environ | {"RAYON_NUM_THREADS": "1"}

    def seconds(*program: str | Path) -> list[float]:
        output = subprocess.check_output([*program, index, queries], env=environment)
        return list(json.loads(output))

    rounds = [(seconds(DRIVER), seconds(sys.executable, __file__)) for _ in range(3)]
    rust, python = (map(min, *side) for side in zip(*rounds, strict=True))
    return Table(
        "Python beside Rust",
        f"`look` on one thread: {count:,} small JPEGs, and an index of {PICTURES:,} others."
        " Each call counts at its best of 15.",
        ["call", "Rust, a picture", "Python, a picture", "Python over Rust"],
        [
            [job, milliseconds(theirs, count), milliseconds(ours, count), ratio(ours, theirs)]
            for job, theirs, ours in zip(JOBS, rust, python, strict=True)
        ],
    )


def on_ray(pictures: Path, queries: Path, folder: Path) -> Table:
    import ray

    from lookalike import pictures_in
    from lookalike.ray import ShardedIndex, build_index, describe, start

    cores, paths, shards = os.cpu_count() or 1, pictures_in(queries)[:BATCH], 4
    start("local")

    def rate(job: Callable[[], object]) -> str:
        started = time.perf_counter()
        job()
        return f"{PICTURES / cores / (time.perf_counter() - started):,.0f} pictures a second a core"

    build = partial(build_index, pictures, folder / "shards", shards=shards)
    parquet = str(folder / "vectors")
    rows = [
        [
            "list, describe and write Parquet",
            rate(lambda: describe(pictures).write_parquet(parquet)),
        ],
        [f"build {shards} shards", rate(build)],
        ["build again, with nothing changed", rate(build)],
    ]
    for name in ("shards", "vectors"):
        size = sum(file.stat().st_size for file in (folder / name).rglob("*") if file.is_file())
        rows.append([f"{name} on disk", f"{size / PICTURES:,.0f} bytes a picture"])
    for actors in (1, shards):
        with ShardedIndex(folder / "shards", actors=actors) as index:
            search = milliseconds(best(paths, index.search), len(paths))
        rows.append([f"a re-ranked search, with the shards on {actors} of {shards} actors", search])
    ray.shutdown()
    method = f"`look` on {PICTURES:,} small JPEGs, on one node of {cores} cores, by the clock."
    return Table("Ray", method, ["job", "measured"], rows)


def tables() -> Iterator[Table]:
    build = ["cargo", "build", "--release", "--quiet", "--example", DRIVER.name]
    subprocess.run(build, cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", f"{ROOT}[ray]"], check=True)
    pictures, queries = collection(PICTURES), collection(500, seed=3)
    with scratch() as folder:
        lookalike("index", pictures, "--index", index := Path(folder, "index"))
        yield beside_rust(index, queries, 500)
        yield on_ray(pictures, queries, Path(folder))


if __name__ == "__main__":
    print(python_seconds(*sys.argv[1:]))
