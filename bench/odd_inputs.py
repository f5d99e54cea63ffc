"""Kinds of pictures and folders that nothing was tuned to."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import harness
import pillow_heif
from formats import pillow_decoding
from harness import IMAGES, cached, files_in
from PIL import Image, ImageDraw, ImageFont, ImageOps

pillow_heif.register_heif_opener(decode_threads=1)
Image.MAX_IMAGE_PIXELS = None

Files = Iterator[tuple[str, bytes]]


@dataclass(frozen=True)
class Kind:
    """Some pictures, and the fastest way that a peer has of decoding them."""

    name: str
    files: Callable[[], Files]
    times: int
    peer: str
    decoding: Callable[[Path], float]

    def folder(self) -> Path:
        fill = partial(harness.repeat, self.files(), self.times)
        return cached(f"odd-{self.files.__name__}", fill)


def saved(name: str, image: Image.Image, **options: Any) -> tuple[str, bytes]:
    buffer = io.BytesIO()
    image.save(buffer, Image.registered_extensions()[Path(name).suffix], **options)
    return name, buffer.getvalue()


def photos(folder: str) -> Iterator[Image.Image]:
    return (Image.open(path).convert("RGB") for path in files_in(IMAGES / folder))


def tiny() -> Files:
    for number, photo in enumerate(photos("corel1k")):
        yield saved(f"{number}.jpg", ImageOps.fit(photo, (32, 32)), quality=90)


def shared_online() -> Files:
    for number, photo in enumerate(photos("camera")):
        yield saved(f"{number}.jpg", ImageOps.contain(photo, (1080, 1080)), quality=80)


def progressive_online() -> Files:
    for number, photo in enumerate(photos("camera")):
        small = ImageOps.contain(photo, (1600, 1600))
        yield saved(f"{number}.jpg", small, quality=80, progressive=True)


def camera() -> Files:
    for number, photo in enumerate(photos("camera")):
        yield saved(f"{number}.jpg", ImageOps.mirror(photo), quality=95, optimize=True)


def huge() -> Files:
    mosaic = Image.new("RGB", (12_000, 8_400))
    for at, photo in zip(range(9), photos("camera"), strict=False):
        mosaic.paste(ImageOps.fit(photo, (4000, 2800)), (at % 3 * 4000, at // 3 * 2800))
    yield saved("mosaic.jpg", mosaic, quality=92)


def screenshots() -> Files:
    rng, font = Random(1), ImageFont.load_default(22)
    words = Path(__file__).read_text().split()
    for number, photo in enumerate(photos("kodak")):
        screen = Image.new("RGBA", (2560, 1440), "white")
        draw = ImageDraw.Draw(screen)
        draw.rectangle((0, 0, 400, 1440), "#223")
        for top in range(40, 1400, 34):
            draw.text((440, top), " ".join(rng.choices(words, k=12)), "black", font)
        screen.paste(photo, (1760, 80))
        yield saved(f"{number}.png", screen)


def heic() -> Files:
    photo = ImageOps.fit(next(photos("camera")), (4032, 3024))
    pillow_heif.options.GRID_TILE_SIZE = 512
    yield saved("phone.heic", photo, quality=40, enc_params={"preset": "veryfast"})
    pillow_heif.options.GRID_TILE_SIZE = 0


EIGHTH = "libjpeg-turbo at 1/8", partial(harness.turbo_decoding, eighth=True)
TINY = Kind("JPEG of 32x32", tiny, 2, "libjpeg-turbo", harness.turbo_decoding)
CAMERA = Kind("camera JPEG, optimized tables", camera, 2, *EIGHTH)
HUGE = Kind("JPEG of 100 megapixels", huge, 2, *EIGHTH)
PROGRESSIVE = Kind("progressive JPEG of 1600 pixels", progressive_online, 10, *EIGHTH)
SCREENSHOT = Kind("PNG screenshot of 2560x1440", screenshots, 4, "Pillow", pillow_decoding)
KINDS = [
    TINY,
    Kind("JPEG of 1080 pixels", shared_online, 20, *EIGHTH),
    PROGRESSIVE,
    CAMERA,
    HUGE,
    SCREENSHOT,
    Kind("HEIC of 12 megapixels, tiled", heic, 1, "libheif", pillow_decoding),
]


def laid_out(name: str, place: Callable[[int], Path]) -> Path:
    """10,000 distinct photos of `corel1k`'s kind, each in the folder that `place` names."""

    def fill(top: Path) -> None:
        for number, path in enumerate(files_in(IMAGES / "corel1k") * 10):
            (folder := top / place(number)).mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.jpg").write_bytes(path.read_bytes() + number.to_bytes(4, "big"))

    return cached(f"odd-{name}", fill)


def flat() -> Path:
    return laid_out("flat", lambda _: Path())


def deep() -> Path:
    """One picture a folder, in 250 chains of 40 folders."""
    return laid_out("deep", lambda at: Path(str(at // 40), *["below"] * (at % 40)))
