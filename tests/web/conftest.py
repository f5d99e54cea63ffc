"""A real server on loopback over the demo's pictures, and a real browser."""

import http.client
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("LOOKALIKE_PROGRAM", ROOT / "target" / "release" / "lookalike")
# In seconds. Only a test that fails waits this long.
PATIENCE = 150


class Server:
    def __init__(self, folder, *options):
        self.pictures, self.holding = folder / "pictures", folder / "holding"
        self.index = folder / "index"
        self.start("--port", "0", *options)

    def start(self, *options):
        arguments = ["--index", self.index, "--move-to", self.holding, *options]
        command = [PROGRAM, "serve", self.pictures, "--json", *arguments]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        ready = json.loads(self.process.stdout.readline())
        self.url, self.token = ready["url"], ready["token"]
        self.address = urlsplit(self.url).netloc
        self.wait_for("indexing")

    def send(self, method, path, body=None, **headers):
        """The response, with its body read. A header that is None is left out."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE)
        connection.request(method, path, body, {k: v for k, v in headers.items() if v is not None})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def json(self, path, body=None):
        response = self.send("GET" if body is None else "POST", path, body)
        assert response.status == 200, response.body
        return json.loads(response.body)

    def wait_until(self, holds):
        """The first answer of /api/activity of which something holds."""
        deadline = time.monotonic() + PATIENCE
        while not holds(activity := self.json("/api/activity")):
            assert time.monotonic() < deadline, activity
            time.sleep(0.05)
        return activity

    def wait_for(self, job):
        assert self.wait_until(lambda activity: not activity[job]["stage"])[job]["error"] is None

    def run(self, *arguments):
        """Runs the command line on the same index."""
        subprocess.run([PROGRAM, *arguments, "--index", self.index], check=True)

    def id_of(self, name):
        ids = ",".join(map(str, self.json("/api/library")))
        pictures = self.json(f"/api/pictures?ids={ids}")
        return next(picture["id"] for picture in pictures if Path(picture["path"]).name == name)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.stdout.close()
        return self.process.wait(PATIENCE)

    def restart(self, *options):
        assert self.stop() == 0
        self.start("--port", str(urlsplit(self.url).port), *options)


@pytest.fixture(scope="session")
def demo_pictures(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    lines = subprocess.check_output([PROGRAM, "demo", "--json"], env=environment).splitlines()
    pictures = Path(json.loads(lines[0])["path"]).parents[1]
    # Threads drew them in any order, and dates decide the grid's order and the copy to keep.
    for date, path in enumerate(sorted(pictures.rglob("*.jpg")), 1_500_000_000):
        os.utime(path, (date, date))
    return pictures


@pytest.fixture
def server(demo_pictures, tmp_path, request):
    """Its parameter, if it has one, is a list of further options."""
    shutil.copytree(demo_pictures, tmp_path / "pictures")
    time.sleep(0.011)  # A file that changed in the last 10 ms is read again by the next update.
    server = Server(tmp_path, *getattr(request, "param", []))
    yield server
    assert server.stop() == 0


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        assert "CI" not in os.environ, "CI must have chromium"
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        expect.set_options(timeout=1000 * PATIENCE)
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def expected():
    """A test lists here the console errors that it causes, by a part of their text."""
    return []


@pytest.fixture
def page(browser, server, expected):
    """A page that is logged in. Errors in its console, and outside requests, fail the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, faults = context.new_page(), []
    context.set_default_timeout(1000 * PATIENCE)

    def judge(message):
        # A file may be moved while its picture is on its way, which the page expects.
        gone = "404" in message.text and "/api/pictures/" in message.location["url"]
        if message.type == "error" and not gone and not any(s in message.text for s in expected):
            faults.append(message.text)

    page.on("console", judge)
    page.on("pageerror", faults.append)
    ours = (server.url, f"blob:{server.url}")
    page.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
    page.goto(f"{server.url}/#token={server.token}")
    expect(page.get_by_role("heading", name="69 pictures")).to_be_visible()
    yield page
    context.close()
    assert faults == []
