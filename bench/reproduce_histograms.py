"""The experiments of the papers on the double histogram and on DCT histograms."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import fmean

import published
from published import BINS, PASSES
from reproduce import Finding, Rows, rising

# In the order of the paper's pairs: for Corel-10K, and for Outex.
SETS = ("corel5k", "vistex864")
CUT_OFFS = (6, 12, 18, 24, 30)
BOTH = "--method double-histogram --method stacked-histogram"
DOUBLE_WINS = "the double histogram beats the stacked one throughout"


def double_histogram() -> Iterator[Finding]:
    yield neighbours()
    yield classifiers()
    for place, name in enumerate(SETS):
        yield passes(place, name)
    for name in SETS:
        yield weights(name)


def accuracies(finding: Finding, name: str, options: str) -> dict[tuple[str, str, int], float]:
    """By method, classifier and k."""
    rows = finding.run(f"classify --examples {name} --pca 0.95 {options}")
    return {(row["method"], row["classifier"], row["k"]): row["accuracy"] for row in rows}


def against_stacked(
    title: str,
    about: str,
    options: str,
    paper: dict[tuple[str, int], tuple[tuple[float, float], tuple[float, float]]],
) -> Finding:
    """`paper` has the double and the stacked histogram's pairs, by classifier and k."""
    columns = (
        "classifier",
        *(f"`{name}`, {kind}" for name in SETS for kind in ("double", "stacked")),
    )
    finding = Finding(title, about, columns, same_data=False)
    found, wins = [accuracies(finding, name, f"{BOTH} {options}") for name in SETS], []
    for (classifier, k), (double, stacked) in paper.items():
        cells = [f"`knn`, k = {k}" if classifier == "knn" else f"`{classifier}`"]
        for place, rows in enumerate(found):
            ours = [rows[f"{kind}-histogram", classifier, k] for kind in ("double", "stacked")]
            cells += map(finding.beside, ours, (double[place], stacked[place]))
            wins.append(ours[0] > ours[1])
        finding.rows.append(cells)
    finding.claims[f"{DOUBLE_WINS} (it does in {sum(wins)} of {len(wins)} pairs)"] = all(wins)
    return finding


def neighbours() -> Finding:
    about = (
        "Five-fold accuracy after PCA to 95%, beside the paper's on Corel-10K and on Outex. Our "
        "neighbours vote by inverse distance."
    )
    paper = {
        ("knn", k): (pair, published.STACKED_KNN[k]) for k, pair in published.DOUBLE_KNN.items()
    }
    return against_stacked("1 and 2, neighbours", about, "-k 1,3,5,9", paper)


def classifiers() -> Finding:
    about = "As above. The paper's double figures are those of its tables 3 to 6 at 5 passes."
    paper = {
        (name, 1): (published.DOUBLE_CLASSIFIERS[name][0], stacked)
        for name, stacked in published.STACKED_CLASSIFIERS.items()
    }
    return against_stacked("7, classifiers", about, "--classifier tree,svm,bayes,lda", paper)


def passes(place: int, name: str) -> Finding:
    about = (
        "Five-fold accuracy after PCA to 95%. The paper tried a window of 11, but prints only 7."
    )
    paper = published.DOUBLE_CLASSIFIERS
    columns = ("window", "passes", *(f"`{classifier}`" for classifier in paper))
    finding = Finding(f"3 to 6, window and passes on `{name}`", about, columns, same_data=False)
    sweeps = f"--sweep window=7,11 --sweep passes={','.join(map(str, PASSES))}"
    options = f"--method double-histogram {sweeps} --classifier {','.join(paper)}"
    rows, winners = accuracies(finding, name, options), set()
    for window in (7, 11):
        for at, count in enumerate(PASSES):
            ours = {
                c: rows[f"double-histogram:window={window},passes={count}", c, 1] for c in paper
            }
            cells = [
                finding.beside(rate, paper[c][at][place]) if window == 7 else f"{100 * rate:.1f}"
                for c, rate in ours.items()
            ]
            finding.rows.append([str(window), str(count), *cells])
            winners.add(max(ours, key=ours.__getitem__))
    finding.claims["the SVM is the best of the four, at every setting"] = winners == {"svm"}
    return finding


def weights(name: str) -> Finding:
    about = "Precision at each cut-off. The paper gives only plots."
    columns = ("CCH/SCH", *map(str, CUT_OFFS))
    finding = Finding(f"Figures 3 and 4, weights on `{name}`", about, columns, same_data=False)
    values = [f"{tenths / 10:g}/{(10 - tenths) / 10:g}" for tenths in range(11)]
    rows = finding.run(
        f"evaluate {name} --method double-histogram --sweep weights={','.join(values)}"
    )
    means = {}
    for value, row in zip(values, rows, strict=True):
        precisions = [100 * row["precision_at"][k - 1] for k in CUT_OFFS]
        finding.rows.append([value, *(f"{precision:.1f}" for precision in precisions)])
        means[value] = fmean(precisions)
    best = max(means, key=means.__getitem__)
    lead = f"the best are {best}, by {means[best] - means['0.5/0.5']:.1f} points"
    finding.claims[f"equal weights do best ({lead})"] = best == "0.5/0.5"
    return finding


def dct() -> Iterator[Finding]:
    yield dct_classes()
    yield dct_distances()
    yield dct_times()


def dct_rows(finding: Finding) -> Rows:
    """Without `standardize`, which the paper does not have."""
    bins, distances = ",".join(map(str, BINS)), ",".join(published.DCT_DISTANCES)
    sweeps = f"--sweep bins={bins} --sweep distance={distances}"
    return finding.evaluate(f"corel1k --method dct:standardize=false {sweeps}")


def spec(bins: int, distance: str) -> str:
    return f"dct:standardize=false,bins={bins},distance={distance}"


def dct_classes() -> Finding:
    about = (
        "Precision at 20, by L2. The paper states no cut-off. It prints a recall near its "
        "precision, which classes of 100 allow only at a cut-off near 100, where ours is lower "
        "still (ARR). So its tables 2, 3, 5 and 6, of recall and F-score, are out of reach too."
    )
    columns = ("class", *(f"{bins} bins" for bins in BINS), "ARR, 32 bins")
    finding = Finding("1, classes", about, columns)
    rows = dct_rows(finding)
    for name, figures in published.DCT_CLASSES.items():
        ours = [rows[spec(bins, "l2")]["per_class"][name] for bins in BINS]
        cells = map(finding.beside, (one["precision"] for one in ours), figures)
        finding.rows.append([name, *cells, f"{100 * ours[-1]['arr']:.1f}"])
    classes = rows[spec(32, "l2")]["per_class"]
    best = max(classes, key=lambda name: classes[name]["precision"])
    finding.claims["dinosaurs are found best"] = best == "dinosaurs"
    return finding


def dct_distances() -> Finding:
    columns = ("distance", *(f"{bins} bins" for bins in BINS))
    finding = Finding("4, bins by distance", "Precision at 20.", columns)
    rows = dct_rows(finding)
    ours = {d: [rows[spec(bins, d)]["precision"] for bins in BINS] for d in published.DCT_DISTANCES}
    for distance, figures in published.DCT_DISTANCES.items():
        finding.rows.append([f"`{distance}`", *map(finding.beside, ours[distance], figures)])
    finding.claims["with L2, more bins do better"] = rising(ours["l2"])
    finding.claims["L2 is the best distance"] = max(ours, key=lambda d: fmean(ours[d])) == "l2"
    return finding


def dct_times() -> Finding:
    about = "Milliseconds to compare one query with 1,000 pictures, on another machine and code."
    columns = ("distance", *(f"{bins} bins" for bins in BINS))
    finding = Finding("7, time", about, columns, same_data=False)
    rows = dct_rows(finding)
    ours = {
        d: [rows[spec(bins, d)]["search_seconds"] for bins in BINS] for d in published.DCT_MINUTES
    }
    for distance, minutes in published.DCT_MINUTES.items():
        cells = (
            f"{1000 * a:.3f} ({60_000 * b:,.0f})"
            for a, b in zip(ours[distance], minutes, strict=True)
        )
        finding.rows.append([f"`{distance}`", *cells])
    finding.claims["L2 is the quickest"] = min(ours, key=lambda d: fmean(ours[d])) == "l2"
    return finding
