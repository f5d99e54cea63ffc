"""Runs the code of docs/recipes.md."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PAGE = Path(__file__).resolve().parents[2] / "docs/recipes.md"
START, FAISS, PGVECTOR = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)


@pytest.fixture
def postgresql(monkeypatch):
    """A server of its own on loopback, from the programs in `LOOKALIKE_POSTGRESQL`."""
    if not (programs := os.environ.get("LOOKALIKE_POSTGRESQL")):
        assert os.environ.get("CI") != "true", "LOOKALIKE_POSTGRESQL is not set"
        pytest.skip("set LOOKALIKE_POSTGRESQL to the `bin` folder of a PostgreSQL with pgvector")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    for name, value in {"HOST": "127.0.0.1", "PORT": port, "USER": "postgres"}.items():
        monkeypatch.setenv(f"PG{name}", str(value))
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as data:
        shutil.chown(data, user or os.geteuid())

        def run(program, *arguments):
            command = [Path(programs) / program, "--pgdata", data, *arguments]
            subprocess.run(command, user=user, cwd=data, check=True)

        run("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8")
        run("pg_ctl", "start", "--log", f"{data}/log", "-o", "-h 127.0.0.1 -k ''")
        yield
        run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def follow(index, paths, tmp_path, monkeypatch):
    """Runs a recipe, and checks that it finds what the index does."""

    def follow(recipe):
        monkeypatch.chdir(tmp_path)
        Path("my.index").symlink_to(index.folder)
        shutil.copy(paths[7], "cat.jpg")
        names = {}
        exec(START + recipe, names)
        assert names["nearest"] == [hit.path for hit in index.search(paths[7], 10, rerank=False)]

    return follow


def test_faiss(follow):
    follow(FAISS)


def test_pgvector(follow, postgresql):
    follow(PGVECTOR)
