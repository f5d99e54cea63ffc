"""What several tests do on the page."""

from playwright.sync_api import expect


def log_in(page, server):
    """In a tab that shows the page already, and so loads it again."""
    with page.expect_event("load"):
        page.evaluate("(token) => { location.hash = `token=${token}`; }", server.token)


def hits(page):
    return page.locator(".hit .caption span")


def open_search(page, server, name):
    page.goto(f"{server.url}/#/search?like={server.id_of(name)}")
    expect(hits(page)).to_have_count(60)


def open_duplicates(page):
    page.get_by_role("link", name="Duplicates").click()
    page.get_by_role("button", name="Find duplicates").click()
    expect(page.get_by_role("heading", name="Group 1 of 5")).to_be_visible()


def wait_for_first(page, routes):
    """Playwright calls a route's handler only while it is asked to wait."""
    for _ in range(15_000):
        if routes:
            return
        page.wait_for_timeout(10)
    raise TimeoutError("no request came")
