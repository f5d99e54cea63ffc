"""How well the default methods rank: beside other descriptors, with feedback, and after edits."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import network
import numpy as np
from harness import CACHE, IMAGES, Argument, Table, files_in, lookalike, scratch
from PIL import Image, ImageEnhance, ImageOps

SETS = ("corel1k", "vistex864", "corel5k")
OURS = ("look", "subject", "look+subject")
PAPERS = ("edbtc1", "edbtc2", "btc", "dbsbtc", "double-histogram", "dct")
MEASURES = ("precision", "nearest_neighbor")
MARKED, TOP = 10, 20

Scores = list[dict[str, Any]]


def evaluated(methods: tuple[str, ...]) -> list[Scores]:
    """Each method's scores on each set: plain, and then re-ranked where that applies."""
    specs = [word for method in methods for word in ("--method", method)]
    runs = [lookalike("evaluate", IMAGES / name, *specs) for name in SETS]
    return [list(scores) for scores in zip(*runs, strict=True)]


def dinov2(name: str) -> dict[str, Any] | None:
    """Its vectors take 170 ms a picture, so they are made apart: `python bench/network.py SET`."""
    if not (CACHE / f"dinov2-{name}").exists():
        return None
    vectors = f"DINOv2-small={network.dinov2(name)}"
    return lookalike("evaluate", IMAGES / name, "--vectors", vectors)[-1]


def row(scores: Scores) -> list[str]:
    name, reranked = f"`{scores[0]['method']}`", "yes" if scores[0]["reranked"] else "no"
    return [name, reranked, *(f"{score[key]:.3f}" for key in MEASURES for score in scores)]


def precision() -> Table:
    rows = list(map(row, evaluated(OURS + PAPERS)))
    theirs = list(map(dinov2, SETS))
    cells = [f"{score[key]:.3f}" if score else "not run" for key in MEASURES for score in theirs]
    rows.append(["DINOv2-small", "no", *cells])
    return Table(
        "Precision",
        "`lookalike evaluate SET`: precision at 20, and at 16 (ARR) on `vistex864`. Every picture "
        "is a query and its own first hit. The last three columns are `nearest_neighbor`: how "
        "often the best other picture is of the query's class.",
        ["method", "re-ranked", *(f"`{name}`" for name in SETS), *(f"NN `{n}`" for n in SETS)],
        rows,
    )


def feedback_round(query: Path, *options: Argument) -> tuple[float, float]:
    """The precision among unmarked pictures, before and after marking the first hits."""

    def search(*examples: Argument) -> list[Path]:
        hits = lookalike("search", *examples, "-k", MARKED + TOP, *options)
        return [Path(hit["path"]) for hit in hits]

    def fits(path: Path) -> bool:
        return path.parent.name == query.parent.name

    def among_unmarked(hits: list[Path]) -> float:
        return sum(map(fits, [hit for hit in hits if hit not in marked][:TOP])) / TOP

    first = search(query)
    marked = first[:MARKED]
    unlike: list[Argument] = [f"--unlike={path}" for path in marked if not fits(path)]
    return among_unmarked(first), among_unmarked(search(*filter(fits, marked), *unlike))


def feedback() -> Table:
    folder, rows = IMAGES / "corel5k", []
    queries = files_in(folder)[::5]
    for method in ("look", "look+subject"):
        with scratch() as index:
            options = ("--index", index, "--method", method)
            lookalike("index", folder, *options)
            before, after = np.mean([feedback_round(query, *options) for query in queries], axis=0)
        rows.append([f"`{method}`", f"{before:.3f}", f"{after:.3f}", f"{after - before:+.3f}"])
    return Table(
        "One round of feedback",
        f"For every fifth picture of `corel5k`, the first {MARKED} hits are marked by their class "
        "and given back to `search` as examples or `--unlike`. Precision at 20 counts only "
        "pictures that were not marked.",
        ["method", "before", "after", "gain"],
        rows,
    )


def as_jpeg(picture: Image.Image, quality: int) -> Image.Image:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return Image.open(file)


EDITS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "saved as PNG": lambda picture: picture,
    "mirrored": ImageOps.mirror,
    "JPEG of quality 30": lambda picture: as_jpeg(picture, 30),
    "half the size, as JPEG": lambda picture: as_jpeg(picture.reduce(2), 80),
    "20% darker": lambda picture: ImageEnhance.Brightness(picture).enhance(0.8),
    "cropped to two thirds": lambda p: p.crop((p.width // 5, p.height // 5, p.width, p.height)),
}


def vectors(paths: list[Path], method: str) -> Any:
    lines = lookalike("describe", *paths, "--method", method)
    rows = np.array([line["vector"] for line in lines], np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def similarity() -> Table:
    paths = files_in(IMAGES / "corel1k")[::5]
    classes = np.array([path.parent.name for path in paths])
    originals = {method: vectors(paths, method) for method in OURS[:2]}

    def spread(values: Any) -> str:
        return "{1:.2f} ({0:.2f} to {2:.2f})".format(
            *np.quantile(values.clip(0), [0.05, 0.5, 0.95])
        )

    rows = []
    with scratch() as folder:
        edited = [Path(folder, f"{number}.png") for number in range(len(paths))]
        for name, edit in EDITS.items():
            for path, copy in zip(paths, edited, strict=True):
                edit(Image.open(path).convert("RGB")).save(copy, compress_level=1)
            cosines = ((vectors(edited, m) * ours).sum(1) for m, ours in originals.items())
            rows.append([name, *map(spread, cosines)])
    same = classes[:, None] == classes
    pairs = {"another of its class": np.triu(same, 1), "one of another class": ~same}
    for name, chosen in pairs.items():
        rows.append([name, *(spread((ours @ ours.T)[chosen]) for ours in originals.values())])
    return Table(
        "What a similarity means",
        f"The similarity of {len(paths)} photos of `corel1k` to their edits and to each other: "
        "the median, and the range that holds nine in ten.",
        ["the other picture", *(f"`{method}`" for method in originals)],
        rows,
    )


def tables() -> Iterator[Table]:
    yield precision()
    yield feedback()
    yield similarity()
