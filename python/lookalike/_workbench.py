"""Scoring descriptors, and labelling pictures from examples."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import UsageError, at_least
from ._images import Images, Name, Progress, natives, optional_path, path_of
from ._method import Method, method_of
from ._pictures import array_of
from ._pixels import Pixels
from ._records import Record, parse, warn_of

Descriptor: TypeAlias = str | Method | Callable[[Pixels], ArrayLike]
Descriptors: TypeAlias = Descriptor | Iterable[Descriptor] | Mapping[str, Descriptor]
Matrices: TypeAlias = Mapping[str, ArrayLike]
Kind: TypeAlias = Literal["knn", "svm", "lda", "bayes", "tree"]


class Dataset:
    """Labelled pictures: a folder whose subfolders are the classes, or as the options say.

    The options are those of `lookalike evaluate`. `paths` and `labels` give the order that your
    own vectors and distances must follow.
    """

    def __init__(
        self,
        folder: Name,
        *,
        labels: Name | None = None,
        label_column: str | None = None,
        group_column: str | None = None,
        queries: Name | None = None,
        targets: Name | None = None,
        tiles: int | None = None,
    ) -> None:
        files = {"folder": folder, "labels": labels, "queries": queries, "targets": targets}
        tiles = None if tiles is None else at_least(1, "tiles", tiles)
        rest = {"label_column": label_column, "group_column": group_column, "tiles": tiles}
        places = {name: optional_path(file) for name, file in files.items()}
        self._inner = _native.Dataset.read({**places, **rest})

    @classmethod
    def of(
        cls, images: Images | None, labels: Iterable[object], groups: Iterable[object] | None = None
    ) -> Dataset:
        """Pictures with a label each. Given vectors and distances need no pictures."""
        names = [str(label) for label in labels]
        nothing = [None] * len(names)
        pictures = nothing if images is None else natives(images)
        members = nothing if groups is None else [str(group) for group in groups]
        for kind, given in (("pictures", pictures), ("groups", members)):
            if len(given) != len(names):
                raise UsageError(f"there are {len(given)} {kind} and {len(names)} labels")
        dataset = cls.__new__(cls)
        dataset._inner = _native.Dataset(list(zip(pictures, names, members, strict=True)))
        return dataset

    @property
    def paths(self) -> list[str | None]:
        """Each picture's file, if it has one."""
        return [path for path, _ in self._inner.items()]

    @property
    def labels(self) -> list[str | None]:
        """Each picture's class, if it has one."""
        return [label for _, label in self._inner.items()]

    def __len__(self) -> int:
        return len(self._inner.items())


class Comparison(list[Record]):
    """A row for each descriptor, as `--json` prints it. `print` shows the program's tables."""

    def __init__(self, rows: Iterable[Record], skipped: list[Record], tables: str) -> None:
        super().__init__(rows)
        warn_of(skipped)
        self.skipped = skipped
        self._tables = tables

    def __str__(self) -> str:
        return self._tables

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self._tables)}</pre>"


def evaluate(
    dataset: Name | Dataset,
    methods: Descriptors | None = None,
    *,
    vectors: Matrices | None = None,
    distances: Matrices | None = None,
    distance: str = "l2",
    top: int | None = None,
    rerank: bool = True,
    tune: bool = False,
    report: Name | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Score retrieval with every picture as a query, by the code that `search` runs.

    A method may be your own function from an RGB array to a vector. `vectors` and `distances`
    hold named matrices in the dataset's order. `distance` compares your functions' and vectors.
    """
    set_, candidates = _dataset(dataset), _candidates(methods, vectors, distances, distance)
    top = None if top is None else at_least(1, "top", top)
    scored = set_.evaluate(candidates, (top, rerank, tune), optional_path(report), progress)
    return Comparison(*parse(scored))


def cross_validate(
    examples: Name | Dataset,
    methods: Descriptors | None = None,
    *,
    vectors: Matrices | None = None,
    distance: str = "l2",
    classifier: Kind | Classifier = "knn",
    folds: int | None = 5,
    progress: Progress | None = None,
) -> Comparison:
    """The `accuracy` and `confusion` of a classifier on each descriptor.

    With `folds=None` each picture, or each group, is held out in turn. Without `methods` or
    `vectors` the descriptor is the classifier's method.
    """
    learner = classifier if isinstance(classifier, Classifier) else Classifier(classifier)
    methods = learner.method if methods is None and not vectors else methods
    set_, candidates = _dataset(examples), _candidates(methods, vectors, None, distance)
    return Comparison(*parse(set_.cross_validate(candidates, learner._learning, folds, progress)))


class Classifier:
    """Labels pictures from examples. The options are those of `lookalike classify`."""

    def __init__(
        self,
        kind: Kind = "knn",
        method: str | Method = "look",
        *,
        k: int = 1,
        cost: float = 10.0,
        standardize: bool = False,
        pca: float | None = None,
        seed: int = 0,
    ) -> None:
        self.method = method_of(method)
        self._learning = (kind, k, cost, standardize, pca, seed)
        self._trained: _native.Classifier | None = None

    @classmethod
    def load(cls, file: Name) -> Classifier:
        """Read a file that `save` or `lookalike classify --save` wrote."""
        classifier = cls()
        classifier._trained = _native.Classifier.read(path_of(file))
        return classifier

    def fit(self, examples: Name | Dataset, *, progress: Progress | None = None) -> Classifier:
        """Train on labelled pictures."""
        self._trained, skipped = _dataset(examples).train(
            self.method._inner, self._learning, progress
        )
        warn_of(parse(skipped))
        return self

    @property
    def labels(self) -> list[str]:
        """The classes that it knows."""
        return self._inner.labels()

    def label(self, images: Images, *, progress: Progress | None = None) -> list[Record]:
        """Each picture's `label` and `confidence`; `None` and 0 if it cannot be read."""
        pictures = natives(images)
        labelled, skipped = parse(self._inner.label(pictures, progress))
        warn_of(skipped)
        records = [Record(label=None, confidence=0.0) for _ in pictures]
        for place, label, confidence in labelled:
            records[place].update(label=label, confidence=confidence)
        return records

    def save(self, file: Name) -> None:
        """Write it to a file."""
        self._inner.write(path_of(file))

    @property
    def _inner(self) -> _native.Classifier:
        if self._trained is None:
            raise UsageError("the classifier has seen no examples; call `fit` first")
        return self._trained


def _dataset(dataset: Name | Dataset) -> _native.Dataset:
    return (dataset if isinstance(dataset, Dataset) else Dataset(dataset))._inner


def _candidates(
    methods: Descriptors | None, vectors: Matrices | None, distances: Matrices | None, distance: str
) -> list[object]:
    if methods is None:
        methods = [] if vectors or distances else ["look"]
    if isinstance(methods, str | Method) or callable(methods):
        methods = [methods]
    named = (
        methods.items()
        if isinstance(methods, Mapping)
        else [(getattr(one, "__name__", type(one).__name__), one) for one in methods]
    )
    turn = threading.Lock()
    candidates: list[object] = [
        (name, _in_turn(one, turn), distance) if callable(one) else method_of(one)._inner
        for name, one in named
    ]
    candidates += [(name, _matrix(name, one), distance) for name, one in (vectors or {}).items()]
    candidates += [(name, _square(name, one)) for name, one in (distances or {}).items()]
    if not candidates:
        raise UsageError("there is nothing to score; name a method")
    return candidates


def _in_turn(
    function: Callable[[Pixels], ArrayLike], turn: threading.Lock
) -> Callable[[bytearray, int, int], NDArray[np.float32]]:
    """Many threads read the pictures, but a user's function need not be safe for that."""

    def describe(values: bytearray, height: int, width: int) -> NDArray[np.float32]:
        with turn:
            return np.array(function(array_of(values, height, width)), np.float32).ravel()

    return describe


def _matrix(name: str, values: ArrayLike) -> NDArray[np.float32]:
    matrix = np.ascontiguousarray(values, np.float32)
    if matrix.ndim != 2:
        raise UsageError(f"`{name}` has the shape {matrix.shape}; give a row for each picture")
    return matrix


def _square(name: str, values: ArrayLike) -> NDArray[np.float32]:
    matrix = _matrix(name, values)
    if len(matrix) != matrix.shape[1]:
        raise UsageError(f"`{name}` has the shape {matrix.shape}; give a column for each row")
    return matrix
