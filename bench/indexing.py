"""Indexing JPEGs, beside libjpeg-turbo merely decoding them."""

from __future__ import annotations

import io
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import harness
from harness import IMAGES, Table, files_in, indexing, milliseconds, race, ratio, timed
from PIL import Image


def progressive() -> Path:
    """The camera JPEGs saved again as progressive, with their own tables and sampling."""

    def saved(path: Path) -> tuple[str, bytes]:
        buffer = io.BytesIO()
        with Image.open(path) as photo:
            photo.format = "JPEG"
            photo.save(buffer, "JPEG", quality="keep", subsampling="keep", progressive=True)
        return path.name, buffer.getvalue()

    files = map(saved, files_in(IMAGES / "camera"))
    return harness.cached("progressive", lambda folder: harness.repeat(files, 10, folder))


def against_turbo() -> Table:
    rows = []
    for name, folder, eighth, rounds in (
        ("camera JPEGs", harness.camera(), True, 5),
        ("progressive camera JPEGs", progressive(), True, 2),
        ("`corel1k`", IMAGES / "corel1k", False, 15),
    ):
        turbo, ours, older = race(
            partial(harness.turbo_decoding, folder, eighth=eighth),
            partial(indexing, folder),
            partial(indexing, folder, LOOKALIKE_SIMD="sse4.2"),
            rounds=rounds,
        )
        count, scale = len(files_in(folder)), "1/8" if eighth else "full"
        times = [f"{milliseconds(turbo, count)} ({scale})", milliseconds(ours, count)]
        rows.append([name, count, *times, ratio(turbo, ours), ratio(turbo, older)])
    return Table(
        "Indexing against decoding",
        "Time a picture, on one thread, with the files in the page cache. Ours is the whole "
        "`index` process from an empty index: read, hash, describe, store. libjpeg-turbo (in "
        "OpenCV) only decodes, from memory, at the scale given. The camera files are 11 photos of "
        "8 to 16 megapixels, each repeated with distinct trailing bytes.",
        ["pictures", "files", "libjpeg-turbo", "`index`", "as fast", "with SSE4.2 only"],
        rows,
    )


def threads_and_memory() -> Table:
    rows = []
    for name, folder in (("camera JPEGs", harness.camera()), ("`corel5k`", IMAGES / "corel5k")):
        one, two = race(partial(indexing, folder), partial(indexing, folder, threads=2), rounds=7)
        with harness.scratch() as index:
            peak = harness.peak_megabytes("index", folder, "--index", index, "--threads", 2)
        rows.append([name, ratio(one, two), f"{peak:.0f} MB"])
    columns = ["pictures", "two threads against one", "peak memory on two"]
    return Table("Threads and memory", "The same whole process.", columns, rows)


def rescan() -> Table:
    folder = harness.collection(100_000)
    find = ["find", f"{folder}/", "-printf", r"%s %T@\n"]
    with harness.scratch() as index:
        harness.lookalike("index", folder, "--index", index)
        update = partial(harness.lookalike, "index", "--index", index, "--threads")
        theirs, *ours = race(
            lambda: timed(lambda: subprocess.run(find, stdout=subprocess.DEVNULL, check=True)),
            lambda: timed(lambda: update(1)),
            lambda: timed(lambda: update(2)),
        )
    return Table(
        "Rescanning",
        "100,000 unchanged files in 100 folders, beside `find -printf '%s %T@\\n'`.",
        ["threads", "`find`", "`index`", "as long"],
        [
            [threads, milliseconds(theirs), milliseconds(seconds), ratio(seconds, theirs)]
            for threads, seconds in enumerate(ours, 1)
        ],
    )


def tables() -> Iterator[Table]:
    yield against_turbo()
    yield threads_and_memory()
    yield rescan()
