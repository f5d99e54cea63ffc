"""One search by a file through each interface, for each kind of picture."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import harness
import odd_inputs as odd
import python_api
from harness import EXAMPLES, IMAGES, Table, files_in, lookalike, milliseconds, race, ratio, timed
from server import Client, serving

QUERIES = 5


def in_rust(index: str, folder: Path) -> float:
    """The seconds of the searches in the driver's second pass."""
    jobs = f"{python_api.SEARCH}\n" * 2
    output = subprocess.check_output([EXAMPLES / "api_speed", index, folder], input=jobs, text=True)
    return float(sum(json.loads(output.splitlines()[-1])))


def searches(index: str, client: Client, folder: Path) -> list[str]:
    from lookalike import Index

    files, search = files_in(folder), Index(index).search

    def upload(path: Path) -> None:
        assert client.send("search", path.read_bytes())[0] == 200

    def in_a_process(path: Path) -> None:
        lookalike("search", path, "--index", index, "--threads", 1)

    def each(one: Callable[[Path], object]) -> float:
        return timed(lambda: list(map(one, files)))

    others = (partial(each, search), partial(each, upload), partial(each, in_a_process))
    rust, *times = race(partial(in_rust, index, folder), *others, rounds=3)
    return [milliseconds(rust, len(files)), *(ratio(seconds, rust) for seconds in times)]


def tables() -> Iterator[Table]:
    python_api.install()
    from lookalike import set_threads

    set_threads(1)
    rows = []
    with harness.scratch() as index:
        lookalike("index", IMAGES / "corel5k", "--index", index)
        with serving(index, "--threads", "1") as ready:
            Client(ready).wait()
            for kind in odd.KINDS:
                with harness.scratch() as folder:
                    for path in files_in(kind.folder())[:QUERIES]:
                        Path(folder, path.name).hardlink_to(path)
                    rows.append([kind.name, *searches(index, Client(ready), Path(folder))])
    yield Table(
        "Every interface",
        "A search of `corel5k` by a file, on one thread: Rust's time, and how many times as long "
        "the others take. HTTP uploads the file over loopback, and the command line starts a "
        "process for each search.",
        ["query", "Rust", "Python", "HTTP", "command line"],
        rows,
    )
