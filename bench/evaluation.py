"""What `evaluate` costs, and `classify` beside scikit-learn."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import harness
import numpy as np
from harness import IMAGES, Table, lookalike, race, ratio, timed
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

TWINS = {
    "knn": KNeighborsClassifier(1),
    "svm": SVC(C=10),
    "lda": LinearDiscriminantAnalysis(),
    "bayes": GaussianNB(),
    "tree": DecisionTreeClassifier(random_state=0),
}


def cost() -> Table:
    corel = IMAGES / "corel5k"

    def evaluating(*arguments: str) -> float:
        return timed(lambda: lookalike("evaluate", corel, "--threads", 1, *arguments))

    index, reranked, plain = race(
        partial(harness.indexing, corel), evaluating, partial(evaluating, "--no-rerank")
    )
    # Each of its folders of 1,000 counts as a class.
    peak = harness.peak_megabytes("evaluate", harness.collection(50_000))
    return Table(
        "The cost of `evaluate`",
        "The whole process with `look`. Times are on one thread, and memory on all.",
        ["job", "cost", "against indexing"],
        [
            ["`index` of `corel5k`", f"{index:.2f} s", ""],
            ["`evaluate` of `corel5k`", f"{reranked:.2f} s", ratio(reranked, index)],
            ["the same with `--no-rerank`", f"{plain:.2f} s", ratio(plain, index)],
            ["`evaluate` of 50,000 pictures, peak memory", f"{peak:.0f} MB", ""],
        ],
    )


def against_scikit_learn(name: str, scratch: Path) -> Iterator[list[str]]:
    lines = lookalike("describe", IMAGES / name)
    vectors, paths = np.array([line["vector"] for line in lines]), [line["path"] for line in lines]
    np.save(scratch / "look.npy", vectors.astype(np.float32))
    (scratch / "look.csv").write_text("\n".join(paths))
    given = ("--examples", IMAGES / name, "--vectors", f"look={scratch / 'look.npy'}")
    for classifier, twin in TWINS.items():
        command = ("classify", *given, "--classifier", classifier, "--threads", 1)
        [row] = lookalike(*command, "--predictions", scratch / "folds.csv")
        with (scratch / "folds.csv").open() as table:
            found = {line["path"]: line for line in csv.DictReader(table)}
        labels = np.array([found[path]["label"] for path in paths])
        folds = PredefinedSplit([int(found[path]["fold"]) for path in paths])
        predict = partial(cross_val_predict, twin, vectors, labels, cv=folds)
        accuracies = (f"{value:.3f}" for value in (row["accuracy"], (predict() == labels).mean()))
        ours, theirs = race(
            partial(timed, partial(lookalike, *command)), partial(timed, predict), rounds=1
        )
        yield [f"`{name}`", f"`{classifier}`", *accuracies, f"{ours:.2f} s", f"{theirs:.2f} s"]


def classifiers() -> Table:
    with harness.scratch() as scratch, threadpool_limits(1):
        sets = ("corel1k", "vistex864", "corel5k")
        rows = [row for name in sets for row in against_scikit_learn(name, Path(scratch))]
    return Table(
        "Classifiers",
        "Five-fold accuracy on the same `look` vectors and folds, on one thread. Our time is the "
        "whole process, which also lists and hashes the files; scikit-learn's is the folds alone.",
        ["set", "classifier", "accuracy", "scikit-learn's", "time", "scikit-learn's"],
        rows,
    )


def tables() -> Iterator[Table]:
    yield cost()
    yield classifiers()
