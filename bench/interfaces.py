"""The same jobs through each interface that offers them."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import harness
import odd_inputs as odd
import python_api
from harness import (
    EXAMPLES,
    IMAGES,
    Argument,
    Table,
    files_in,
    lookalike,
    milliseconds,
    race,
    ratio,
    timed,
)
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
        """The second pass, as in Rust."""
        return [timed(lambda: list(map(one, files))) for _ in range(2)][1]

    others = (partial(each, search), partial(each, upload), partial(each, in_a_process))
    rust, *times = race(partial(in_rust, index, folder), *others, rounds=3)
    return [milliseconds(rust, len(files)), *(ratio(seconds, rust) for seconds in times)]


def whole_jobs() -> Table:
    import lookalike as package

    folder = IMAGES / "corel1k"

    def in_python(work: Callable[[str], object]) -> float:
        with harness.scratch() as index:
            return timed(partial(work, index))

    def in_a_process(*arguments: Argument) -> float:
        return in_python(lambda index: lookalike(*arguments, "--index", index, "--threads", 1))

    def over_http(index: str, stages: list[str]) -> None:
        with serving(index, folder, "--threads", "1") as ready:
            client = Client(ready)
            client.wait(pause=0.01)
            for stage in stages:
                client.send("duplicates", b"")
                client.wait(stage, pause=0.01)

    jobs: list[tuple[list[Argument], Callable[[str], object], list[str] | None]] = [
        (["index"], lambda index: package.Index(index).add(folder), []),
        (["duplicates"], lambda index: package.Index(index).duplicates(folder), ["finding_copies"]),
        (["evaluate"], lambda _: package.evaluate(folder), None),
        (["classify", "--examples"], lambda _: package.cross_validate(folder), None),
    ]
    rows = []
    for words, call, stages in jobs:
        timers = [partial(in_a_process, *words, folder), partial(in_python, call)]
        if stages is not None:
            timers.append(partial(in_python, partial(over_http, stages=stages)))
        ours, *others = race(*timers, rounds=3)
        ratios = [ratio(seconds, ours) for seconds in others]
        rows.append([f"`{words[0]}`", milliseconds(ours), *ratios, *[""] * (stages is None)])
    return Table(
        "Whole jobs through every interface",
        "`corel1k` from nothing, on one thread: the time of the command line, which only calls "
        "the Rust library, and how many times as long the others take. HTTP includes starting "
        "and stopping the server.",
        ["job", "command line", "Python", "HTTP"],
        rows,
    )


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
        "A search through every interface",
        "A search of `corel5k` by a file, on one thread: Rust's time, and how many times as long "
        "the others take. HTTP uploads the file over loopback, and the command line starts a "
        "process for each search.",
        ["query", "Rust", "Python", "HTTP", "command line"],
        rows,
    )
    yield whole_jobs()
