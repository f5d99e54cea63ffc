"""Threads, signals, forks and the command."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lookalike

posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals, `flock` or `fork`")


def test_progress_is_reported_on_the_calling_thread(paths):
    calls = []
    lookalike.describe(paths, progress=lambda *call: calls.append((threading.get_ident(), *call)))
    assert calls[-1] == (threading.get_ident(), "describing", 60, 60)
    with pytest.raises(ZeroDivisionError):
        lookalike.describe(paths, progress=lambda *_: 1 / 0)


@posix
def test_ctrl_c_ends_a_job_and_other_threads_run_meanwhile(index, folder):
    import fcntl

    waiting = threading.Event()

    def press():
        waiting.wait()
        os.kill(os.getpid(), signal.SIGINT)

    # With the writer's lock taken, `add` warns that it waits. Then only the signal can end it, and
    # only a free GIL can send that.
    with (index.folder / "lookalike.derived/writer.lock").open() as lock, warnings.catch_warnings():
        fcntl.flock(lock, fcntl.LOCK_EX)
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", lookalike.LookalikeWarning)
        warnings.showwarning = lambda *_: waiting.set()
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=press, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            index.add(folder)
        signal.signal(signal.SIGINT, previous)
    assert index.add(folder).unchanged == 60


@pytest.mark.filterwarnings("ignore:waiting for")
def test_many_threads_may_add_and_search(tmp_path, folder, paths):
    index = lookalike.Index(tmp_path)

    def work(path):
        index.add(folder)
        return index.search(path)[0].path

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(work, paths[:12])) == paths[:12]


@posix
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_has_threads_of_its_own(index, paths):
    vectors, hits = lookalike.describe(paths), index.search(paths[0])

    def child():
        np.testing.assert_array_equal(lookalike.describe(paths), vectors)
        np.testing.assert_array_equal(lookalike.describe(paths[0]), vectors[0])
        assert index.search(paths[0]) == hits

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(300)
    assert process.exitcode == 0
    assert index.search(paths[0]) == hits


def test_results_do_not_depend_on_threads(paths):
    expected = lookalike.describe(paths)
    lookalike.set_threads(1)
    try:
        np.testing.assert_array_equal(lookalike.describe(paths), expected)
        np.testing.assert_array_equal(lookalike.describe(paths[0]), expected[0])
    finally:
        lookalike.set_threads(None)


def test_the_command_has_its_exit_status_and_loads_no_numpy(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "lookalike", "status", "--index", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "there is no index" in done.stderr
    assert "numpy" not in done.stderr
