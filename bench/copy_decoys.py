"""Pictures that look alike and are not copies. None has metadata to tell it by."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np
from copy_edits import screenshot, words, write
from PIL import ImageDraw, ImageFilter
from PIL.Image import Image, fromarray, new

Decoys = Callable[[Sequence[Image], Random], Iterator[Image]]


def pages(_: Sequence[Image], rng: Random) -> Iterator[Image]:
    for size in [11, 16, 24] * 20:
        page = new("RGB", (850, 1100), "white")
        for top in range(80, 1020, size * 3 // 2):
            write(page, (70, top), words(rng, 40), "black", size)
        page.paste("white", (780, 0, 850, 1100))
        yield page


def slides(photos: Sequence[Image], rng: Random) -> Iterator[Image]:
    for _ in range(30):
        slide = new("RGB", (1280, 720), "white")
        slide.paste("navy", (0, 0, 1280, 110))
        slide.paste(photos[0].resize((200, 130)), (1050, 560))
        write(slide, (40, 25), words(rng, 3), "white", 50)
        for line in range(rng.randint(1, 5)):
            write(slide, (80, 170 + 70 * line), words(rng, rng.randint(3, 8)), "black", 34)
        yield slide


def screenshots(photos: Sequence[Image], _: Random) -> Iterator[Image]:
    for number in range(20):
        screen = screenshot(photos[number // 4], Random(number // 4))
        write(screen, (420, 20), f"12:0{number % 4}", "white", 18)
        yield screen


def flat(_: Sequence[Image], rng: Random) -> Iterator[Image]:
    down, across = np.mgrid[-150:150, -200:200]
    for number in range(60):
        ramp = across / rng.choice([-1, 1]) / rng.uniform(4, 80)
        shade = [0 * across, ramp, -(across**2 + down**2) / rng.randint(900, 4000)][number % 3]
        noise = np.random.default_rng(number).normal(0, rng.choice([0.6, 2, 5]), across.shape)
        level = rng.choice([0, 128, 255, rng.randint(0, 255)])
        yield fromarray((level + shade + noise).clip(0, 255).astype(np.uint8))


def with_object(backdrop: Image, photo: Image, box: tuple[int, int, int, int]) -> Image:
    size = (box[2] - box[0], box[3] - box[1])
    result, mask = backdrop.copy(), new("L", size)
    ImageDraw.Draw(mask).ellipse((0, 0, *size), 255)
    result.paste(photo.resize(size), box, mask)
    return result


def objects(photos: Sequence[Image], rng: Random) -> Iterator[Image]:
    for number, blur in enumerate([0, 0, 0, 4, 25, 200]):
        backdrop = photos[number].resize((480, 360)).filter(ImageFilter.GaussianBlur(blur))
        for photo in rng.sample(photos[6:], 10):
            half = rng.randint(55, 110)
            yield with_object(backdrop, photo, (240 - half, 180 - half, 240 + half, 180 + half))


def tripod(photos: Sequence[Image], _: Random) -> Iterator[Image]:
    for scene, subject in zip(photos[:20], photos[20:], strict=False):
        for left in (60, 105, 150):
            yield with_object(scene, subject, (left, 120, left + 40, 190))


def handheld(photos: Sequence[Image], _: Random) -> Iterator[Image]:
    for scene in photos[:20]:
        for left, top in ((0, 0), (8, 5), (16, 10)):
            yield scene.crop((left, top, scene.width - 20 + left, scene.height - 14 + top))


DECOYS: dict[str, Decoys] = {
    "pages of text": pages,
    "slides of one template": slides,
    "screenshots that differ by a digit": screenshots,
    "flat and nearly flat": flat,
    "objects on one backdrop": objects,
    "bursts from a tripod": tripod,
    "bursts by hand": handheld,
}
