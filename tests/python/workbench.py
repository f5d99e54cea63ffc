"""What the tests of `evaluate` and `classify` share: the real program, and sets to run it on."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("LOOKALIKE_PROGRAM", ROOT / "target/release/lookalike")


def run(*arguments):
    done = subprocess.run([PROGRAM, *map(str, arguments), "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def shared(name):
    folder = Path(os.environ.get("LOOKALIKE_SHARED", ROOT.parent / "shared")) / name
    if not folder.exists():
        assert os.environ.get("CI") != "true", f"{folder} is missing"
        pytest.skip(f"{folder} is missing")
    return folder.resolve()


def labelled(folder, sizes, seed=0):
    """Draws noisy pictures whose classes overlap. Gives their paths and their labels."""
    random = np.random.default_rng(seed)
    paths = []
    for label, size in enumerate(sizes):
        (folder / f"class{label}").mkdir(parents=True)
        for at in range(size):
            colour = np.roll([150, 120, 100], label) + random.normal(0, 18, 3)
            pixels = colour + random.normal(0, random.uniform(5, 40), (24, 24, 3))
            paths.append((folder / f"class{label}" / f"{at:03}.png").resolve())
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(paths[-1])
    return paths, np.array([path.parent.name for path in paths])


def save_vectors(file, paths, vectors):
    """Writes vectors as `export` does. Gives the argument of `--vectors`."""
    np.save(file, vectors)
    file.with_suffix(".csv").write_text("".join(f"{line}\n" for line in ["path", *paths]))
    return f"{file.stem}={file}"


def read_csv(file):
    with file.open(newline="", encoding="utf-8") as lines:
        return list(csv.DictReader(lines))
