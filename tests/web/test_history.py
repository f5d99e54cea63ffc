"""The browser's Back button."""

import pytest
from playwright.sync_api import expect
from steps import open_search


def test_back_leaves_a_search_once_its_large_view_is_closed(page, server):
    open_search(page, server, "city-1.jpg")
    page.locator(".hit img").first.click()
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.go_back()
    expect(page.get_by_role("heading", name="69 pictures")).to_be_visible()


def test_a_link_to_a_large_view_closes_onto_its_search(page, server):
    page.goto(f"{server.url}/#/search?like={server.id_of('city-1.jpg')}&view=1")
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("heading", name="city-1.jpg")).to_be_visible()


def test_back_closes_the_list_of_folders(page, server):
    open_search(page, server, "city-1.jpg")
    page.get_by_role("button", name="All folders").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize("view", ["library", "search"])
def test_back_returns_to_the_same_place(page, server, view):
    if view == "search":
        open_search(page, server, "city-1.jpg")
    page.evaluate("scrollTo(0, 700)")
    page.get_by_role("link", name="Status").dispatch_event("click")
    expect(page.get_by_text("The index follows these.")).to_be_visible()
    assert page.evaluate("scrollY") == 0
    page.go_back()
    expect(page.locator("html")).to_have_js_property("scrollTop", 700)
