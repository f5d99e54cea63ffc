"""The HTTP API and its guards, on the test's own server."""

import contextlib
import io
import json
import os
import re
import socket
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from PIL import Image

MEBIBYTE = 1 << 20
PATIENCE = 150


def announce_upload(server, length):
    """A connection that has sent the head of an upload, and none of its body."""
    address = urlsplit(server.url)
    connection = socket.create_connection((address.hostname, address.port), timeout=PATIENCE)
    head = (
        f"POST /api/search HTTP/1.1\r\nHost: {server.address}\r\nExpect: 100-continue\r\n"
        f"Authorization: Bearer {server.token}\r\nContent-Length: {length}\r\n\r\n"
    )
    connection.sendall(head.encode())
    return connection


def status_of(connection):
    return int(connection.recv(4096).split()[1])


def test_an_upload_gives_ranked_hits(server):
    picture = server.pictures / "dunes" / "dunes-4.jpg"
    hits = server.json("/api/search?k=5", picture.read_bytes())["hits"]
    assert [hit["rank"] for hit in hits] == [1, 2, 3, 4, 5]
    assert (hits[0]["path"], hits[0]["score"]) == (str(picture), 1)
    assert all("dunes" in hit["path"] for hit in hits)
    assert server.json(f"/api/search?k=5&like={hits[0]['id']}")["hits"] == hits


def test_it_listens_on_loopback_with_a_long_token(server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+", server.url)
    assert re.fullmatch("[0-9a-f]{32}", server.token)
    assert server.token.encode() not in server.send("GET", "/").body


def test_every_route_needs_the_token(server):
    paths = server.json("/api/openapi.json")["paths"] | {"/api/openapi.json": ["get"]}
    assert len(paths) > 15
    for path, methods in paths.items():
        for method in methods:
            for given in (None, "Bearer ", f"Bearer {server.token[:-1]}", f"Basic {server.token}"):
                target = path.replace("{id}", "1")
                assert server.send(method.upper(), target, Authorization=given).status == 401


def test_other_hosts_and_origins_are_refused(server):
    port = urlsplit(server.url).port
    for path in ("/", "/api/status"):
        for host in (f"pictures.example:{port}", f"127.0.0.1.example:{port}", ""):
            assert server.send("GET", path, Host=host).status == 403
        for origin in ("http://pictures.example", "null", f"http://127.0.0.1:{port + 1}"):
            assert server.send("GET", path, Origin=origin).status == 403
        assert server.send("GET", path, Host=f"localhost:{port}").status == 200
        assert server.send("GET", path, Origin=server.url).status == 200


def test_every_answer_carries_a_strict_policy(server):
    for path in ("/", "/main.js", "/api/pictures/1/thumbnail", "/nothing"):
        response = server.send("GET", path)
        policy = response.getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert response.getheader("X-Content-Type-Options") == "nosniff"


def test_errors_are_json_with_the_right_status(server):
    picture = server.pictures / "city" / "city-1.jpg"
    for method, path, body, status in (
        ("GET", str(picture), None, 404),
        ("GET", "/api/pictures/..%2Fcity-1.jpg/preview", None, 400),
        ("GET", "/api/pictures/99999/thumbnail", None, 404),
        ("GET", "/api/search", None, 400),
        ("GET", "/api/search?like=1&k=many", None, 400),
        ("GET", "/api/search?like=1&k=1001", None, 400),
        ("GET", "/api/search?like=1&region=9000,0,5,5", None, 400),
        ("GET", "/api/search?like=1&method=sift", None, 400),
        ("GET", "/api/search?like=1&method=look+subject", None, 409),
        ("DELETE", "/api/search", None, 405),
        ("POST", "/api/search", b"no picture", 422),
        ("POST", "/api/moves", {"groups": [7]}, 404),
        ("POST", "/api/moves", {"groups": "all"}, 422),
    ):
        response = server.send(method, path, body)
        assert (path, response.status) == (path, status)
        assert json.loads(response.body)["error"]


def test_too_many_bytes_or_pixels_are_refused_from_the_header(server):
    with announce_upload(server, 128 * MEBIBYTE + 1) as connection:
        assert status_of(connection) == 413

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 90_000, 90_000, 8, 2, 0, 0, 0))
    png = b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(b"\0")) + chunk(b"IEND")
    assert server.send("POST", "/api/search", png).status == 413


def test_uploads_past_the_budget_are_refused_while_other_requests_go_on(server):
    connections = [announce_upload(server, 128 * MEBIBYTE) for _ in range(4)]
    assert [status_of(connection) for connection in connections] == [100] * 4
    with announce_upload(server, 1000) as connection:
        assert status_of(connection) == 503
    assert server.json("/api/search?like=1")["hits"]
    for connection in connections:
        connection.close()


@pytest.mark.skipif(sys.platform != "linux", reason="it holds the index's lock with flock")
def test_requests_past_the_queue_are_refused(server):
    import fcntl
    import select

    # While the test holds this lock, a first search by a fresh state cannot finish.
    with (server.index / "lookalike.derived/files.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        revision = server.json("/api/activity")["revision"]
        (server.pictures / "city" / "city-1.jpg").unlink()
        server.wait_until(lambda activity: activity["revision"] != revision)
        address = urlsplit(server.url)
        request = (
            f"GET /api/search?like={server.id_of('city-3.jpg')} HTTP/1.1\r\n"
            f"Host: {server.address}\r\nAuthorization: Bearer {server.token}\r\n\r\n"
        )
        waiting = [socket.create_connection((address.hostname, address.port)) for _ in range(129)]
        for connection in waiting:
            connection.sendall(request.encode())
        [refused], _, _ = select.select(waiting, [], [], PATIENCE)
        assert status_of(refused) == 503
    waiting.remove(refused)
    assert {status_of(connection) for connection in waiting} == {200}
    for connection in [*waiting, refused]:
        connection.close()


@pytest.mark.skipif(sys.platform != "linux", reason="only there are the cores shared")
@pytest.mark.parametrize("server", [["--threads", "1"]], indirect=True)
def test_indexing_and_answering_share_the_cores_that_are_allowed(server):
    cores = set()
    for thread in Path(f"/proc/{server.process.pid}/task").iterdir():
        with contextlib.suppress(ProcessLookupError):  # An idle thread may end.
            cores |= os.sched_getaffinity(int(thread.name))
    assert len(cores) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it makes a symbolic link")
def test_indexing_goes_on_after_an_error(server, tmp_path):
    lock = server.index / "lookalike.derived/writer.lock"
    (tmp_path / "loop").symlink_to(lock.name)
    (tmp_path / "loop").rename(lock)
    (server.pictures / "city" / "city-1.jpg").unlink()
    server.wait_until(lambda activity: lock.name in (activity["indexing"]["error"] or ""))
    lock.unlink()
    (server.pictures / "city" / "city-3.jpg").unlink()
    server.wait_until(lambda _: len(server.json("/api/library")) == 67)
    server.wait_for("indexing")


def test_a_move_respects_a_mark_made_on_the_command_line_meanwhile(server):
    server.send("POST", "/api/duplicates")
    server.wait_for("finding_copies")
    groups = server.json("/api/duplicates")["groups"]
    [group] = [group for group in groups if group["files"][1]["relation"] == "identical"]
    pair = [file["path"] for file in group["files"]]
    for option, moved in (("--not-copies", 0), ("--unmark", 1)):
        server.run("duplicates", option, *pair)
        assert server.json("/api/moves", {"groups": [group["id"]]})["moved"] == moved


def test_a_large_png_has_its_thumbnail_before_it_is_asked_for(server, tmp_path):
    Image.new("RGB", (2000, 1000), "teal").save(tmp_path / "large.png")
    (tmp_path / "large.png").rename(server.pictures / "large.png")
    server.wait_until(lambda _: len(server.json("/api/library")) == 70)
    large, small = server.id_of("large.png"), server.id_of("city-1.jpg")
    server.pictures.rename(server.pictures.with_name("unplugged"))
    thumbnail = server.send("GET", f"/api/pictures/{large}/thumbnail").body
    assert Image.open(io.BytesIO(thumbnail)).size == (320, 160)
    assert server.send("GET", f"/api/pictures/{small}/thumbnail").status == 404


@pytest.fixture
def group(server):
    """A group of three copies."""
    picture = min(server.pictures.rglob("*.jpg"))
    for tail in (b"1", b"2"):
        (server.pictures / f"{tail.decode()}.jpg").write_bytes(picture.read_bytes() + tail)
    server.run("index")
    server.send("POST", "/api/duplicates")
    server.wait_for("finding_copies")
    return next(one for one in server.json("/api/duplicates")["groups"] if len(one["files"]) > 2)


def test_a_move_keeps_a_marked_file_in_its_place(server, group):
    mark = {"picture": group["files"][1]["picture"]["id"], "marked": True}
    assert server.send("PUT", f"/api/duplicates/{group['id']}/mark", mark).status == 200
    assert server.json("/api/moves", {"groups": [group["id"]]})["moved"] == 1
    after = next(one for one in server.json("/api/duplicates")["groups"] if len(one["files"]) > 2)
    assert [file["path"] for file in after["files"]] == [file["path"] for file in group["files"]]


@pytest.mark.skipif(sys.platform != "linux", reason="it holds the index's lock with flock")
@pytest.mark.parametrize("server", [["--threads", "1"]], indirect=True)
def test_decisions_that_wait_for_a_move_hold_up_nothing_else(server, group):
    import fcntl

    lock = server.index / "lookalike.derived/writer.lock"
    with ThreadPoolExecutor(4) as pool, lock.open() as writer:
        fcntl.flock(writer, fcntl.LOCK_EX)
        moves = [
            pool.submit(server.json, "/api/moves", {"groups": [group["id"]]}) for _ in range(4)
        ]
        server.wait_until(lambda activity: "waiting" in (activity["moving"]["note"] or ""))
        assert server.json("/api/search?like=1")["hits"]
    assert sum(move.result()["moved"] for move in moves) == 2


def test_a_mark_holds_when_another_keeper_is_chosen(server, group):
    first, copy, third = (file["picture"]["id"] for file in group["files"][:3])
    route = f"/api/duplicates/{group['id']}"

    def marked(part, body):
        files = json.loads(server.send("PUT", f"{route}/{part}", body).body)["files"]
        return {file["picture"]["id"] for file in files if file["marked"]}

    assert marked("mark", {"picture": copy, "marked": True}) == {copy}
    assert marked("keeper", {"picture": third}) == {first, copy}
    server.json("/api/moves", {"groups": [group["id"]], "edited": True})
    assert all(Path(file["path"]).exists() for file in group["files"][:3])
    assert marked("mark", {"picture": copy, "marked": False}) == set()


def test_schemathesis_finds_no_server_error(server, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(server.json("/api/openapi.json")))
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    options = f"--checks {checks} --max-examples 20 --seed 1 --phases coverage,fuzzing"
    options += f" --suppress-health-check all --request-timeout {PATIENCE}"
    command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json"]
    command += ["--url", server.url, "--header", f"Authorization: Bearer {server.token}"]
    # Finished first, so that the groups' ids do not change under the requests.
    assert server.send("POST", "/api/duplicates").status == 202
    server.wait_for("finding_copies")
    command += ["--exclude-name", "POST /api/duplicates"]
    # That route starts a download, which the page's own test covers.
    command += ["--exclude-path", "/api/methods/subject", *options.split()]
    environment = os.environ | {"NO_PROXY": "127.0.0.1"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
