"""The commands that no other topic times, each beside a peer or a limit."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import harness
import odd_inputs as odd
from harness import COMPARED, IMAGES, Argument, Table, Timer, compared, files_in, job, run
from PIL import Image
from server import Client, serving

COREL = IMAGES / "corel1k"
Row = list[str]


def command(index: Path, *arguments: Argument) -> Timer:
    return job(run, harness.PROGRAM, *arguments, "--index", index, "--threads", 1)


def pillow_thumbnail(photo: Path, output: Path) -> None:
    with Image.open(photo) as image:
        image.draft("RGB", (256, 256))
        image.thumbnail((256, 256), Image.Resampling.BOX, None)
        image.save(output)


def on_pictures(folder: Path) -> Iterator[Row]:
    photo, ours = files_in(odd.CAMERA.folder())[0], partial(command, folder / "unused")
    btc, jpeg, png = (folder / f"out.{extension}" for extension in ("btc", "jpg", "png"))
    pillow = "Pillow, in draft mode", job(pillow_thumbnail, photo, jpeg)
    pixels, quality = cv2.imread(str(photo)), (cv2.IMWRITE_JPEG_QUALITY, 90)
    decoding = "libjpeg-turbo, decoding", job(cv2.imread, str(photo))
    to_jpeg = "libjpeg-turbo, encoding", job(cv2.imwrite, str(jpeg), pixels, quality)
    to_png = "OpenCV, encoding", job(cv2.imwrite, str(png), pixels)
    yield ["`thumbnail`", *compared(ours("thumbnail", photo, "-o", jpeg), *pillow)]
    yield ["`encode`", *compared(ours("encode", photo, "-o", btc), *decoding)]
    yield ["`decode` to JPEG", *compared(ours("decode", btc, "-o", jpeg), *to_jpeg)]
    yield ["`decode` to PNG", *compared(ours("decode", btc, "-o", png), *to_png)]
    train = ours("train", COREL, "--method", "edbtc1", "-o", folder / "model")
    turbo = partial(harness.turbo_decoding, COREL)
    yield ["`train` on `corel1k`", *compared(train, "libjpeg-turbo", turbo)]


def on_an_index(folder: Path) -> Iterator[Row]:
    index, other = folder / "index", folder / "other"
    large, small = harness.collection(100_000), files_in(COREL)[0]
    harness.lookalike("index", large, "--index", index)
    ours = partial(command, index)

    def anew(timer: Timer, *, copied: bool = False) -> float:
        shutil.rmtree(other, ignore_errors=True)
        if copied:
            copy()
        return timer()

    def copy() -> None:
        shutil.copytree(index, other)
        run("sync", *files_in(other))

    def count_files() -> None:
        with closing(sqlite3.connect(index / "lookalike.sqlite")) as catalogue:
            catalogue.execute("SELECT count(DISTINCT content), sum(size) FROM file").fetchall()

    def serve() -> None:
        with serving(str(index), "--threads", "1") as ready:
            assert Client(ready).send("search?like=1")[0] == 200

    start = "`lookalike --version`", job(run, harness.PROGRAM, "--version")
    reading = "`sha1sum` of the index", job(run, "sha1sum", *files_in(index))
    rescanning = "`index`, which it also runs", ours("index")
    counting = "SQLite, counting the files", job(count_files)
    copying = "copying the index", partial(anew, job(copy))
    describing = "`describe` of the same", ours("describe", COREL)
    for name, timer, (reference, theirs) in (
        ("`describe` one", ours("describe", small), start),
        ("`index` one, from nothing", partial(anew, command(other, "index", small)), start),
        ("`search` by one", ours("search", small), start),
        ("`search --each` of `corel1k`", ours("search", COREL, "--each"), describing),
        ("`duplicates --of` one", ours("duplicates", "--of", small), reading),
        ("`serve`: start, search, stop", job(serve), rescanning),
        ("`status`", ours("status"), counting),
        ("`check`", ours("check"), reading),
        ("`export`", ours("export", "-o", folder / "all.npy"), reading),
        ("`merge`", partial(anew, command(other, "merge", index)), copying),
        ("`forget`", partial(anew, command(other, "forget", large), copied=True), copying),
    ):
        yield [name, *compared(timer, reference, theirs)]


def on_files(folder: Path) -> Iterator[Row]:
    """These change their inputs, so each is undone before it is timed again."""
    here, there, held = (folder / name for name in ("here", "there", "held"))
    for twin in "ab":
        shutil.copytree(COREL, here / twin)
    ours = partial(command, folder / "twins")
    ours("index", here)()

    def relocate() -> float:
        here.rename(there)
        ours("relocate", here, there)()
        there.rename(here)
        return ours("relocate", there, here)()

    find = job(run, "find", here, "-printf", r"%s %T@\n")
    yield ["`relocate` 2,000", *compared(relocate, "`find`", find)]
    move, undo = ours("duplicates", here, "--move-to", held), ours("undo", held)

    def move_with_mv() -> float:
        there.mkdir()
        files = files_in(here / "b")
        seconds = job(run, "mv", *files, there)()
        for file in files:
            (there / file.name).rename(file)
        there.rmdir()
        return seconds

    reading = "`sha1sum` of all", job(run, "sha1sum", *files_in(here))
    yield ["`duplicates --move-to`, 1,000", *compared(lambda: (move(), undo())[0], *reading)]
    yield ["`undo`, 1,000", *compared(lambda: (move(), undo())[1], "`mv`", move_with_mv)]


def commands() -> Table:
    with harness.scratch() as folder:
        rows = [row for part in (on_pictures, on_an_index, on_files) for row in part(Path(folder))]
    method = (
        "Ours is the whole process, while Pillow, OpenCV and SQLite are only called. The first "
        "four take one camera photo. From `describe` to `forget`, the index holds 100,000 "
        "pictures, and the one picture is a small JPEG."
    )
    return Table("Every command", method, ["command", *COMPARED], rows)
