"""The papers' methods: their precision, and their speed beside libjpeg-turbo."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import harness
from harness import IMAGES, Table, files_in, indexing, lookalike, milliseconds, race, ratio

COREL = IMAGES / "corel1k"

# Each spec, with its paper's figures on Corel-1K and VisTex-864 where it has them.
METHODS = [
    ("edbtc1", "0.769", "0.881"),
    ("edbtc1:distance=chi2", "0.747", "0.878"),
    ("edbtc1:distance=l1", "0.729", "0.845"),
    ("edbtc1:distance=l2", "0.643", "0.761"),
    ("edbtc1:weights=1/1/3", "0.791", ""),
    ("edbtc1:space=ycbcr", "0.767", "0.882"),
    ("edbtc2", "0.767", ""),
    ("btc", "", ""),
    ("dbsbtc", "0.788", ""),
    ("dbsbtc:lcmf=diagram", "", ""),
    ("dbsbtc:lcmf=diagram,trainer=fscl", "", ""),
    ("dbsbtc:xor=true", "", ""),
    ("double-histogram", "", ""),
    ("dct", "", ""),
    ("dct:standardize=false", "", ""),
    ("odbtc", "0.779", ""),
    ("histogram", "", ""),
    ("stacked-histogram", "", ""),
    ("correlogram", "", ""),
    ("lbp", "", ""),
    ("ltp", "", ""),
]
WITH_MODEL = ["dct", "edbtc1", "edbtc2", "odbtc", "btc", "dbsbtc", "correlogram"]
WITHOUT_MODEL = ["double-histogram", "histogram", "stacked-histogram", "lbp", "ltp"]


def precision() -> Table:
    options = [word for spec, *_ in METHODS for word in ("--method", spec)]
    corel, vistex = (
        lookalike("evaluate", set_, *options) for set_ in (COREL, IMAGES / "vistex864")
    )
    rows = [
        [f"`{spec}`", f"{photos['precision']:.3f}", on_corel, f"{textures['arr']:.3f}", on_vistex]
        for (spec, on_corel, on_vistex), photos, textures in zip(
            METHODS, corel, vistex, strict=True
        )
    ]
    return Table(
        "Precision of the papers' methods",
        "`lookalike evaluate SET --method SPEC`: precision at 20 on `corel1k`, and at 16 (ARR) on "
        "`vistex864`. Every picture is a query and its own first hit, codebooks are fitted on the "
        "set without labels, and nothing is re-ranked. The papers' VisTex tiles may not be ours.",
        ["method", "`corel1k`", "paper", "`vistex864`", "paper"],
        rows,
    )


def coded() -> Path:
    """`corel1k` as EDBTC files."""

    def make(folder: Path) -> None:
        for number, path in enumerate(files_in(COREL)):
            lookalike("encode", path, "-o", folder / f"{number}.btc", "--codec", "edbtc")

    return harness.cached("corel1k-edbtc", make)


def speed() -> Table:
    with harness.scratch() as models:
        timers = {}
        for name in WITH_MODEL + WITHOUT_MODEL:
            options: list[harness.Argument] = ["--method", name]
            if name in WITH_MODEL:
                lookalike("train", COREL, *options, "-o", Path(models, name))
                options += ["--model", Path(models, name)]
            timers[f"`{name}`"] = partial(indexing, COREL, *options)
            if name == "edbtc1":
                timers[f"`{name}` from `.btc` files"] = partial(indexing, coded(), *options)
        turbo, *ours = race(partial(harness.turbo_decoding, COREL), *timers.values(), rounds=3)
    count = len(files_in(COREL))
    return Table(
        "Speed of the papers' methods",
        "Time a picture of `corel1k` on one thread, for the whole `index` process from an empty "
        "index with the model given. libjpeg-turbo (in OpenCV) takes "
        f"{milliseconds(turbo, count)} only to decode a file at full size, from memory.",
        ["method", "`index`", "as long as libjpeg-turbo"],
        [
            [name, milliseconds(seconds, count), ratio(seconds, turbo)]
            for name, seconds in zip(timers, ours, strict=True)
        ],
    )


def tables() -> Iterator[Table]:
    yield speed()
    yield precision()
