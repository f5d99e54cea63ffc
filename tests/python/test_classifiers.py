"""Each classifier against its twin in scikit-learn, on the same vectors and folds."""

import functools

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from workbench import labelled, read_csv, run, save_vectors, shared

TWINS = {
    "knn": KNeighborsClassifier(5, weights="distance"),
    "svm": SVC(C=10),
    "lda": LinearDiscriminantAnalysis(),
    "bayes": GaussianNB(),
}
STEPS = {
    "plain": ([], []),
    "pca": (["--pca", 0.95], [PCA(0.95)]),
    "both": (["--standardize", "--pca", 0.9], [StandardScaler(), PCA(0.9)]),
}


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On matrices this small, the threads of BLAS mostly spin, and take several times as long."""
    with threadpool_limits(1):
        yield


@functools.cache
def described(name, method):
    lines = run("describe", *sorted(shared(f"images/{name}").glob("*/*")), "--method", method)
    return [line["path"] for line in lines], np.array([line["vector"] for line in lines])


def validate(folder, paths, vectors, scratch, *options):
    """Gives the JSON line, and each picture's label, given label and fold."""
    given, table = save_vectors(scratch / "mine.npy", paths, vectors), scratch / "predictions.csv"
    options = ("--vectors", given, "--predictions", table, "-k", 5, *options)
    [row] = run("classify", "--examples", folder, *options)
    found = {line["path"]: line for line in read_csv(table)}
    labels, predicted, folds = (
        np.array([found[str(path)][column] for path in paths])
        for column in ("label", "predicted", "fold")
    )
    assert row["confusion"] == confusion_matrix(labels, predicted, labels=row["labels"]).tolist()
    assert row["accuracy"] == pytest.approx((labels == predicted).mean())
    return row, labels, predicted, PredefinedSplit(folds.astype(int))


@pytest.mark.parametrize("steps", STEPS)
@pytest.mark.parametrize("classifier", TWINS)
@pytest.mark.parametrize("method", ["look", "double-histogram"])
def test_classifiers_agree_with_scikit_learn(tmp_path, method, classifier, steps):
    (paths, vectors), (options, transforms) = described("corel1k", method), STEPS[steps]
    row, labels, predicted, folds = validate(
        shared("images/corel1k"), paths, vectors, tmp_path, "--classifier", classifier, *options
    )
    twin = make_pipeline(*transforms, TWINS[classifier])
    theirs = cross_val_predict(twin, vectors, labels, cv=folds)
    assert row["accuracy"] == pytest.approx((theirs == labels).mean(), abs=0.01)
    assert (theirs == predicted).mean() > 0.98


@pytest.mark.parametrize("method", ["look", "double-histogram"])
def test_the_tree_agrees_with_scikit_learn(tmp_path, method):
    paths, vectors = described("corel1k", method)
    row, labels, _, folds = validate(
        shared("images/corel1k"), paths, vectors, tmp_path, "--classifier", "tree"
    )
    # Its tree chooses among equal splits by chance, so the mark is its mean over some seeds.
    twins = [DecisionTreeClassifier(random_state=seed) for seed in range(5)]
    theirs = [cross_val_predict(twin, vectors, labels, cv=folds) == labels for twin in twins]
    assert row["accuracy"] == pytest.approx(np.mean(theirs), abs=0.02)


@pytest.mark.parametrize("steps", ["plain", "both"])
@pytest.mark.parametrize("classifier", TWINS)
def test_leave_one_out_with_more_dimensions_than_examples(tmp_path, classifier, steps):
    paths, labels = labelled(tmp_path / "set", [6, 20, 11])
    random = np.random.default_rng(3)
    centres = random.normal(size=(3, 60))[np.unique(labels, return_inverse=True)[1]]
    vectors = (0.35 * centres + random.normal(size=centres.shape)).astype(np.float32)
    options, transforms = STEPS[steps]
    options = ["--classifier", classifier, "--leave-one-out", *options]
    row, _, predicted, folds = validate(tmp_path / "set", paths, vectors, tmp_path, *options)
    twin = make_pipeline(*transforms, TWINS[classifier])
    assert row["folds"] == len(paths)
    assert (
        cross_val_predict(twin, vectors.astype(float), labels, cv=folds) != predicted
    ).sum() <= 1


@pytest.mark.parametrize(
    ("name", "classifier", "least"), [("vistex864", "knn", 0.995), ("corel1k", "svm", 0.92)]
)
def test_look_classifies_the_papers_sets(name, classifier, least):
    [row] = run("classify", "--examples", shared(f"images/{name}"), "--classifier", classifier)
    assert row["accuracy"] >= least


def test_tuned_edbtc_reaches_the_papers_figure():
    [row] = run("evaluate", shared("images/corel1k"), "--method", "edbtc1", "--tune")
    assert row["precision"] >= 0.79
