"""Duplicate finders, each as a function from a folder to groups of paths, on one thread."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import imagehash
import numpy as np
import pdqhash
from harness import cached, files_in, lookalike, scratch
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy.sparse.csgraph import connected_components

Groups = list[list[str]]
Finder = Callable[[Path], Groups]

CZKAWKA = "12.0.2"
CZKAWKA_BEST = "-s 5 -c 8 -z Lanczos3 --geometric-invariance mirror-flip-rotate90"
PHASH_BITS, PDQ_BITS = 10, 31


def paths_of(lines: Iterable[dict[str, Any]]) -> Groups:
    return [[file["path"] for file in line["files"]] for line in lines]


def ours(folder: Path) -> Groups:
    with scratch() as index:
        return paths_of(lookalike("duplicates", folder, "--index", index, "--threads", 1))


def czkawka_program() -> Path:
    """Built the first time, which takes long."""
    install = ["cargo", "install", "czkawka_cli", "--locked", "--version", CZKAWKA, "--root"]
    root = cached(f"czkawka-{CZKAWKA}", lambda to: subprocess.run([*install, str(to)], check=True))
    return root / "bin" / "czkawka_cli"


def czkawka(folder: Path, settings: str = CZKAWKA_BEST) -> Groups:
    with scratch() as home:
        results = Path(home, "groups.json")
        # One thread, no cache, files of any size, and status 0 when it finds some.
        command = [czkawka_program(), "image", "-d", folder, "-C", results, "-T", 1, "-H", "-m", 1]
        environment = os.environ | {"CZKAWKA_CONFIG_PATH": home, "CZKAWKA_CACHE_PATH": home}
        arguments = [*map(str, command), "-W", *settings.split()]
        subprocess.run(arguments, env=environment, capture_output=True, check=True)
        return [[file["path"] for file in group] for group in json.loads(results.read_text())]


def by_hash(folder: Path, hashes: Callable[[Image.Image], NDArray[np.bool_]], bits: int) -> Groups:
    """Joins pictures of which any hash is within so many bits of the other's first."""
    files = files_in(folder)
    images = (ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in files)
    signs = np.stack([hashes(image) for image in images]).astype(np.float32) * 2 - 1
    agreement = (signs @ signs[:, 0].T).max(axis=1)
    count, labels = connected_components(agreement >= signs.shape[2] - 2 * bits, directed=False)
    groups = [[str(files[at]) for at in np.flatnonzero(labels == label)] for label in range(count)]
    return [group for group in groups if len(group) > 1]


def phash(folder: Path) -> Groups:
    return by_hash(folder, lambda image: imagehash.phash(image).hash.reshape(1, -1), PHASH_BITS)


def pdq(folder: Path) -> Groups:
    def turns(image: Image.Image) -> NDArray[np.bool_]:
        # A photo's size would slow PDQ down, and add nothing to its 64x64 samples.
        image.thumbnail((512, 512))
        return np.array(pdqhash.compute_dihedral(np.asarray(image))[0], dtype=bool)

    return by_hash(folder, turns, PDQ_BITS)


FINDERS: dict[str, Finder] = {"lookalike": ours, "Czkawka": czkawka, "PDQ": pdq, "pHash": phash}
