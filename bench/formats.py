"""Indexing each format other than JPEG, beside Pillow merely decoding it."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import harness
import pillow_heif
from harness import IMAGES, Table, files_in, indexing, milliseconds, race, ratio, timed
from PIL import AvifImagePlugin, Image
from pillow_jxl import JpegXLImagePlugin

# Each row's name, extension, pixel mode and options for saving.
FORMATS: list[tuple[str, str, str, dict[str, Any]]] = [
    ("PNG", "png", "RGB", {}),
    ("PNG with alpha", "png", "RGBA", {}),
    ("PNG, palette", "png", "P", {}),
    ("WebP, lossy", "webp", "RGB", {"quality": 80}),
    ("WebP, lossless", "webp", "RGB", {"lossless": True, "method": 2}),
    ("GIF", "gif", "P", {}),
    ("TIFF, LZW", "tif", "RGB", {"compression": "tiff_lzw"}),
    ("TIFF, Deflate", "tif", "RGB", {"compression": "tiff_adobe_deflate"}),
    ("JPEG XL", "jxl", "RGB", {"quality": 90, "effort": 5}),
    ("AVIF", "avif", "RGB", {"quality": 75, "speed": 9}),
    ("HEIC", "heic", "RGB", {"quality": 50, "enc_params": {"preset": "veryfast"}}),
    ("TIFF, uncompressed", "tif", "RGB", {}),
    ("BMP", "bmp", "RGB", {}),
    ("PPM", "ppm", "RGB", {}),
]


def saved(
    photos: list[Path], times: int, extension: str, mode: str, options: dict[str, Any], folder: Path
) -> None:
    """Fill a folder with the photos in one format."""
    for path in photos:
        with Image.open(path) as photo:
            pixels = photo.quantize() if mode == "P" else photo.convert(mode)
        pixels.info.clear()
        file = folder / f"{path.stem}.{extension}"
        pixels.save(file, **options)
        data = file.read_bytes()
        file.unlink()
        for copy in range(times):
            # An empty `free` box, which readers of box formats accept and the others ignore.
            tail = b"\0\0\0\x0cfree" + copy.to_bytes(4, "big")
            (folder / f"{copy:03}-{file.name}").write_bytes(data + tail)


def pillow_decoding(folder: Path) -> float:
    """The seconds that Pillow takes to decode a folder from memory."""
    files = [path.read_bytes() for path in files_in(folder)]

    def decode() -> None:
        for file in files:
            Image.open(io.BytesIO(file)).load()

    return timed(decode)


def tables() -> Iterator[Table]:
    pillow_heif.register_heif_opener(decode_threads=1)
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    JpegXLImagePlugin.DECODE_THREADS = 0
    sets = {
        "kodak": (files_in(IMAGES / "kodak"), 10),
        "camera": (files_in(IMAGES / "camera")[:1], 4),
    }
    rows = []
    for number, (name, extension, mode, options) in enumerate(FORMATS):
        row = [name]
        for source, (photos, times) in sets.items():
            folder = harness.cached(
                f"format-{number}-{source}", partial(saved, photos, times, extension, mode, options)
            )
            count = len(photos) * times
            with harness.scratch() as index:
                assert harness.lookalike("index", folder, "--index", index)[0]["images"] == count
            pillow, ours = race(
                partial(pillow_decoding, folder), partial(indexing, folder), rounds=3
            )
            row += [milliseconds(pillow, count), milliseconds(ours, count), ratio(ours, pillow)]
        rows.append(row)
    yield Table(
        "Other formats",
        "Time a picture, on one thread. Ours is the whole `index` process: read, hash, decode, "
        "describe, store. Pillow only decodes, from memory. The small pictures are the six Kodak "
        "photos of 768x512, ten times each; the large one is a camera photo of 8 megapixels, four "
        "times.",
        ["format", "small: Pillow", "`index`", "as long", "large: Pillow", "`index`", "as long"],
        rows,
    )
