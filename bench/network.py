"""The network of `subject`, beside PyTorch. As a script, it makes what PyTorch is needed for."""

from __future__ import annotations

import argparse
import csv
import json
import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
from harness import CACHE, IMAGES, Table, files_in, indexing, milliseconds, race, ratio
from PIL import Image


def pytorch(job: str, stdin: bytes = b"") -> Any:
    """Run a job of network_peer.py. conda-forge's PyTorch comes without gigabytes of CUDA."""
    python = Path(os.environ.get("LOOKALIKE_BENCH_PYTORCH", CACHE / "pytorch" / "bin" / "python"))
    if "LOOKALIKE_BENCH_PYTORCH" not in os.environ and not python.exists():
        create = [
            "micromamba",
            "create",
            "-y",
            "-q",
            "-c",
            "conda-forge",
            "-p",
            str(python.parents[1]),
        ]
        subprocess.run([*create, "python=3.12", "pytorch-cpu", "timm", "transformers"], check=True)
    peer = Path(__file__).with_name("network_peer.py")
    return json.loads(subprocess.check_output([python, "-W", "ignore", peer, job], input=stdin))


def dinov2_of(paths: list[Path]) -> Any:
    return pytorch("dinov2", json.dumps(list(map(str, paths))).encode())


def dinov2(name: str) -> Path:
    """DINOv2-small's vectors of an image set, for `evaluate --vectors`."""

    def make(folder: Path) -> None:
        paths = files_in(IMAGES / name)
        np.save(folder / "vectors.npy", np.array(dinov2_of(paths)["vectors"], np.float32))
        with (folder / "vectors.csv").open("w", newline="") as table:
            csv.writer(table).writerows([["path"], *([path] for path in paths)])

    return harness.cached(f"dinov2-{name}", make) / "vectors.npy"


def against_pytorch() -> Table:
    paths = files_in(IMAGES / "corel1k")[::5]
    pixels = b"".join(
        Image.open(path).convert("RGB").resize((160, 160)).tobytes() for path in paths
    )
    example = harness.EXAMPLES / "forward"
    runs = [json.loads(subprocess.check_output(example, input=pixels)) for _ in range(3)]
    theirs = pytorch("forward", pixels)
    ours = min(float(np.median(run["seconds"])) for run in runs)
    a, b = np.array(runs[0]["pooled"]), np.array(theirs["pooled"])
    cosine = min((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1))
    times = {
        "lookalike": ours,
        **{f"PyTorch, {way}": seconds for way, seconds in theirs["seconds"].items()},
        "DINOv2-small at 224x224, in PyTorch": dinov2_of(paths[::10])["seconds"],
    }
    return Table(
        "The network",
        "MobileNetV3-small at 160x160, up to its pooling, on one thread: our median picture, and "
        f"the best pass of PyTorch {theirs['version']} with channels last. Frozen is traced, with "
        f"batch norm folded. Over {len(paths)} pictures the lowest cosine with timm's output is "
        f"{cosine:.5f}. Our weights load in {milliseconds(min(run['load'] for run in runs))}.",
        ["network", "a picture", "as long"],
        [[name, milliseconds(seconds), ratio(seconds, ours)] for name, seconds in times.items()],
    )


def against_turbo() -> Table:
    folder, methods = harness.camera(), ("look", "subject", "look+subject")
    turbo, *ours = race(
        partial(harness.turbo_decoding, folder, eighth=True),
        *(partial(indexing, folder, "--method", method) for method in methods),
    )
    count = len(files_in(folder))
    return Table(
        "Indexing with `subject`",
        "Camera JPEGs on one thread: the whole `index` process, beside libjpeg-turbo only decoding "
        f"them at 1/8 scale, which takes {milliseconds(turbo, count)} a picture.",
        ["method", "a picture", "as fast"],
        [
            [f"`{method}`", milliseconds(seconds, count), ratio(turbo, seconds)]
            for method, seconds in zip(methods, ours, strict=True)
        ],
    )


def tables() -> Iterator[Table]:
    yield against_pytorch()
    yield against_turbo()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help="image sets to describe with DINOv2-small")
    parser.add_argument("--reference", action="store_true", help="print the tests' timm.txt")
    arguments = parser.parse_args()
    for name in arguments.sets:
        print(dinov2(name))
    for layer in pytorch("reference") if arguments.reference else []:
        print(*(f"{value:.4g}" for value in layer))


if __name__ == "__main__":
    main()
