"""Stages for Ray Data."""

import os
from functools import partial
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import ray.data
from ray.data.block import BlockAccessor

from .. import _native
from .._errors import UsageError
from .._images import Name, Names, NativeImage, native
from .._method import Method, fitted, method_of
from ._listing import listed, shares_of
from ._start import start

BATCH = 1024


def pictures_in(sources: Names) -> ray.data.Dataset:
    """A row for each picture in these folders or files, and for each that had to be skipped.

    The columns are `path`, `path_bytes` (for a name that is not UTF-8, else null) and `error`.
    """
    shares = shares_of(sources)
    start()
    tasks = ray.data.range(len(shares), override_num_blocks=len(shares) or 1)
    stage = partial(_list, shares=shares)
    rows = tasks.map_batches(stage, batch_format="pyarrow", batch_size=None)
    # Otherwise Ray would fuse listing and describing, and one folder would get one core.
    return cast(ray.data.Dataset, rows.repartition(target_num_rows_per_block=BATCH).materialize())


def describe(
    pictures: ray.data.Dataset | Names,
    method: str | Method = "look",
    *,
    model: Name | None = None,
    column: str = "path",
    batch_size: int = BATCH,
    **options: Any,
) -> ray.data.Dataset:
    """Add the columns `vector`, `width`, `height`, `error` and `damage` to each row.

    `pictures` is folders, or a dataset whose `column` holds paths, files' bytes or arrays. A row
    whose picture cannot be read has an `error` and no vector. `options` go to `map_batches`.
    """
    stage = partial(_describe, method=fitted(method_of(method, model)), column=column)
    rows = pictures if isinstance(pictures, ray.data.Dataset) else pictures_in(pictures)
    return rows.map_batches(stage, batch_format="pyarrow", batch_size=batch_size, **options)


def _list(tasks: pa.Table, shares: list[list[str]]) -> pa.Table:
    paths, skipped = listed([source for task in tasks["id"].to_pylist() for source in shares[task]])
    names = [os.fsencode(path) for path in paths + [file.path for file in skipped]]
    texts = [name.decode(errors="replace") for name in names]
    odd = [None if text.encode() == name else name for name, text in zip(names, texts, strict=True)]
    errors = [None] * len(paths) + [file.reason for file in skipped]
    return pa.table(
        {
            "path": pa.array(texts, pa.string()),
            "path_bytes": pa.array(odd, pa.binary()),
            "error": pa.array(errors, pa.string()),
        }
    )


def _describe(batch: pa.Table, method: Method, column: str) -> pa.Table:
    if column not in batch.column_names:
        raise UsageError(f"there is no column `{column}`; name one of {batch.column_names}")
    # Ray counts each task as one core.
    _native.set_threads(1)
    images, refusals = _images(batch, column)
    values, outcomes = method._inner.describe(images, None)
    failed = np.array([error is not None for *_, error in outcomes], bool)
    reasons = pa.array([refusals.get(at, one[2]) for at, one in enumerate(outcomes)], pa.string())
    rows = np.frombuffer(values, np.float32).reshape(-1, method.dimensions)[~failed]
    ends = np.cumsum([0, *~failed], dtype=np.int32) * np.int32(method.dimensions)
    added = {
        "vector": pa.ListArray.from_arrays(ends, rows.ravel(), mask=pa.array(failed)),
        "width": pa.array([one[0] for one in outcomes], pa.uint32(), mask=failed),
        "height": pa.array([one[1] for one in outcomes], pa.uint32(), mask=failed),
        "error": pc.if_else(failed, reasons, None),
        "damage": pc.if_else(failed, None, reasons),
    }
    return pa.table({name: batch[name] for name in batch.column_names} | added)


def _images(batch: pa.Table, column: str) -> tuple[list[NativeImage], dict[int, str]]:
    """The pictures, and why some cells hold none. Those get empty bytes, which fail in place."""
    cells = list(BlockAccessor.for_block(batch).to_numpy(column))
    if f"{column}_bytes" in batch.column_names:
        names = batch[f"{column}_bytes"].to_pylist()
        cells = [
            os.fsdecode(name) if name else cell for name, cell in zip(names, cells, strict=True)
        ]
    images: list[NativeImage] = [b""] * len(cells)
    earlier = batch["error"].to_pylist() if "error" in batch.column_names else []
    refusals = {at: str(reason) for at, reason in enumerate(earlier) if reason}
    for at, cell in enumerate(cells):
        try:
            images[at] = b"" if at in refusals else native(cell)
        except (TypeError, UsageError) as error:
            refusals[at] = str(error)
    return images, refusals
