"""The HTTP API under load, beside the library and libjpeg-turbo."""

from __future__ import annotations

import http.client
import json
import random
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import harness
from harness import Table, milliseconds, ratio, timed

CLIENTS, SECONDS, SCREEN, BROWSER_CONNECTIONS = 8, 60, 44, 6


class Client:
    """One kept-alive connection."""

    def __init__(self, ready: dict[str, str]) -> None:
        self.connection = http.client.HTTPConnection(ready["url"].removeprefix("http://"))
        self.headers = {"Authorization": f"Bearer {ready['token']}"}

    def send(self, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        self.connection.request(
            "GET" if body is None else "POST", f"/api/{path}", body, self.headers
        )
        response = self.connection.getresponse()
        return response.status, response.read()

    def json(self, path: str) -> Any:
        return json.loads(self.send(path)[1])

    def is_busy(self, job: str = "indexing") -> bool:
        return bool(self.json("activity")[job]["stage"])

    def wait(self, job: str = "indexing", pause: float = 0.1) -> None:
        while self.is_busy(job):
            time.sleep(pause)


@contextmanager
def serving(index: str, *arguments: str | Path) -> Iterator[dict[str, str]]:
    command = [harness.PROGRAM, "serve", "--json", "--port", "0", "--index", index, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield json.loads(process.stdout.readline())
        finally:
            process.send_signal(signal.SIGINT)


def under_load(index: str) -> Table:
    upload = harness.files_in(harness.IMAGES / "corel1k")[0].read_bytes()
    with serving(index, "--method", "subject") as ready:
        ids = Client(ready).json("library")

        def browse(seed: int) -> list[tuple[int, float]]:
            client, choose, answers = Client(ready), random.Random(seed).choice, []
            deadline = time.monotonic() + SECONDS
            while time.monotonic() < deadline:
                for path, body in (
                    (f"search?method=look&like={choose(ids)}", None),
                    ("search?method=look", upload),
                    (f"pictures/{choose(ids)}/thumbnail", None),
                    (f"pictures?ids={choose(ids)}", None),
                ):
                    start = time.perf_counter()
                    answers.append((client.send(path, body)[0], time.perf_counter() - start))
            return answers

        with ThreadPoolExecutor(CLIENTS) as pool:
            answers = [answer for some in pool.map(browse, range(CLIENTS)) for answer in some]
        indexing = "yes" if Client(ready).is_busy() else "no"
    cuts = statistics.quantiles((seconds for _, seconds in answers), n=100)
    failed = sum(status != 200 for status, _ in answers)
    return Table(
        "The server under load",
        f"100,000 pictures, to which `subject` is being added. For {SECONDS} s, {CLIENTS} clients "
        "on loopback each search by id, search by upload, and fetch a thumbnail and a picture's "
        "facts, without a pause.",
        ["requests", "failed", "median", "99th percentile", "still indexing at the end"],
        [[f"{len(answers):,}", failed, milliseconds(cuts[49]), milliseconds(cuts[98]), indexing]],
    )


def by_id(index: str) -> list[str]:
    with serving(index) as ready:
        client = Client(ready)
        client.wait()
        ids = random.Random(1).sample(client.json("library"), 1000)
        example = [str(harness.EXAMPLES / "time_search"), index]
        library = float(subprocess.check_output([*example, *map(str, ids)]))
        times = [timed(lambda: [client.send(f"search?like={id}") for id in ids]) for _ in range(3)]
    ours = min(times) / len(ids)
    reference = f"`Index::search`, {milliseconds(library)}"
    return ["search by id, 100,000 pictures", milliseconds(ours), reference, ratio(library, ours)]


def fetch_screen(folder: Path, threads: int) -> float:
    """The seconds for a first screen of thumbnails, from a new server with a new index."""
    count = len(harness.files_in(folder))
    with harness.scratch() as index, serving(index, folder, "--threads", str(threads)) as ready:
        Client(ready).wait()
        # Sorted by name, each run of 11 files holds every camera once.
        pictures = Client(ready).json(f"pictures?ids={','.join(map(str, range(1, count + 1)))}")
        ids = [picture["id"] for picture in sorted(pictures, key=lambda picture: picture["path"])]

        def fetch(part: int) -> None:
            client = Client(ready)
            for id in ids[part:SCREEN:BROWSER_CONNECTIONS]:
                assert client.send(f"pictures/{id}/thumbnail")[0] == 200

        with ThreadPoolExecutor(BROWSER_CONNECTIONS) as pool:
            return timed(lambda: list(pool.map(fetch, range(BROWSER_CONNECTIONS))))


def first_screen(threads: int) -> list[str]:
    folder = harness.camera()
    share = SCREEN / len(harness.files_in(folder)) / threads
    ours, turbo = harness.race(
        lambda: fetch_screen(folder, threads),
        lambda: harness.turbo_decoding(folder, eighth=True) * share,
    )
    name = f"{SCREEN} uncached camera thumbnails"
    reference = f"libjpeg-turbo at 1/8 on {threads} cores, {milliseconds(turbo)}"
    return [name, milliseconds(ours), reference, ratio(turbo, ours)]


def tables() -> Iterator[Table]:
    with harness.scratch() as index:
        harness.lookalike("index", harness.collection(100_000), "--index", index)
        yield Table(
            "The idle server",
            "Over loopback, with the client's own time included. The thumbnails come from a new "
            "server over six connections, as a browser fetches them; libjpeg-turbo's time is one "
            "thread's, halved.",
            ["request", "time", "reference", "as fast"],
            [by_id(index), first_screen(2)],
        )
        yield under_load(index)
