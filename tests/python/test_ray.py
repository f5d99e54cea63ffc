"""Ray, on a cluster of two nodes that listens only on loopback."""

import contextlib
import fcntl
import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest
import ray
import ray.data
from ray._common.usage.usage_lib import usage_stats_enabled
from ray.cluster_utils import Cluster

import lookalike
import lookalike.ray
from lookalike.ray._layout import Layout
from lookalike.ray._start import private

MEMORY = 100 << 20

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:ray")


def our_processes():
    return psutil.Process().children(recursive=True)


def assert_only_loopback():
    sockets = []
    for process in our_processes():
        with contextlib.suppress(psutil.NoSuchProcess):
            sockets += process.net_connections("inet")
    hosts = {end.ip for socket in sockets for end in (socket.laddr, socket.raddr) if end}
    assert hosts
    assert hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def until(found):
    deadline = time.monotonic() + 300
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def working_on(file):
    """Our workers that have the file open."""
    for process in our_processes():
        with contextlib.suppress(psutil.NoSuchProcess):
            if str(file) in (opened.path for opened in process.open_files()):
                return process
    return None


def test_a_private_ray_starts_by_itself_and_describes(tmp_path, paths, monkeypatch):
    for name in ("RAY_ADDRESS", "RAY_USAGE_STATS_ENABLED"):
        monkeypatch.delenv(name, raising=False)
    (pictures := tmp_path.resolve() / "pictures").mkdir()
    shutil.copy(paths[0], pictures / "a.jpg")
    (pictures / "b.jpg").write_text("not a picture")
    shutil.copy(paths[1], pictures / os.fsdecode(b"caf\xe9.jpg"))
    try:
        lookalike.ray.describe(pictures).write_parquet(str(tmp_path / "out"))
        assert_only_loopback()
        assert not usage_stats_enabled()
        arrays = np.stack([lookalike.read(path) for path in paths[:2]])
        held = lookalike.ray.describe(ray.data.from_numpy(arrays), column="data").take_all()
    finally:
        ray.shutdown()
    good, bad, odd = pq.read_table(tmp_path / "out").sort_by("path").to_pylist()
    np.testing.assert_array_equal([good["vector"], odd["vector"]], lookalike.describe(paths[:2]))
    assert (good["width"], good["height"], good["error"]) == (160, 120, None)
    assert bad["vector"] is None
    assert bad["error"]
    assert odd["path_bytes"].endswith(b"caf\xe9.jpg")
    np.testing.assert_array_equal([row["vector"] for row in held], lookalike.describe(arrays))


@pytest.fixture
def cluster():
    with private():
        cluster = Cluster()
        try:
            cluster.add_node(num_cpus=1, object_store_memory=MEMORY, include_dashboard=False)
            cluster.add_node(num_cpus=1, object_store_memory=MEMORY)
            lookalike.ray.start(cluster.address)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()


def test_shards_outlive_a_killed_worker_and_answer_as_one_index(cluster, tmp_path, drawing):
    paths = drawing(pictures := tmp_path.resolve() / "pictures", 1200)
    paths += [str(shutil.copy(paths[0], pictures / f"copy{at}.jpg")) for at in range(3)]
    (pictures / "bad.jpg").write_text("not a picture")
    root, layout = tmp_path.resolve() / "shards", Layout(4, "look", None)

    # A first run has done a part. The next is held up at one shard's lock, and killed there.
    lookalike.ray.build_index(pictures / "class0", root, shards=4)
    lock = layout.folders(root)[1] / "lookalike.derived/writer.lock"
    with ThreadPoolExecutor() as threads, lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        build = threads.submit(lookalike.ray.build_index, pictures, root)
        until(lambda: working_on(lock)).send_signal(signal.SIGKILL)
    report = build.result()
    assert (report.images, report.added) == (1203, 903)
    assert [Path(file.path).name for file in report.skipped] == ["bad.jpg"]
    shards = [lookalike.Index(folder, create=False) for folder in layout.folders(root)]
    assert sorted(path for shard in shards for path in shard.vectors()[0]) == sorted(paths)
    assert all(shard.check().ok for shard in shards)

    single = lookalike.Index(tmp_path / "single")
    single.add(pictures)
    searches = [{"images": path} for path in paths[::100] + paths[-2:]] + [
        {"images": lookalike.read(paths[5]), "k": 400},
        {"images": paths[7], "rerank": False, "min_similarity": 0.7},
        {"images": paths[7], "within": pictures / "class1"},
        {"images": paths[7], "region": (0, 0, 100, 100)},
        {"images": paths[1:3], "unlike": paths[9]},
    ]
    # Each bound leaves out some of the first hits, and others must take their places.
    for images in (paths[7], paths[1:3]):
        similarities = sorted(hit.similarity for hit in single.search(images, 40))
        searches += [{"images": images, "min_similarity": similarities[at]} for at in (20, 30)]
    with lookalike.ray.ShardedIndex(root) as sharded:
        assert_only_loopback()
        for search in searches:
            assert sharded.search(**search, exact=True) == single.search(**search, exact=True)
        until(lambda: working_on(layout.folders(root)[0] / "lookalike.sqlite")).kill()
        assert sharded.search(paths[4]) == single.search(paths[4])

        Path(paths[4]).unlink()
        report = lookalike.ray.build_index(pictures, root)
        assert (report.images, report.added, report.removed) == (1202, 0, 1)
        assert paths[4] not in [hit.path for hit in sharded.search(paths[5], k=1300)]
    with pytest.raises(lookalike.UsageError, match="has 4 shards"):
        lookalike.ray.build_index(pictures, root, shards=5)


def test_an_unfinished_index_is_not_searched(tmp_path):
    Layout(2, "look", None).write(tmp_path)
    with pytest.raises(lookalike.UsageError, match="unfinished"):
        lookalike.ray.ShardedIndex(tmp_path)
