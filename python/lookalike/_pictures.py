"""Finding, reading and coding pictures."""

from typing import Literal, cast

import numpy as np

from . import _native
from ._errors import at_least, warn
from ._images import Image, Name, Progress, native, path_of
from ._pixels import Pixels
from ._records import Record, parse, warn_of

FULL_SIZE = 2**32 - 1


def pictures_in(folder: Name, *, progress: Progress | None = None) -> list[str]:
    """The sorted paths of the pictures below a folder that an index would take."""
    paths, skipped = _native.pictures_in(path_of(folder), progress)
    warn_of(parse(skipped))
    return paths


def read(image: Image, size: int = FULL_SIZE) -> Pixels:
    """A picture as the engine reads it: upright RGB over white, no side longer than `size`."""
    pixels, damage = _native.read(native(image), at_least(1, "size", size))
    _warn_if(damage)
    return array_of(*pixels)


def array_of(values: bytearray, height: int, width: int) -> Pixels:
    """The native module's pixels as an array."""
    return np.frombuffer(values, np.uint8).reshape(height, width, 3)


def encode(
    image: Image,
    file: Name,
    *,
    codec: Literal["btc", "edbtc", "odbtc", "dbsbtc"] = "edbtc",
    block: int = 4,
    space: str = "rgb",
) -> Record:
    """Compress a picture into a `.btc` file. Gives its `bytes`, `bits_per_pixel` and `psnr`."""
    encoded, damage = _native.encode(native(image), path_of(file), (codec, str(block), space))
    _warn_if(damage)
    return cast(Record, parse(encoded))


def decode(coded: Name | bytes, file: Name) -> None:
    """Write a `.btc` file's picture in the format that the extension of `file` stands for."""
    _native.decode(native(coded), path_of(file))


def _warn_if(damage: str | None) -> None:
    if damage:
        warn(f"the picture is damaged: {damage}")
