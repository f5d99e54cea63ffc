"""Methods, and describing pictures with them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sized
from functools import lru_cache
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import UsageError, at_least, pass_over, warn
from ._images import (
    Image,
    Images,
    Name,
    NativeImage,
    Progress,
    each_of,
    is_single,
    native,
    natives,
    path_of,
)
from ._pixels import ValueRange

# A picture's width and height, what was wrong with it, and the exception if it was not read.
Outcome: TypeAlias = tuple[int, int, str | None, Exception | None]

# A batch ends at either bound, so that a generator of any length can be described.
BATCH_PICTURES = 4096
BATCH_BYTES = 128 << 20


class Method:
    """A way to describe and compare pictures, such as `look` or `edbtc1:colors=128`.

    `model` is a file that `save` or `lookalike train` wrote, or its bytes; with it, `spec` may be
    left out. A method never changes, and pickles with its model.
    """

    def __init__(self, spec: str | None = None, model: Name | bytes | None = None) -> None:
        if model is None or isinstance(model, bytes):
            self._inner = _native.Method(spec, model)
        else:
            self._inner = _native.Method.read(spec, path_of(model))

    @classmethod
    def _around(cls, inner: _native.Method) -> Method:
        method = cls.__new__(cls)
        method._inner = inner
        return method

    @property
    def spec(self) -> str:
        """The text that names it."""
        return self._inner.spec()

    @property
    def dimensions(self) -> int:
        """The values in a vector."""
        return self._inner.dimensions()

    @property
    def needs_model(self) -> bool:
        """Whether it must be fitted before it can describe."""
        return self._inner.needs_model()

    @property
    def model(self) -> bytes | None:
        """Its codebooks, as the bytes of a model file."""
        return self._inner.model()

    def fit(
        self,
        images: Images,
        *,
        value_range: ValueRange | None = None,
        progress: Progress | None = None,
    ) -> Method:
        """The same method with codebooks fitted on these pictures, if it has any."""
        if not self.needs_model and self.model is None:
            return self
        return self._around(self._inner.fit(natives(images, value_range), progress))

    def save(self, file: Name) -> None:
        """Write the model file."""
        self._inner.write(path_of(file))

    def __reduce__(self) -> tuple[type[Method], tuple[str, bytes | None]]:
        return Method, (self.spec, self.model)

    def __repr__(self) -> str:
        return f"Method({self.spec!r}{', model=...' if self.model else ''})"


_named = lru_cache(Method)


def method_of(method: str | Method, model: Name | None = None) -> Method:
    """The method that the arguments `method` and `model` stand for."""
    if model is not None:
        return Method(method.spec if isinstance(method, Method) else method, model)
    return method if isinstance(method, Method) else _named(method)


def fitted(method: Method) -> Method:
    """The method, if it can describe."""
    if method.needs_model:
        raise UsageError(
            f"`{method.spec}` has no fitted model; pass `Method({method.spec!r}).fit(images)` or"
            " an index's `method()` as the method, or a file as `model`"
        )
    return method


def describe(
    images: Images,
    method: str | Method = "look",
    *,
    model: Name | None = None,
    value_range: ValueRange | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> NDArray[np.float32]:
    """A row of `float32` for each picture, or for one picture its vector.

    A picture that cannot be read gets a row of NaN and a warning, or with `strict` an exception.
    """
    method, single = fitted(method_of(method, model)), is_single(images)
    if single and not progress:
        batch = [native(cast("Image", images), value_range)]
        rows, outcomes = method._inner.describe(batch, None)
        if outcomes[0][2]:
            pass_over(list(_troubles(batch, outcomes, 0)), 1, strict=True)
        return np.frombuffer(rows, np.float32)
    total = len(images) if isinstance(images, Sized) and not single else None
    values, count = bytearray(), 0
    errors: list[tuple[int, Exception]] = []

    def report(stage: str, done: int, steps: int | None) -> None:
        if progress:
            progress(stage, *((count + done, total) if stage == "describing" else (done, steps)))

    for batch in _batches(each_of(images), value_range):
        rows, outcomes = method._inner.describe(batch, progress and report)
        errors += _troubles(batch, outcomes, count)
        values += rows
        count += len(batch)
        if strict and errors:
            break
    pass_over(errors, total or count, strict=strict)
    vectors = np.frombuffer(values, np.float32)
    return vectors if single else vectors.reshape(count, method.dimensions)


def _batches(
    images: Iterable[Image], value_range: ValueRange | None
) -> Iterator[list[NativeImage]]:
    batch: list[NativeImage] = []
    size = 0
    for image in images:
        batch.append(one := native(image, value_range))
        size += one.nbytes if isinstance(one, np.ndarray) else len(one)
        if len(batch) == BATCH_PICTURES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _troubles(
    batch: list[NativeImage], outcomes: list[Outcome], first: int
) -> Iterator[tuple[int, Exception]]:
    """Warns of the damaged pictures, and gives the errors of the unreadable ones."""
    for place, (_, _, reason, error) in enumerate(outcomes):
        if error:
            yield first + place, error
        elif reason:
            name = batch[place] if isinstance(batch[place], str) else f"picture {first + place}"
            warn(f"damaged {name!s}: {reason}")


def methods() -> dict[str, str]:
    """The name of every method, with what it describes."""
    return dict(_native.methods())


def set_threads(most: int | None) -> None:
    """Let each call from now on use this many threads; with `None`, one for each core."""
    _native.set_threads(0 if most is None else at_least(1, "most", most))


def set_weights(folder: Name) -> None:
    """Name a folder that holds the weights of `subject`, in place of downloading them."""
    _native.set_weights(path_of(folder))
