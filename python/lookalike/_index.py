"""The index."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import cast
from weakref import WeakSet

import numpy as np
from numpy import asarray, ndarray
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import UsageError, at_least, pass_over, warn
from ._hits import Hits, Options, Region, checked
from ._images import Images, Name, Names, Progress, natives, optional_path, path_of, paths_of
from ._method import Method
from ._records import Group, Record, parse, warn_of

FLOAT, ROW = np.dtype(np.float32), np.dtype(np.int64)


class Index:
    """An index of pictures in a folder of its own, which is made if need be.

    Without a folder it is the program's: `LOOKALIKE_INDEX`, else the one in the user's data folder.
    Any number of threads and processes may search it while one updates it. It pickles as its path.
    """

    def __init__(self, folder: Name | None = None, *, create: bool = True) -> None:
        named = os.environ.get("LOOKALIKE_INDEX") or None if folder is None else folder
        self._opened: _native.Index | None = _native.Index(optional_path(named), create)
        self._matrices: dict[str | None, tuple[_native.Matrix, int]] = {}
        self.folder = Path(self._opened.folder())
        _INDEXES.add(self)

    def add(
        self,
        folders: Names,
        *,
        method: str | Method | None = None,
        model: Name | None = None,
        exclude: str | Iterable[str] = (),
        reset_exclusions: bool = False,
        progress: Progress | None = None,
    ) -> Record:
        """Add folders or single files, or bring them up to date. Only what changed is read.

        Gives the fields of `lookalike index --json`, with the files it could not read in `skipped`.
        """
        paths = paths_of(folders)
        return self._update(
            progress,
            _with_model(method, model),
            folders=paths,
            # An empty list stands for nothing, where no list at all stands for everything.
            listed=[],
            exclude=[exclude] if isinstance(exclude, str) else list(exclude),
            reset_exclusions=reset_exclusions,
        )

    def update(
        self,
        *,
        method: str | Method | None = None,
        model: Name | None = None,
        progress: Progress | None = None,
    ) -> Record:
        """Bring all that the index knows up to date, and add a method if one is named."""
        return self._update(progress, _with_model(method, model))

    def search(
        self,
        images: Images,
        k: int = 20,
        *,
        method: str | Method | None = None,
        within: Name | None = None,
        unlike: Images | None = None,
        region: Region | None = None,
        min_similarity: float = 0.0,
        include_self: bool = True,
        exact: bool = False,
        rerank: bool = True,
    ) -> Hits:
        """The `k` pictures that look most like one, or like several together.

        `within` keeps to the pictures indexed below a folder. `region` is the part of the query
        to search by: left, top, width and height.
        """
        k, spec, folder = at_least(1, "k", k), _spec(method), optional_path(within)
        region = None if region is None else checked(region)
        options = Options(k, spec, folder, rerank, exact, min_similarity, include_self, region)
        unliked = [] if unlike is None else natives(unlike)
        hits = self._inner.search(natives(images), unliked, options)
        if folder is not None and not hits and not min_similarity:
            warn(f"found no indexed picture below {folder}; check the spelling, or `add` it first")
        return Hits._of(hits)

    def search_each(
        self,
        images: Images,
        k: int = 20,
        *,
        method: str | Method | None = None,
        within: Name | None = None,
        min_similarity: float = 0.0,
        include_self: bool = True,
        exact: bool = False,
        rerank: bool = True,
        progress: Progress | None = None,
    ) -> list[Hits]:
        """`search` by each picture, on all threads. A bad one gets a warning and no hits."""
        k, spec, folder = at_least(1, "k", k), _spec(method), optional_path(within)
        options = Options(k, spec, folder, rerank, exact, min_similarity, include_self, None)
        results = self._inner.search_each(natives(images), options, progress)
        errors = [(place, error) for place, (_, error) in enumerate(results) if error]
        pass_over(errors, len(results), strict=False)
        return [Hits._of(hits) for hits, _ in results]

    def vectors(self, method: str | Method | None = None) -> tuple[list[str], NDArray[np.float32]]:
        """The sorted paths of the pictures, and a row for each."""
        matrix, dimensions = self._matrix(_spec(method))
        return matrix.paths(), np.frombuffer(matrix.values(), FLOAT).reshape(-1, dimensions)

    def search_vectors(
        self,
        vectors: ArrayLike,
        k: int = 10,
        *,
        method: str | Method | None = None,
        exact: bool = False,
        progress: Progress | None = None,
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """The similarities and rows of each vector's `k` nearest pictures, without re-ranking.

        Rows are those of `vectors()`. They keep their meaning, whatever other processes do, until
        that is called again or this object changes the index. Missing neighbours have row -1.
        """
        spec = None if method is None else _spec(method)
        matrix, dimensions = self._matrices.get(spec) or self._matrix(spec)
        queries = asarray(vectors, FLOAT)
        # One search takes some tens of microseconds, so every call that it is spared shows.
        single = queries.ndim == 1 and len(queries) == dimensions and k > 0
        shape = k if single else _results_shape(queries.shape, dimensions, k)
        scores, rows = matrix.nearest(queries.tobytes(), k, exact, progress)
        return ndarray(shape, FLOAT, scores), ndarray(shape, ROW, rows)

    def duplicates(
        self,
        folders: Names = (),
        *,
        of: Name | None = None,
        against: Name | None = None,
        unmatched: bool = False,
        keep: Names = (),
        move_to: Name | None = None,
        dry_run: bool = False,
        include_edited: bool = False,
        progress: Progress | None = None,
    ) -> list[Group]:
        """Index or update the folders and group their copies; with none, those of the whole index.

        The options are those of `lookalike duplicates`.
        """
        if of is not None and against is not None:
            raise UsageError("`of` and `against` are different questions; give one")
        if unmatched and (against is None or move_to is not None):
            raise UsageError("`unmatched` needs `against`, and moves nothing")
        request = {
            "folders": paths_of(folders),
            "keep": paths_of(keep),
            "of": optional_path(of),
            "against": optional_path(against),
            "unmatched": unmatched,
            "move_to": optional_path(move_to),
            "dry_run": dry_run,
            "include_edited": include_edited,
        }
        groups, report = parse(_native.duplicates(self._changing(), request, progress))
        warn_of(report.skipped if report else [])
        return [Group(group) for group in groups]

    def undo(self, folder: Name | None = None) -> list[Record]:
        """Put back the files of the last move, or of all moves into a folder."""
        files: list[Record] = parse(_native.undo(self._changing(), optional_path(folder)))
        for file in files:
            if "error" in file:
                warn(f"not put back {file['from']}: {file.error}")
        return files

    def mark_not_copies(self, first: Name, second: Name, marked: bool = True) -> None:
        """Record that two pictures are not copies, or take that back."""
        _native.mark_not_copies(self._inner, paths_of([first, second]), marked)

    def method(self, spec: str | None = None) -> Method:
        """The method that `search` would use, with the index's codebooks."""
        return Method._around(self._inner.method(spec))

    def status(self) -> Record:
        """Folders, methods, counts, size and skipped files."""
        return _record(self._inner.status())

    def check(self, *, repair: bool = False, progress: Progress | None = None) -> Record:
        """Verify the index, and with `repair` rebuild what can be rebuilt."""
        self.close()
        return _record(_native.check(str(self.folder), repair, progress))

    def forget(self, folder: Name) -> int:
        """Drop a folder from the index. Gives the number of pictures dropped."""
        return self._changing().forget(path_of(folder))

    def relocate(self, old: Name, new: Name) -> Record:
        """Follow a folder that now lives elsewhere."""
        return _record(self._changing().relocate(path_of(old), path_of(new)))

    def export(self, file: Name, method: str | Method | None = None) -> Record:
        """Write the vectors with their paths, to a `.csv` or a `.npy` file."""
        return _record(self._inner.export(path_of(file), _spec(method)))

    def merge(self, *others: Index | Name, progress: Progress | None = None) -> Record:
        """Add other indexes to this one."""
        folders = paths_of(other.folder if isinstance(other, Index) else other for other in others)
        return _record(self._changing().merge(folders, progress))

    def close(self) -> None:
        """Let go of the index's files. The next call opens them again."""
        self._opened = None
        self._matrices.clear()

    def __enter__(self) -> Index:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return int(self.status().images)

    def __bool__(self) -> bool:
        return True

    def __reduce__(self) -> tuple[object, tuple[Path]]:
        return _existing, (self.folder,)

    def __repr__(self) -> str:
        return f"Index({str(self.folder)!r})"

    @property
    def _inner(self) -> _native.Index:
        opened = self._opened = self._opened or _native.Index(str(self.folder), False)
        return opened

    def _matrix(self, method: str | None) -> tuple[_native.Matrix, int]:
        """The vectors as they are now, and their length, kept for `search_vectors`."""
        matrix = self._inner.matrix(method)
        kept = self._matrices[method] = matrix, matrix.dimensions()
        return kept

    def _changing(self) -> _native.Index:
        self._matrices.clear()
        return self._inner

    def _update(self, progress: Progress | None, method: Method | None, **paths: object) -> Record:
        nothing: dict[str, object] = {
            "folders": [],
            "listed": None,
            "exclude": [],
            "reset_exclusions": False,
        }
        described = {"method": method and method.spec, "model": method and method.model}
        try:
            return _record(self._inner.update(nothing | paths | described, progress))
        finally:
            self._matrices.clear()


def _results_shape(queries: tuple[int, ...], dimensions: int, k: int) -> tuple[int, ...]:
    if queries[-1:] != (dimensions,):
        raise UsageError(
            f"the index's vectors have {dimensions} values, and these have the shape {queries};"
            " describe with its `method()`, or name another method"
        )
    return *queries[:-1], at_least(1, "k", k)


def _spec(method: str | Method | None) -> str | None:
    return method.spec if isinstance(method, Method) else method


def _with_model(method: str | Method | None, model: Name | None) -> Method | None:
    if isinstance(method, Method):
        return method if model is None else Method(method.spec, model)
    return None if method is None and model is None else Method(method, model)


def _record(text: str) -> Record:
    return cast(Record, parse(text))


def _existing(folder: Path) -> Index:
    return Index(folder, create=False)


def _disconnect() -> None:
    """SQLite's locks do not survive a fork, so no connection may be open across one."""
    for index in _INDEXES:
        index._opened = None


_INDEXES: WeakSet[Index] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_disconnect)
