"""Paths, bytes, PIL images and arrays, in the forms that the native module takes."""

import io
import os
from collections.abc import Callable, Iterable
from typing import IO, Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import UsageError
from ._pixels import MOST_CHANNELS, PillowImage, Pixels, ValueRange, is_pillow, to_pixels

Name: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = Name | Iterable[Name]
Image: TypeAlias = Name | bytes | bytearray | memoryview | IO[bytes] | PillowImage | NDArray[Any]
Images: TypeAlias = Image | Iterable[Image]
NativeImage: TypeAlias = str | bytes | Pixels
Progress: TypeAlias = Callable[[str, int, int | None], object]

# Made once, and with the slow abstract class last: these tests are on the path of every call.
NAMES = (str, os.PathLike)
CONTENTS = (bytes, bytearray, memoryview)
FILES = (str, *CONTENTS, os.PathLike, io.IOBase)


def path_of(name: Name) -> str:
    """A name as text, with `~` expanded. Bytes that are not UTF-8 survive as surrogates."""
    path = name if type(name) is str else os.fsdecode(name)
    return os.path.expanduser(path) if path[:1] == "~" else path  # noqa: PTH111 - it never raises


def optional_path(name: Name | None) -> str | None:
    """As `path_of`, for an argument that may be left out."""
    return None if name is None else path_of(name)


def paths_of(names: Names) -> list[str]:
    """One name or several, as a list."""
    if isinstance(names, str | bytes | os.PathLike):
        return [path_of(names)]
    return [path_of(name) for name in names]


def is_single(images: Images) -> bool:
    """Whether it is one picture. An array of three axes is one if the last could be channels."""
    if isinstance(images, FILES):
        return True
    if _is_numeric(images):
        shape = np.shape(cast(ArrayLike, images))
        return len(shape) < 3 or (len(shape) == 3 and shape[2] <= MOST_CHANNELS)
    return not isinstance(images, Iterable)


def each_of(images: Images) -> Iterable[Image]:
    """One picture or several, one at a time. A table of one column stands for that column."""
    if is_single(images):
        return [cast("Image", images)]
    if len(getattr(images, "shape", ())) == 2:
        table = np.asarray(images)
        if table.shape[1] != 1:
            raise UsageError(f"the table has {table.shape[1]} columns; give that of the pictures")
        return cast(Iterable[Image], table[:, 0])
    return cast(Iterable[Image], images)


def natives(images: Images, value_range: ValueRange | None = None) -> list[NativeImage]:
    """One picture or several, for the native module."""
    if isinstance(images, NAMES):
        return [path_of(images)]
    return [native(image, value_range) for image in each_of(images)]


def native(image: Image, value_range: ValueRange | None = None) -> NativeImage:
    """One picture, for the native module."""
    if isinstance(image, NAMES):
        return path_of(image)
    if isinstance(image, CONTENTS):
        return bytes(image)
    if isinstance(image, io.RawIOBase | io.BufferedIOBase):
        return image.read()
    if is_pillow(image) or _is_numeric(image):
        return to_pixels(cast(ArrayLike, image), value_range)
    kind = type(image).__name__
    raise TypeError(
        f"a picture is a path, bytes, a binary file, a PIL image or an array, not {kind}"
    )


def _is_numeric(image: object) -> bool:
    return hasattr(image, "__array__") and np.asarray(image).dtype.kind in "buif"
