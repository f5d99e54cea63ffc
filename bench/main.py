"""Run benchmark topics, print their tables, and put them on the benchmarks page."""

from __future__ import annotations

import argparse
import datetime
import importlib
import os
import platform
import re
from pathlib import Path

from harness import ROOT

PAGE = ROOT / "docs" / "benchmarks.md"


def topics() -> list[str]:
    """The modules here that define `tables`."""
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return [path.stem for path in modules if re.search(r"^def tables\(", path.read_text(), re.M)]


def machine() -> str:
    """The processor and the date."""
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    vectors = [f", {label}" for label in ("AVX512F", "AVX2") if f" {label.lower()} " in text]
    processor = name[1] if name else platform.machine()
    return f"{processor}, {os.cpu_count()} cores{''.join(vectors[:1])}, {datetime.date.today()}"


def publish(topic: str, text: str) -> None:
    """Replace the topic's section of the page."""
    start, end = f"<!-- {topic} -->\n", f"<!-- /{topic} -->\n"
    before, found, rest = PAGE.read_text().partition(start)
    after = rest.partition(end)[2]
    PAGE.write_text(before + ("" if found else "\n") + start + text + end + after)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"{', '.join(topics())}; default: indexing")
    parser.add_argument("--all", action="store_true", help="run every topic")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    arguments = parser.parse_args()
    for topic in topics() if arguments.all else arguments.topics or ["indexing"]:
        if topic not in topics():
            parser.error(f"there is no topic {topic}")
        text = f"From `bench/run {topic}` ({machine()}).\n\n"
        for table in importlib.import_module(topic).tables():
            print(table.markdown(), flush=True)
            text += table.markdown() + "\n"
        if arguments.write:
            publish(topic, text)


if __name__ == "__main__":
    main()
