"""What every benchmark shares: the program, the pictures, timing, and the tables."""

from __future__ import annotations

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = (ROOT / os.environ.get("LOOKALIKE_SHARED", "../shared")).resolve()
IMAGES = SHARED / "images"
CACHE = Path(os.environ.get("LOOKALIKE_BENCH_CACHE", ROOT / "bench" / ".cache"))
PROGRAM = Path(os.environ.get("LOOKALIKE_PROGRAM", ROOT / "target" / "release" / "lookalike"))
# Small Rust programs that time the library itself.
EXAMPLES = PROGRAM.parent / "examples"
# On a busy machine, processor time is the steadier measure. Published figures use the clock.
BY_PROCESSOR_TIME = bool(os.environ.get("LOOKALIKE_BENCH_CPU"))

Argument = str | int | Path
Timer = Callable[[], float]
# The columns that `compared` fills.
COMPARED = ["ours", "reference", "its time", "as long"]


@dataclass(frozen=True)
class Table:
    """One table of the benchmarks page, with the way that it was measured."""

    title: str
    method: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        table = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
        return f"### {self.title}\n\n{self.method}\n\n{table}\n"


def lookalike(*arguments: Argument, **environment: str) -> list[dict[str, Any]]:
    """Run the program with --json, and return its lines."""
    command = [str(PROGRAM), "--json", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, env=os.environ | environment, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr.decode(errors='replace')}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def peak_megabytes(*arguments: Argument) -> float:
    """Run the program, and return its peak resident memory as GNU time reports it."""
    command = ["time", "--format=%M", str(PROGRAM), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def now() -> float:
    """Seconds on the clock, or of processor time here and in finished children."""
    if not BY_PROCESSOR_TIME:
        return time.perf_counter()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(job: Callable[[], object]) -> float:
    """The seconds that a job takes."""
    start = now()
    job()
    return now() - start


def race(*timers: Timer, rounds: int = 5) -> list[float]:
    """Each timer's best time. They take turns, so that noise falls on all alike."""
    times = [[timer() for timer in timers] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def compared(ours: Timer, reference: str, theirs: Timer, count: int = 1) -> list[str]:
    """Race the two, and give the cells of a row."""
    mine, other = race(ours, theirs, rounds=3)
    return [milliseconds(mine, count), reference, milliseconds(other, count), ratio(mine, other)]


def job(work: Callable[..., object], *arguments: object) -> Timer:
    """A timer for a call."""
    return partial(timed, partial(work, *arguments))


def run(*arguments: Argument) -> None:
    """Run a program, and drop what it prints."""
    subprocess.run(list(map(str, arguments)), capture_output=True, check=True)


def indexing(folder: Path, *arguments: Argument, threads: int = 1, **environment: str) -> float:
    """The seconds that the whole process takes to index a folder from nothing."""
    with scratch() as index:
        command = ("index", folder, "--index", index, "--threads", threads, *arguments)
        return timed(lambda: lookalike(*command, **environment))


def turbo_decoding(folder: Path, *, eighth: bool = False) -> float:
    """The seconds that libjpeg-turbo takes to decode a folder from memory, on one thread."""
    import cv2
    import numpy as np

    cv2.setNumThreads(1)
    # Freeing a large block makes glibc keep freed pages, which spares the peer page faults.
    np.empty(30 << 20, np.uint8)
    size = cv2.IMREAD_REDUCED_COLOR_8 if eighth else cv2.IMREAD_COLOR
    files = [np.fromfile(path, np.uint8) for path in files_in(folder)]

    def decode() -> None:
        for file in files:
            cv2.imdecode(file, size | cv2.IMREAD_IGNORE_ORIENTATION)

    return timed(decode)


def files_in(folder: Path) -> list[Path]:
    """Every file below a folder, sorted."""
    return sorted(path for path in folder.rglob("*") if path.is_file())


def evict(folder: Path) -> None:
    """Drop a folder's files from the page cache."""
    os.sync()
    for parent, _, names in os.walk(folder):
        for name in names:
            file = os.open(Path(parent, name), os.O_RDONLY)
            os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
            os.close(file)


def scratch() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder on the same disk as the cached inputs."""
    CACHE.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=CACHE)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """A folder of inputs, which `make` fills the first time."""
    folder, draft = CACHE / name, CACHE / f"{name}.partial"
    if not folder.exists():
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        make(draft)
        draft.rename(folder)
    return folder


def repeat(files: Iterable[tuple[str, bytes]], times: int, folder: Path) -> None:
    """Write each named file several times, with distinct trailing bytes."""
    for name, data in files:
        for copy in range(times):
            (folder / f"{copy:03}-{name}").write_bytes(data + copy.to_bytes(4, "big"))


def camera() -> Path:
    """110 distinct camera JPEGs."""
    files = ((path.name, path.read_bytes()) for path in files_in(IMAGES / "camera"))
    return cached("camera", lambda folder: repeat(files, 10, folder))


def collection(count: int, seed: int = 1) -> Path:
    """Small distinct JPEGs, as make_collection.py writes them."""

    def make(folder: Path) -> None:
        tool = SHARED / "tools" / "make_collection.py"
        arguments = (tool, IMAGES, folder, "--count", count, "--seed", seed)
        subprocess.run([sys.executable, *map(str, arguments)], check=True)

    return cached(f"collection-{count}-{seed}", make)


def ratio(slower: float, faster: float) -> str:
    """How many times as long the first took."""
    return f"{slower / faster:.2f}x"


def milliseconds(seconds: float, count: int = 1) -> str:
    """The time for each of `count` things, to about three digits."""
    each = 1000 * seconds / count
    return f"{each:,.{0 if each >= 100 else 1 if each >= 10 else 2 if each >= 1 else 3}f} ms"
