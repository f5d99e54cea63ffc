"""Every method and command on inputs that nothing was tuned to, each beside a reference."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import harness
import odd_inputs as odd
from harness import (
    COMPARED,
    IMAGES,
    Argument,
    Table,
    Timer,
    compared,
    files_in,
    indexing,
    job,
    lookalike,
    milliseconds,
    race,
    ratio,
    run,
)
from papers import WITH_MODEL, WITHOUT_MODEL
from sweep_commands import commands


def decode_files(files: list[Path], flags: int = cv2.IMREAD_COLOR) -> None:
    for path in files:
        cv2.imread(str(path), flags | cv2.IMREAD_IGNORE_ORIENTATION)


def pictures() -> Table:
    rows = []
    for kind in odd.KINDS:
        folder = kind.folder()
        ours, theirs = partial(indexing, folder), partial(kind.decoding, folder)
        rows.append([kind.name, *compared(ours, kind.peer, theirs, len(files_in(folder)))])
    method = "Time a picture for the whole `index` process. The reference only decodes."
    return Table("Other pictures", method, ["pictures", *COMPARED], rows)


def cold(folder: Path, timer: Timer) -> float:
    """The time once the files have left the page cache."""
    harness.evict(folder)
    return timer()


def folders() -> Table:
    rows = []
    for name, folder in (("10,000 in one folder", odd.flat()), ("10,000, 40 deep", odd.deep())):
        ours, turbo = partial(indexing, folder), partial(harness.turbo_decoding, folder)
        rows.append([name, *compared(ours, "libjpeg-turbo", turbo)])
        with harness.scratch() as index:
            lookalike("index", folder, "--index", index)
            again = job(lookalike, "index", "--index", index, "--threads", 1)
            find = job(run, "find", f"{folder}/", "-printf", r"%s %T@\n")
            rows.append(["the same, unchanged", *compared(again, "`find`", find)])
    for name, folder, peer, flags in (
        ("110 camera", harness.camera(), "libjpeg-turbo at 1/8", cv2.IMREAD_REDUCED_COLOR_8),
        ("1,000 small", IMAGES / "corel1k", "libjpeg-turbo", cv2.IMREAD_COLOR),
    ):
        ours = partial(cold, folder, partial(indexing, folder))
        theirs = partial(cold, folder, job(decode_files, files_in(folder), flags))
        rows.append([f"{name} JPEGs, not in the page cache", *compared(ours, peer, theirs)])
        disk = partial(cold, folder, job(run, "sha1sum", *files_in(folder)))
        rows.append(["the same", *compared(ours, "`sha1sum`", disk)])
    return Table("Other folders", "The whole `index` process.", ["files", *COMPARED], rows)


def methods() -> Table:
    counts = {odd.TINY: 1000, odd.PROGRESSIVE: 5, odd.CAMERA: 3, odd.HUGE: 1, odd.SCREENSHOT: 2}
    samples = [files_in(kind.folder())[:count] for kind, count in counts.items()]
    sizes = list(map(len, samples))
    full, eighth = (
        race(*(job(decode_files, some, flags) for some in samples), rounds=3)
        for flags in (cv2.IMREAD_COLOR, cv2.IMREAD_REDUCED_COLOR_8)
    )
    rows = [
        ["decoding in full", *map(milliseconds, full, sizes)],
        ["decoding at 1/8", *map(milliseconds, eighth, sizes)],
    ]
    with harness.scratch() as folder:
        for method in ["look", "subject", *WITH_MODEL, *WITHOUT_MODEL]:
            options: list[Argument] = ["--method", method, "--threads", 1]
            if method in WITH_MODEL:
                lookalike("train", IMAGES / "kodak", *options, "-o", model := Path(folder, method))
                options += ["--model", model]
            describe = partial(job, run, harness.PROGRAM, "describe", *options)
            ours = race(*(describe(*some) for some in samples), rounds=2)
            theirs = map(min, full, eighth) if method in ("look", "subject", "dct") else full
            rows.append([f"`{method}`", *map(ratio, ours, theirs)])
    method = (
        "The whole `describe` process, as many times as long as OpenCV takes only to decode: in "
        "the faster way for `look`, `subject` and `dct`, and in full for the methods that need "
        "every pixel."
    )
    return Table("Every method", method, ["method", *(kind.name for kind in counts)], rows)


def tables() -> Iterator[Table]:
    cv2.setNumThreads(1)
    yield pictures()
    yield folders()
    yield methods()
    yield commands()
