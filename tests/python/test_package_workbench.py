"""Evaluation, classification and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import lookalike


def corner(picture):
    return picture[0, :4, 0]


def test_a_function_its_vectors_and_its_distances_score_alike(folder, paths, tmp_path):
    dataset = lookalike.Dataset(folder)
    assert dataset.paths == paths
    vectors = np.array([corner(lookalike.read(path)) for path in paths], float)
    distances = {"matrix": np.linalg.norm(vectors[:, None] - vectors, axis=2)}
    rows = lookalike.evaluate(
        dataset,
        ["histogram", corner],
        vectors={"mine": vectors},
        distances=distances,
        report=tmp_path / "report.html",
    )
    assert [row.method for row in rows] == ["histogram", "corner", "mine", "matrix"]
    assert rows[0].precision > 0.9 > rows[1].precision
    assert [row.map for row in rows[2:]] == pytest.approx([rows[1].map] * 2, abs=0.01)
    assert "corner" in str(rows)
    assert "corner" in (tmp_path / "report.html").read_text()
    (bare,) = lookalike.evaluate(lookalike.Dataset.of(None, dataset.labels), distances=distances)
    assert bare.map == pytest.approx(rows[3].map, abs=0.01)
    with pytest.raises(lookalike.UsageError, match="a column for each row"):
        lookalike.evaluate(dataset, distances={"folded": np.zeros((30, 120))})


def test_a_functions_exception_comes_through(folder, paths):
    with pytest.raises(KeyError, match="mine"):
        lookalike.evaluate(folder, [lambda _: {}["mine"]])


def test_classification(folder, paths, tmp_path):
    (row,) = lookalike.cross_validate(folder, "histogram", classifier="svm", folds=3)
    assert row.accuracy > 0.9
    assert np.sum(row.confusion) == 60
    lookalike.Classifier("knn").fit(folder).save(tmp_path / "saved")
    with pytest.warns(lookalike.LookalikeWarning):
        labelled = lookalike.Classifier.load(tmp_path / "saved").label([paths[0], b"?", paths[-1]])
    assert [one.label for one in labelled] == ["class0", None, "class3"]


def test_describer_is_a_transformer(folder, paths):
    labels = lookalike.Dataset(folder).labels
    pipeline = make_pipeline(lookalike.Describer(), KNeighborsClassifier(1))
    grid = {"describer__method": ["look", "edbtc1:colors=16"]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(paths, labels)
    assert min(search.cv_results_["mean_test_score"]) > 0.8

    describer = lookalike.Describer(method="edbtc1:colors=16")
    vectors = describer.fit_transform(iter(paths[:9]))
    copy = pickle.loads(pickle.dumps(describer))
    table = pd.DataFrame({"path": paths[:9]})
    for column in (table, table["path"], np.array(paths[:9])):
        np.testing.assert_array_equal(copy.transform(column), vectors)
    assert copy.set_output(transform="pandas").transform(table).shape == vectors.shape
    with pytest.raises(NotFittedError):
        clone(describer).transform(paths)
