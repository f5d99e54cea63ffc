"""Arrays and PIL images, as bytes."""

from __future__ import annotations

import io
import sys
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import UsageError

if TYPE_CHECKING:
    import PIL.Image


class PillowImage(Protocol):
    """A PIL image, for those who check types without Pillow."""

    def getbands(self) -> tuple[str, ...]: ...


Pixels: TypeAlias = NDArray[np.uint8]
ValueRange: TypeAlias = tuple[float, float]

MOST_CHANNELS = 4
# The values that are scaled at a time, so that they stay in the cache.
BAND = 1 << 16
ORIENTATION = 0x0112


def to_pixels(image: ArrayLike | PillowImage, value_range: ValueRange | None = None) -> Pixels:
    """An array or a PIL image as bytes of shape (height, width, channels).

    `value_range` gives the values of black and white. `uint8`, `uint16` and `bool` span their
    type without it; any other type needs it, and no range is guessed.
    """
    array = np.asarray(_as_displayed(cast("PIL.Image.Image", image)) if is_pillow(image) else image)
    if array.ndim == 2:
        array = array[:, :, np.newaxis]
    if array.ndim != 3 or array.shape[2] > MOST_CHANNELS or not array.size:
        raise UsageError(
            f"an array of shape {np.shape(cast(ArrayLike, image))} is not a picture; give"
            " (height, width) or (height, width, channels) with 1 to 4 channels"
        )
    if array.dtype != np.uint8 or value_range is not None:
        array = _scaled(array, *_checked(array, value_range))
    return np.ascontiguousarray(array[:, :, [0, 0, 0, 1]] if array.shape[2] == 2 else array)


def is_pillow(image: object) -> bool:
    """Whether it is a PIL image. Pillow is not imported for this."""
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(image, pillow.Image)


def _checked(array: NDArray[Any], value_range: ValueRange | None) -> ValueRange:
    """The values of black and white."""
    if value_range is None and array.dtype.name in ("bool", "uint16"):
        return 0, 1 if array.dtype == bool else 65535
    low, high = float(array.min()), float(array.max())
    if value_range is None:
        raise UsageError(
            f"the range of a {array.dtype} array is not known (its values run from {low:g} to"
            f" {high:g}); give `uint8`, or name black and white, as in"
            " `lookalike.to_pixels(array, value_range=(0, 1))`"
        )
    black, white = map(float, value_range)
    # Resampling overshoots a little, and that is clipped. More than that is a wrong range.
    slack = (white - black) / 4
    if not (black < white and black - slack <= low and high <= white + slack):
        raise UsageError(f"values from {low:g} to {high:g} do not fit `value_range={value_range}`")
    return black, white


def _scaled(array: NDArray[Any], black: float, white: float) -> Pixels:
    pixels, rows = np.empty(array.shape, np.uint8), 1 + BAND // array[0].size
    for top in range(0, len(array), rows):
        band = array[top : top + rows].astype(np.result_type(array.dtype, np.float32))
        band -= black
        band *= 255 / (white - black)
        pixels[top : top + rows] = np.rint(band, out=band).clip(0, 255, out=band)
    return pixels


def _as_displayed(image: PIL.Image.Image) -> PIL.Image.Image:
    """Upright and in sRGB, as the same file would be read."""
    from PIL import ImageCms, ImageOps

    if image.getexif().get(ORIENTATION, 1) != 1:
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
