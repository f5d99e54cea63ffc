"""The measures of `evaluate` against pytrec_eval, scikit-learn and SciPy, on the same rankings."""

import itertools
from collections import Counter

import numpy as np
import pytest
import pytrec_eval
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score, precision_recall_fscore_support
from workbench import labelled, run, save_vectors

TOP = 7


def close(expected):
    return pytest.approx(expected, abs=1e-6)


def trec(rankings, labels, query_labels, with_query=True):
    """Each of trec_eval's measures for each query. A ranking lists places in `labels`."""
    judged, found = {}, {}
    for query, ranking in enumerate(rankings):
        kept = [at for at in ranking if with_query or at != query]
        judged[str(query)] = {str(at): int(labels[at] == query_labels[query]) for at in kept}
        found[str(query)] = {str(at): -float(rank) for rank, at in enumerate(kept)}
    wanted = {f"P.1,{TOP},30", f"recall.{TOP}", "Rprec", "map", "iprec_at_recall"}
    scores = pytrec_eval.RelevanceEvaluator(judged, wanted).evaluate(found)
    return {name: np.array([scores[query][name] for query in found]) for name in scores["0"]}


def expected_measures(rankings, labels, query_labels, inside=True):
    expected = {}
    for suffix, with_query in [("", True), ("_without_query", not inside)]:
        scores = trec(rankings, labels, query_labels, with_query)
        precision, recall = scores[f"P_{TOP}"], scores[f"recall_{TOP}"]
        expected[f"precision{suffix}"], expected[f"recall{suffix}"] = precision, recall
        expected[f"f_score{suffix}"] = 2 * precision * recall / np.fmax(precision + recall, 1e-12)
        expected[f"arr{suffix}"], expected[f"map{suffix}"] = scores["Rprec"], scores["map"]
        expected["nearest_neighbor"] = scores["P_1"]
    return expected


def check(row, expected, query_labels):
    for name, values in expected.items():
        assert row[name] == close(values.mean()), name
        for label, measures in row["per_class"].items():
            assert measures[name] == close(values[query_labels == label].mean()), (name, label)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measures")
    paths, labels = labelled(folder / "set", [9, 30, 17, 4, 200])
    random = np.random.default_rng(1)
    centres = random.normal(size=(5, 6))[np.unique(labels, return_inverse=True)[1]]
    return folder, paths, labels, (centres + random.normal(size=centres.shape)).astype(np.float32)


def evaluate(sample, *arguments, vectors=None):
    folder, paths, _, own = sample
    given = save_vectors(folder / "mine.npy", paths, own if vectors is None else vectors)
    return run("evaluate", folder / "set", "--vectors", given, "--top", TOP, *arguments)


@pytest.mark.parametrize(
    ("distance", "metric"), [("l2", "euclidean"), ("l1", "cityblock"), ("cosine", "cosine")]
)
def test_measures_equal_trec_eval(sample, distance, metric):
    _, _, labels, vectors = sample
    [row] = evaluate(sample, "--vectors-distance", distance)
    rankings = cdist(vectors, vectors, metric).argsort()
    for name, values in expected_measures(rankings, labels, labels).items():
        # Single precision may swap two far hits that differ in the seventh digit.
        assert row[name] == pytest.approx(values.mean(), abs=1e-5), name


def test_classes_curves_and_rates_equal_trec_eval(sample):
    _, _, labels, vectors = sample
    [row] = evaluate(sample)
    rankings = cdist(vectors, vectors).argsort()
    check(row, expected_measures(rankings, labels, labels), labels)
    scores = trec(rankings, labels, labels)
    assert row["precision_at"][29] == close(scores["P_30"].mean())
    curve = [scores[f"iprec_at_recall_{step / 10:.2f}"].mean() for step in range(11)]
    assert row["precision_at_recall"] == close(curve)
    found = Counter((labels[rankings[:, 1:4]] == labels[:, None]).sum(axis=1))
    rates = [{"found": count, "of": 3, "queries": found[count]} for count in (3, 2, 1, 0)]
    assert row["retrieval_rates"] == rates
    for label, measures in row["per_class"].items():
        assert measures["confusion"] == Counter(labels[rankings[labels == label, 1]])


def test_measures_equal_scikit_learn(sample):
    _, _, labels, vectors = sample
    [row] = evaluate(sample)
    distances, relevant = cdist(vectors, vectors), labels[:, None] == labels
    retrieved = distances.argsort().argsort() < TOP
    rates = precision_recall_fscore_support(relevant, retrieved, average="samples")[:3]
    assert [row["precision"], row["recall"], row["f_score"]] == close(rates)
    assert row["map"] == close(average_precision_score(relevant, -distances, average="samples"))


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_the_scale_of_vectors_does_not_matter(sample, scale):
    [plain], [scaled] = evaluate(sample), evaluate(sample, vectors=sample[3] * np.float64(scale))
    assert scaled["map"] == pytest.approx(plain["map"], abs=1e-5)


def test_intervals_equal_scipy(sample):
    _, _, labels, vectors = sample
    first, second = evaluate(sample, "--vectors-distance", "l2,l1")
    ours, theirs = (
        expected_measures(cdist(vectors, vectors, metric).argsort(), labels, labels)
        for metric in ("euclidean", "cityblock")
    )
    for label in ("class0", "class1", "class3"):
        interval = stats.ttest_1samp(ours["map"][labels == label], 0).confidence_interval()
        found = first["per_class"][label]["intervals"]["map"]
        assert found == pytest.approx(np.clip(interval, 0, 1), abs=1e-4)
    test = stats.binomtest(int(ours["nearest_neighbor"].sum()), len(labels))
    assert first["intervals"]["nearest_neighbor"] == close(test.proportion_ci(method="wilson"))
    paired = stats.ttest_rel(theirs["precision"], ours["precision"]).confidence_interval()
    assert second["differences"][0]["intervals"]["precision"] == close(paired)


def test_queries_kept_apart(sample, tmp_path):
    folder, paths, labels, vectors = sample
    more, query_labels = labelled(tmp_path / "queries", [3, 5, 2], seed=5)
    queries = np.random.default_rng(2).normal(size=(len(more), 6)).astype(np.float32)
    given = save_vectors(tmp_path / "all.npy", paths + more, np.vstack([vectors, queries]))
    options = ["--vectors", given, "--queries", tmp_path / "queries", "--top", TOP]
    [row] = run("evaluate", folder / "set", *options)
    rankings = cdist(queries, vectors).argsort()
    check(row, expected_measures(rankings, labels, query_labels, inside=False), query_labels)
    assert (row["images"], row["queries"]) == (len(paths), len(more))


def test_ranks_of_known_targets(sample, tmp_path):
    _, paths, _, vectors = sample
    pairs = [(query, (7 * query + 1) % len(paths)) for query in range(0, len(paths), 3)]
    table = tmp_path / "targets.csv"
    table.write_text("target,query\n" + "".join(f"{paths[b]},{paths[a]}\n" for a, b in pairs))
    [row] = evaluate(sample, "--targets", table)
    places = cdist(vectors, vectors).argsort().argsort()
    ranks, targets = np.array([places[pair] for pair in pairs]), row["targets"]
    assert targets["within"] == {str(band): (ranks <= band).sum() for band in (1, 10, 30, 100)}
    assert (targets["beyond"], targets["worst"]) == ((ranks > 100).sum(), ranks.max())
    assert targets["mean"]["value"] == close(ranks.mean())
    last = len(paths) - 1
    assert targets["percentile"]["value"] == close(((last - ranks) / (last - 1)).mean())


@pytest.mark.parametrize("options", [[], ["--no-rerank"], ["--method", "edbtc1"]])
def test_the_rankings_are_those_of_search(sample, tmp_path, options):
    folder, paths, labels, _ = sample
    pictures, index = folder / "set", ["--index", tmp_path / "index"]
    hits = run("search", pictures, "--each", "--in", pictures, "-k", len(paths), *index, *options)
    place = {str(path): at for at, path in enumerate(paths)}
    rankings = [[] for _ in paths]
    for hit in hits:
        rankings[place[hit["query"]]].append(place[hit["path"]])
    [row] = run("evaluate", pictures, "--top", TOP, *options)
    assert row["reranked"] == (options == [])
    check(row, expected_measures(rankings, labels, labels), labels)


def test_tuning_finds_the_best_of_the_whole_grid(sample):
    folder, paths, labels, _ = sample
    method, model = "edbtc1:colors=16,patterns=16,distance=l1", folder / "edbtc1.model"
    run("train", folder / "set", "--method", method, "-o", model)
    described = run("describe", *paths, "--method", method, "--model", model)
    parts = np.split(np.array([one["vector"] for one in described]), 3, axis=1)
    distances = np.stack([cdist(part, part, "cityblock") for part in parts], axis=-1)

    def precision(weights):
        first = np.argpartition(distances @ weights, TOP)[:, :TOP]
        return (labels[first] == labels[:, None]).mean()

    best = max(map(precision, itertools.product(range(1, 11), repeat=3)))
    [row] = run("evaluate", folder / "set", "--method", method, "--top", TOP, "--tune")
    tuning = row["tuning"]
    # Histograms of a few blocks tie now and then, and NumPy breaks those ties otherwise.
    assert tuning["tuned"]["value"] == pytest.approx(best, abs=0.003)
    assert tuning["untuned"]["value"] == pytest.approx(precision((1, 1, 1)), abs=0.003)
    assert best - 0.03 < tuning["cross_validated"]["value"] < tuning["tuned"]["value"]
    [again] = run("evaluate", folder / "set", "--method", tuning["spec"], "--top", TOP)
    assert again["precision"] == row["precision"]
