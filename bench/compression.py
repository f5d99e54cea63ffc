"""The size and quality of the four block codecs."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import cv2
import harness
import numpy as np
from harness import IMAGES, Table, files_in, lookalike
from numpy.typing import NDArray
from PIL import Image


def pixels(path: Path) -> NDArray[np.float64]:
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB"), np.float64)


def measure(photo: Path, codec: str) -> list[float]:
    """Bits a pixel, PSNR and eye-filtered PSNR, from the files that the program writes."""
    with harness.scratch() as folder:
        coded, decoded = Path(folder, "coded.btc"), Path(folder, "decoded.png")
        lookalike("encode", photo, "-o", coded, "--codec", codec, "--block", 4)
        lookalike("decode", coded, "-o", decoded)
        error = pixels(decoded) - pixels(photo)
        bits = 8 * coded.stat().st_size / error[..., 0].size
    seen = cv2.GaussianBlur(error, (7, 7), 0.7)
    return [bits, *(10 * np.log10(255**2 / np.square(part).mean()) for part in (error, seen))]


def tables() -> Iterator[Table]:
    photos, rows = files_in(IMAGES / "kodak"), []
    for codec in ("btc", "edbtc", "odbtc", "dbsbtc"):
        bits, psnr, seen = np.mean([measure(photo, codec) for photo in photos], axis=0)
        rows.append([f"`{codec}`", f"{bits:.3f}", f"{psnr:.2f} dB", f"{seen:.2f} dB"])
    yield Table(
        "The block codecs",
        f"Means over the {len(photos)} photos of `kodak`, at block 4 in RGB, counting the whole "
        "file. The eye filter is a 7x7 Gaussian of sigma 0.7 on each channel's error.",
        ["codec", "bits a pixel", "PSNR", "eye-filtered PSNR"],
        rows,
    )
