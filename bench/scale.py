"""A million pictures: indexing them, and searching them beside FAISS."""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import faiss
import harness
import numpy as np
from harness import EXAMPLES, Table, files_in, lookalike, milliseconds, race, ratio, timed
from numpy.typing import NDArray

K = 10
RECALL = 0.95
LENGTH = 384
ROUNDS = 3
EXACT_QUERIES = 20
DRIVER = EXAMPLES / "search_speed"
EXACT_PEERS = ["Flat", "SQ8", "SQ8_direct_signed"]
LISTS = 4096
# The training vectors for each list; FAISS asks for 39 or more.
SAMPLE = 40
REFINING = [f"k_factor_rf={factor}" for factor in (5, 10, 20)]
# Each with the parameter that is raised until the recall is met, and other settings to try.
APPROXIMATE_PEERS = [
    ("HNSW32,SQ8_direct_signed", "efSearch", [""]),
    (f"IVF{LISTS},SQ8", "nprobe", [""]),
    (f"IVF{LISTS},PQ64x4fs,Refine(SQ8_direct_signed)", "nprobe", REFINING),
    (f"IVF{LISTS},PQ64x4fsr,Refine(SQ8_direct_signed)", "nprobe", REFINING),
]

Floats = NDArray[np.float32]
Timings = tuple[NDArray[np.float64], Floats]
"""Each query's seconds, and the dot products of its hits."""


@dataclass(frozen=True)
class Searches:
    """An index, its vectors, and queries that are not in it."""

    index: Path
    vectors: Floats
    queries: Floats

    @classmethod
    def of(cls, index: Path) -> Searches:
        with harness.scratch() as folder:
            lookalike("export", "--index", index, "-o", Path(folder, "all.npy"))
            vectors = np.load(Path(folder, "all.npy"))
        described = lookalike("describe", *files_in(harness.collection(1000, seed=3)))
        return cls(index, vectors, np.array([line["vector"] for line in described], np.float32))

    def ours(self, mode: str, count: int | None = None, k: int = K) -> Timings:
        with harness.scratch() as folder:
            self.queries[:count].astype(np.int8).tofile(path := Path(folder, "queries"))
            found = json.loads(subprocess.check_output([DRIVER, self.index, path, str(k), mode]))
        dots = np.rint(np.array(found["similarities"]) * LENGTH**2).astype(np.float32)
        return np.array(found["seconds"]), dots

    def theirs(self, peer: faiss.Index, count: int | None = None) -> Timings:
        """Calls the C++ method directly, so that Python adds next to nothing."""
        queries = self.queries[:count]
        scores, rows = (
            np.empty((len(queries), K), np.float32),
            np.empty((len(queries), K), np.int64),
        )
        seconds = []
        for buffers in zip(queries, scores, rows, strict=True):
            query, best, labels = map(faiss.swig_ptr, buffers)
            start = time.perf_counter()
            peer.search_c(1, query, K, best, labels)  # type: ignore[attr-defined]
            seconds.append(time.perf_counter() - start)
        return np.array(seconds), np.einsum("qd,qkd->qk", queries, self.vectors[rows])

    @cached_property
    def sample(self) -> Floats:
        return self.vectors[:: max(1, len(self.vectors) // (SAMPLE * LISTS))].copy()

    @cached_property
    def centroids(self) -> Floats:
        """As FAISS would train them, once for all its IVF indexes.

        Its own have length 1, which would leave it nothing to gain from coding residuals.
        """
        means = faiss.Kmeans(self.vectors.shape[1], LISTS, niter=10, spherical=True)
        nearest_dots = means.train(self.sample)
        length = nearest_dots / len(self.sample)
        return np.asarray(length * np.asarray(means.centroids), np.float32)

    def peer(self, name: str) -> faiss.Index:
        """A FAISS index of the vectors, built on all threads and searched on one."""
        faiss.omp_set_num_threads(os.cpu_count() or 1)
        peer = faiss.index_factory(self.vectors.shape[1], name, faiss.METRIC_INNER_PRODUCT)
        if name.startswith("IVF"):
            faiss.extract_index_ivf(peer).quantizer.add(self.centroids)
        peer.train(self.sample)
        peer.add(self.vectors)
        faiss.omp_set_num_threads(1)
        return peer


def recall(dots: Floats, truth: Floats) -> float:
    """The share of hits that are as near as the last true neighbour, so that ties count."""
    return float((dots >= truth[:, -1:]).mean())


def mean_seconds(*runs: Callable[[], Timings]) -> list[float]:
    """For each run, the mean over the queries of their best times. The runs take turns."""
    rounds = [[run()[0] for run in runs] for _ in range(ROUNDS)]
    return [float(np.min(times, axis=0).mean()) for times in zip(*rounds, strict=True)]


def exact_search(searches: Searches) -> Table:
    peers = [partial(searches.theirs, searches.peer(name), EXACT_QUERIES) for name in EXACT_PEERS]
    ours, *theirs = mean_seconds(partial(searches.ours, "exact", EXACT_QUERIES), *peers)
    rows = [
        [f"FAISS `{name}`", milliseconds(seconds), ratio(seconds, ours)]
        for name, seconds in zip(EXACT_PEERS, theirs, strict=True)
    ]
    return Table(
        "Exact search",
        f"The {K} nearest of {len(searches.vectors):,} `look` vectors, on one thread, one query at "
        f"a time, beside faiss-cpu {faiss.__version__} on the same vectors.",
        ["search", "a query", "times as long"],
        [["`--exact`", milliseconds(ours), ""], *rows],
    )


def default_search(searches: Searches) -> Table:
    truth = searches.ours("exact", k=255)[1]
    rows = []
    for name, parameter, others in APPROXIMATE_PEERS:
        peer = searches.peer(name)

        def run(settings: str, peer: faiss.Index = peer) -> Timings:
            faiss.ParameterSpace().set_index_parameters(peer, settings)  # type: ignore[arg-type]
            return searches.theirs(peer)

        tuned = [least_effort(run, parameter, other, truth[:, :K]) for other in others]
        runs = [partial(run, settings) for settings, _ in tuned]
        ours, *theirs = mean_seconds(partial(searches.ours, "default"), *runs)
        tried = zip(theirs, tuned, strict=True)
        seconds, (settings, found) = min(tried, key=lambda one: (one[1][1] < RECALL, one[0]))
        times = [milliseconds(seconds), ratio(seconds, ours)]
        rows.append([f"FAISS `{name}`, `{settings}`", f"{found:.3f}", *times])
    default, pool = partial(searches.ours, "default"), partial(searches.ours, "default", k=255)
    ours, wide, exact = mean_seconds(default, pool, partial(searches.ours, "exact", EXACT_QUERIES))
    return Table(
        "Default search",
        f"As above, before re-ranking, for {len(truth):,} pictures that are not in the index. Ours "
        f"is as it comes. Each FAISS index gets its fastest settings with a recall of {RECALL}, "
        "chosen on these queries, and takes turns with ours for its ratio.",
        ["search", "recall", "a query", "times as long"],
        [
            ["default", f"{recall(default()[1], truth[:, :K]):.3f}", milliseconds(ours), ""],
            *rows,
            ["`--exact`", "1", milliseconds(exact), ratio(exact, ours)],
            ["the 255 to re-rank", f"{recall(pool()[1], truth):.3f}", milliseconds(wide), ""],
        ],
    )


def least_effort(
    run: Callable[[str], Timings], parameter: str, others: str, truth: Floats
) -> tuple[str, float]:
    """The settings, to within a twentieth, at which the recall is first met, and that recall."""

    def attempt(value: int) -> tuple[str, float]:
        settings = f"{parameter}={value},{others}".rstrip(",")
        return settings, recall(run(settings)[1], truth)

    low, high = 8, 32
    while (best := attempt(high))[1] < RECALL:
        if high >= 1024:
            return best
        low, high = high, 2 * high
    while high - low > max(1, high // 20):
        middle = (low + high) // 2
        if (tried := attempt(middle))[1] >= RECALL:
            high, best = middle, tried
        else:
            low = middle
    return best


def new_process(small: Path, large: Path) -> Table:
    queries = files_in(harness.collection(1000, seed=3))[:20]

    def searching(index: Path) -> float:
        return timed(lambda: [lookalike("search", query, "--index", index) for query in queries])

    few, many = race(partial(searching, small), partial(searching, large))
    return Table(
        "A new process",
        "The whole of `lookalike search`, with re-ranking, and the index in the page cache.",
        [f"{pictures_of(small):,} pictures", f"{pictures_of(large):,} pictures", "times as long"],
        [[milliseconds(few, len(queries)), milliseconds(many, len(queries)), ratio(many, few)]],
    )


def pictures_of(index: Path) -> int:
    return int(lookalike("status", "--index", index)[0]["images"])


def indexed(index: Path, *collections: Path) -> list[str]:
    """Index the collections, and give a row of figures."""
    for folder in collections:
        harness.evict(folder)
    command: list[harness.Argument] = ["index", *collections, "--index", index]
    start, before = harness.now(), os.times()
    peak = harness.peak_megabytes(*command)
    seconds, after = harness.now() - start, os.times()
    processor = sum(after[2:4]) - sum(before[2:4])

    idle = min(timed(lambda: lookalike(*command)) for _ in range(2))
    for path in index.rglob("*.neighbours"):
        path.unlink()
    listing = timed(lambda: lookalike(*command)) - idle
    count, folders = pictures_of(index), (index, index / "lookalike.derived")
    sizes = [sum(path.stat().st_size for path in files_in(folder)) for folder in folders]
    return [
        f"{count:,}",
        f"{count / seconds:,.0f}",
        f"{count / processor:,.0f}",
        f"{listing / (seconds - listing):.0%}",
        f"{peak:.0f} MB",
        *(f"{size / count:,.0f} bytes" for size in sizes),
    ]


def indexing(tenth: Path, million: Path) -> Table:
    first, rest = harness.collection(100_000), harness.collection(900_000, seed=2)
    columns = ["pictures", "a second", "a processor second", "neighbour lists add", "peak memory"]
    return Table(
        "Indexing a million pictures",
        "The whole `index` process, with `look`, on all cores, on the collection. The files are "
        "not in the page cache, where this machine will not keep a million. The time for the "
        "neighbour lists is what an update takes more when it must make them again. The last "
        "column is the part of the index that searches map into memory.",
        [*columns, "on disk, a picture", "mapped, a picture"],
        [indexed(tenth, first), indexed(million, first, rest)],
    )


def tables() -> Iterator[Table]:
    with harness.scratch() as folder:
        thousand, tenth, million = (Path(folder, name) for name in ("thousand", "tenth", "million"))
        yield indexing(tenth, million)
        lookalike("index", harness.collection(100_000) / "0000", "--index", thousand)
        yield new_process(thousand, million)
        searches = Searches.of(million)
        yield exact_search(searches)
        yield default_search(searches)
