"""Edits beyond those of make_copies.py: mixtures, screenshots and overlays of other kinds."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from PIL import ImageDraw, ImageEnhance, ImageFont, ImageOps
from PIL.Image import Image, Resampling, alpha_composite, new

Edit = Callable[[Image, Random], Image]

WORDS = (
    "the of and to in is that for it as was with be by on not this are or from at which but have "
    "they you were their one all we can has there been if more when will would who so no picture "
    "search engine folder quickly between government important development"
)


def words(rng: Random, count: int) -> str:
    return " ".join(rng.choices(WORDS.split(), k=count))


def write(image: Image, place: tuple[float, float], text: str, colour: str, size: float) -> None:
    ImageDraw.Draw(image).text(place, text, colour, ImageFont.load_default(size))


def crop(image: Image, rng: Random, least: float = 0.5) -> Image:
    """Any shape and place, down to `least` of the area."""
    area = rng.uniform(least, 0.95)
    share = rng.uniform(area, 1)
    width, height = int(share * image.width), int(area / share * image.height)
    left, top = rng.randint(0, image.width - width), rng.randint(0, image.height - height)
    return image.crop((left, top, left + width, top + height))


def gamma(image: Image, rng: Random) -> Image:
    power = rng.choice([0.55, 0.7, 1.5, 1.9])
    return image.point(lambda level: 255 * (level / 255) ** power)


def screenshot(image: Image, rng: Random) -> Image:
    """In a phone's feed or a desktop window, light or dark."""
    ground, ink, panel = rng.choice([("#141418", "#eee", "#333"), ("#fafafa", "#111", "#e4e4e8")])
    phone = rng.random() < 0.5
    screen = new("RGB", (540, 1170) if phone else (1280, 800), ground)
    screen.paste("#3c5aa0", (0, 0, screen.width, 60))
    write(screen, (20, 20), words(rng, 5), "white", 18)
    room = (540, 700) if phone else (rng.randint(600, 850), rng.randint(450, 600))
    photo = ImageOps.contain(image, room)
    left = (screen.width - photo.width) // 2 + (0 if phone else 90)
    top = rng.randint(120, screen.height - photo.height - 70)
    screen.paste(photo, (left, top))
    for offset in (-34, *range(photo.height + 16, photo.height + 120, 26)):
        write(screen, (left + 10, top + offset), words(rng, 8), ink, 18)
    if not phone:
        screen.paste(panel, (0, 60, 200, 800))
        for line in range(12):
            write(screen, (16, 90 + 40 * line), words(rng, 2), ink, 18)
    return screen


def watermark(image: Image, rng: Random) -> Image:
    layer = new("RGBA", image.size)
    place = (rng.randint(0, image.width // 3), rng.randint(0, image.height * 3 // 4))
    write(layer, place, "(c) " + words(rng, 2), "#ffffff82", image.height / 7)
    return alpha_composite(image.convert("RGBA"), layer).convert("RGB")


def caption_bar(image: Image, rng: Random) -> Image:
    result, height = image.copy(), image.height // rng.randint(6, 9)
    top = rng.choice([0, image.height - height, image.height * 2 // 3])
    result.paste(rng.choice(["black", "white", "navy"]), (0, top, image.width, top + height))
    write(result, (10, top + height / 6), words(rng, 5), "orange", height * 0.6)
    return result


def logo(image: Image, rng: Random) -> Image:
    result, side = image.copy(), min(image.size) // 4
    left, top = rng.randint(0, image.width - side), rng.randint(0, image.height - side)
    colour = rng.choice(["yellow", "red", "white"])
    ImageDraw.Draw(result).ellipse((left, top, left + side, top + side), colour, "black", 2)
    return result


def instant_print(image: Image, rng: Random) -> Image:
    rim = image.width // rng.randint(8, 25)
    colour = rng.choice(["white", "ivory", "gray", "darkred"])
    result = ImageOps.expand(image, (rim, rim, rim, 4 * rim), colour)
    write(result, (rim, image.height + 2 * rim), words(rng, 3), "black", rim * 1.2)
    return result


def tilt(image: Image, rng: Random, *, expand: bool) -> Image:
    angle = rng.choice([-1, 1]) * rng.uniform(1, 7)
    return image.rotate(angle, Resampling.BICUBIC, expand, fillcolor=rng.choice(["white", "black"]))


EDITS: dict[str, Edit] = {
    "any crop": crop,
    "crop, grey, mirror": lambda im, rng: ImageOps.mirror(crop(im, rng)).convert("L"),
    "crop, turn": lambda im, rng: crop(im, rng).rotate(rng.choice([90, 180, 270]), expand=True),
    "crop, watermark": lambda im, rng: watermark(crop(im, rng, 0.6), rng),
    "straighten": lambda im, rng: ImageOps.crop(tilt(im, rng, expand=False), min(im.size) // 9),
    "tilt, expand": lambda im, rng: tilt(im, rng, expand=True),
    "screenshot": screenshot,
    "screenshot of a crop": lambda im, rng: screenshot(crop(im, rng, 0.7), rng),
    "instant print": instant_print,
    "letterbox": lambda im, rng: ImageOps.pad(im, rng.choice([(500, 500), (640, 360), (360, 640)])),
    "watermark": watermark,
    "caption bar": caption_bar,
    "logo": logo,
    "gamma": gamma,
    "sepia": lambda im, rng: ImageOps.colorize(im.convert("L"), "#301800", "#fff0d0"),
    "hard contrast": lambda im, rng: ImageEnhance.Contrast(im).enhance(1.7),
    "enlarge": lambda im, rng: ImageOps.scale(im, 2, Resampling.LANCZOS),
    "80 pixels": lambda im, rng: ImageOps.contain(im, (80, 80)),
}
