"""Paths, bytes, PIL images and arrays, in the forms that the native module takes."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import UsageError

if TYPE_CHECKING:
    import PIL.Image


class _PillowImage(Protocol):
    def getbands(self) -> tuple[str, ...]: ...


Pixels: TypeAlias = NDArray[np.uint8]
Name: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = Name | Iterable[Name]
Image: TypeAlias = Name | bytes | bytearray | memoryview | _PillowImage | NDArray[Any]
Images: TypeAlias = Image | Iterable[Image]
NativeImage: TypeAlias = str | bytes | Pixels
ValueRange: TypeAlias = tuple[float, float]
Progress: TypeAlias = Callable[[str, int, int | None], object]

MOST_CHANNELS = 4
# Made once, and with the slow abstract class last: these tests are on the path of every call.
NAMES = (str, os.PathLike)
CONTENTS = (bytes, bytearray, memoryview)
FILES = (str, *CONTENTS, os.PathLike)


def path_of(name: Name) -> str:
    """A name as text, with `~` expanded. Bytes that are not UTF-8 survive as surrogates."""
    path = os.fsdecode(name)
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
    return [native(image, value_range) for image in each_of(images)]


def native(image: Image, value_range: ValueRange | None = None) -> NativeImage:
    """One picture, for the native module."""
    if isinstance(image, NAMES):
        return path_of(image)
    if isinstance(image, CONTENTS):
        return bytes(image)
    if _is_pillow(image) or _is_numeric(image):
        return to_pixels(cast(ArrayLike, image), value_range)
    kind = type(image).__name__
    raise TypeError(f"a picture is a path, bytes, a PIL image or an array, not {kind}")


def to_pixels(image: ArrayLike | _PillowImage, value_range: ValueRange | None = None) -> Pixels:
    """An array or a PIL image as bytes of shape (height, width, channels).

    `value_range` gives the values of black and white. `uint8`, `uint16` and `bool` span their
    type without it; any other type needs it, and no range is guessed.
    """
    array = np.asarray(
        _as_displayed(cast("PIL.Image.Image", image)) if _is_pillow(image) else image
    )
    if array.ndim == 2:
        array = array[:, :, np.newaxis]
    if array.ndim != 3 or array.shape[2] > MOST_CHANNELS or not array.size:
        raise UsageError(
            f"an array of shape {np.shape(cast(ArrayLike, image))} is not a picture; give"
            " (height, width) or (height, width, channels) with 1 to 4 channels"
        )
    if array.shape[2] == 2:
        array = array[:, :, [0, 0, 0, 1]]
    if array.dtype != np.uint8 or value_range is not None:
        array = _scaled(array, value_range)
    return np.ascontiguousarray(array)


def _scaled(array: NDArray[Any], value_range: ValueRange | None) -> Pixels:
    low, high = array.min(), array.max()
    spans = {"bool": (0, 1), "uint16": (0, 65535)}
    black, white = value_range or spans.get(array.dtype.name) or (None, None)
    if black is None or white is None:
        raise UsageError(
            f"the range of a {array.dtype} array is not known (its values run from {low:g} to"
            f" {high:g}); give `uint8`, or name black and white, as in"
            " `lookalike.to_pixels(array, value_range=(0, 1))`"
        )
    # Resampling overshoots a little, and that is clipped. More than that is a wrong range.
    slack = (white - black) / 4
    if not (black < white and black - slack <= low and high <= white + slack):
        raise UsageError(f"values from {low:g} to {high:g} do not fit `value_range={value_range}`")
    scaled = (array.astype(np.float64) - black) * (255 / (white - black))
    return cast(Pixels, np.rint(scaled).clip(0, 255).astype(np.uint8))


def _as_displayed(image: PIL.Image.Image) -> PIL.Image.Image:
    """Upright and in sRGB, as the same file would be read."""
    from PIL import ImageCms, ImageOps

    if image.getexif():
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        return image
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if profile := image.info.get("icc_profile"):
        source = image if image.mode in ("L", "CMYK", mode) else image.convert(mode)
        try:
            srgb = ImageCms.createProfile("sRGB")
            return (
                ImageCms.profileToProfile(source, io.BytesIO(profile), srgb, outputMode=mode)
                or source
            )
        except ImageCms.PyCMSError:
            pass  # Viewers ignore a profile that is damaged or of another colour space.
    return image if image.mode == mode else image.convert(mode)


def _is_pillow(image: object) -> bool:
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(image, pillow.Image)


def _is_numeric(image: object) -> bool:
    return hasattr(image, "__array__") and np.asarray(image).dtype.kind in "buif"
