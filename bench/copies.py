"""Finding copies: accuracy and speed beside Czkawka, PDQ and pHash, and large collections."""

from __future__ import annotations

import importlib
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean

import copy_finders as finders
from copy_decoys import DECOYS, Decoys
from copy_edits import EDITS, Edit
from copy_finders import FINDERS, Groups
from harness import (
    IMAGES,
    PROGRAM,
    SHARED,
    Table,
    cached,
    collection,
    files_in,
    lookalike,
    milliseconds,
    now,
    race,
    ratio,
    scratch,
    timed,
)
from PIL import Image, ImageChops, ImageOps

sys.path.append(str(SHARED / "tools"))
make_copies = importlib.import_module("make_copies")
score: Callable[[Path, Groups], dict[str, float]] = importlib.import_module("score_copies").score

PEERS = (
    f"Czkawka {finders.CZKAWKA} runs with `{finders.CZKAWKA_BEST}`. PDQ (`pdqhash`, eight turns) "
    f"joins pictures within {finders.PDQ_BITS} bits, and pHash (`ImageHash`) within "
    f"{finders.PHASH_BITS}."
)


def timed_groups(find: Callable[[], Groups]) -> tuple[Groups, float]:
    start = now()
    return find(), now() - start


def edited(photos: str, seed: int, edits: dict[str, Edit] | None = None) -> Path:
    """A set of photos, of which 100 have one copy for each edit."""
    name = f"copies-{photos}-{seed}{'-mixed' if edits else ''}"
    chosen = edits or make_copies.EDITS
    return cached(name, lambda out: make_copies.build(IMAGES / photos, out, 100, seed, chosen))


def accuracy(title: str, method: str, sets: Sequence[Path]) -> Table:
    columns = []
    for find in FINDERS.values():
        runs = {root: timed_groups(partial(find, root / "images")) for root in sets}
        scores = [score(root / "truth.tsv", groups) for root, (groups, _) in runs.items()]
        seconds = sum(seconds for _, seconds in runs.values())
        column = {label: f"{mean(each[label] for each in scores):.3f}" for label in scores[0]}
        files = sum(len(files_in(root / "images")) for root in sets)
        columns.append(column | {"time a file": milliseconds(seconds, files)})
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    return Table(title, method, ["", *FINDERS], rows)


def decoys() -> Table:
    def make(draw: Decoys, folder: Path) -> None:
        rng = Random(1)
        photos = [Image.open(path) for path in rng.sample(files_in(IMAGES / "corel1k"), 100)]
        for number, image in enumerate(draw(photos, rng)):
            image.save(folder / f"{number:03}.{'png' if number % 2 else 'jpg'}", quality=88)

    def strangers(group: list[str]) -> int:
        return len({Path(path).read_bytes() for path in group}) - 1

    rows = []
    for kind, draw in DECOYS.items():
        folder = cached(f"decoys-{draw.__name__}", partial(make, draw))
        wrong = [sum(map(strangers, find(folder))) for find in FINDERS.values()]
        rows.append([kind, len(files_in(folder)), *wrong])
    method = "Files wrongly called a copy, among drawn pictures that only look alike."
    return Table("Pictures that are not copies", method, ["", "files", *FINDERS], rows)


def camera_roll(folder: Path) -> None:
    """Each camera photo, a smaller copy, and eight other pictures made by shifting it around."""
    for path in files_in(IMAGES / "camera"):
        shutil.copy(path, folder)
        photo = Image.open(path)
        small = ImageOps.contain(ImageOps.exif_transpose(photo), (1600, 1600))
        small.save(folder / f"small-{path.name}", quality=80)
        for step in range(1, 9):
            shift = (photo.width * (step % 3) // 3, photo.height * (step // 3) // 3)
            ImageChops.offset(photo, *shift).save(folder / f"{step}-{path.name}", quality=92)


def speed() -> Table:
    folder = cached("camera-roll", camera_roll)
    entries = FINDERS | {"Czkawka, default settings": partial(finders.czkawka, settings="")}
    timers = {name: partial(timed, partial(find, folder)) for name, find in entries.items()}
    # Only our runs are short enough for noise to matter. They also bring the files into memory.
    [ours] = race(timers.pop("lookalike"))
    times = {"lookalike": ours} | {name: timer() for name, timer in timers.items()}
    files = len(files_in(folder))
    rows = [[name, milliseconds(time, files), ratio(time, ours)] for name, time in times.items()]
    method = (
        f"From nothing to groups on one thread: {files} JPEGs of 8 to 16 megapixels, but for one "
        "in ten that is a smaller copy. Ours is the best of five runs, and each other is one run."
    )
    return Table("Finding copies of camera photos", method, ["", "a file", "against ours"], rows)


def measured_groups(index: str) -> tuple[Groups, float, float]:
    """The groups in an index, with the seconds and the peak megabytes that finding them took."""
    command = ["time", "--format=%M", str(PROGRAM), "duplicates", "--json", "--index", index]
    start = now()
    done = subprocess.run(command, capture_output=True, check=True)
    seconds, megabytes = now() - start, int(done.stderr.split()[-1]) * 1024 / 1e6
    return finders.paths_of(map(json.loads, done.stdout.splitlines())), seconds, megabytes


def scale() -> Table:
    steps = (100_000, 900_000)
    hidden, indexing = edited("corel1k", 1), 0.0
    rows: list[list[object]] = []
    with scratch() as index:
        for seed, count in enumerate(steps, 1):
            added = [collection(count, seed), *([] if rows else [hidden / "images"])]
            indexing += timed(partial(lookalike, "index", *added, "--index", index))
            groups, grouping, memory = measured_groups(index)
            ours = [[path for path in group if hidden.name in path] for group in groups]
            others = sum(map(len, groups)) - sum(max(len(own), 1) for own in ours)
            recall = score(hidden / "truth.tsv", ours)["recall"]
            times = [f"{indexing:.1f} s", f"{grouping:.1f} s", ratio(grouping, indexing)]
            total = sum(steps[:seed])
            rows.append([f"{total:,}", *times, f"{memory:.0f} MB", f"{recall:.3f}", others])
    method = (
        "Collages from `make_collection.py`, with the edited Corel-1K set of seed 1 among them, on "
        "all cores. The collages are cut from those same photos, so a few are truly alike."
    )
    columns = ["collages", "index", "group", "ratio", "memory", "recall", "collages grouped"]
    return Table("Finding copies in large collections", method, columns, rows)


def crowds() -> Table:
    photo = Image.open(files_in(IMAGES / "corel1k")[0])

    def copies(count: int, folder: Path) -> None:
        for number in range(count):
            size = (photo.width - number // 20, photo.height - number // 30)
            photo.resize(size).save(folder / f"{number}.jpg", quality=70 + number % 20)

    def blanks(count: int, folder: Path) -> None:
        for number in range(count):
            size = (200 + number // 256, 150)
            Image.new("L", size, number % 256).save(folder / f"{number}.jpg")

    rows = []
    for make, count in ((copies, 1000), (copies, 2000), (blanks, 10_000), (blanks, 20_000)):
        folder = cached(f"crowd-{make.__name__}-{count}", partial(make, count))
        groups, seconds = timed_groups(partial(finders.ours, folder))
        rows.append([f"{count:,} {make.__name__}", milliseconds(seconds, count), len(groups)])
    method = "From nothing to groups on one thread. No two files have the same bytes."
    return Table("Crowds of one picture", method, ["", "a file", "groups"], rows)


def tables() -> Iterator[Table]:
    finders.czkawka_program()
    yield accuracy(
        "Finding edited copies",
        "`make_copies.py` on Corel-1K with seeds 1 to 3, scored by `score_copies.py`: the recall "
        f"for each edit, then over all. Times are from nothing to groups on one thread. {PEERS}",
        [edited("corel1k", seed) for seed in (1, 2, 3)],
    )
    yield accuracy(
        "Other photos and other edits",
        "The same on Caltech-101 pictures, with the edits of `bench/copy_edits.py`. The rules "
        "for overlays were chosen with these sets in view.",
        [edited("train", 1, EDITS)],
    )
    yield decoys()
    yield speed()
    yield scale()
    yield crowds()
