"""The page while files change under it, and while the server stops and starts."""

import re

from PIL import Image
from playwright.sync_api import expect
from steps import hits, log_in, open_duplicates, open_search, wait_for_first


def test_new_pictures_and_skipped_files_arrive_and_names_stay_text(page, server):
    name = "<img src=x onerror=alert(1)>"
    page.on("dialog", lambda dialog: page.evaluate("console.error('a name ran')"))
    Image.new("RGB", (64, 48), "teal").save(server.pictures / f"{name}.jpg")
    (server.pictures / f"{name}.png").write_text("no picture")
    page.get_by_alt_text(f"{name}.jpg").click()
    expect(page.get_by_role("heading", name=f"{name}.jpg")).to_be_visible()
    page.get_by_role("link", name="Status").click()
    expect(page.get_by_text(f"{name}.png")).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)


def test_a_folder_that_goes_offline_shows_without_a_reload(page, server):
    page.get_by_role("link", name="Status").click()
    expect(page.get_by_text("The index follows these.")).to_be_visible()
    server.pictures.rename(server.pictures.with_name("unplugged"))
    expect(page.get_by_role("heading", name="Offline folders")).to_be_visible()


def test_tiles_follow_their_files(page, server):
    picture = page.get_by_alt_text("sunset-8.jpg")
    expect(picture).to_have_js_property("naturalWidth", 320)
    Image.new("RGB", (64, 48), "teal").save(server.pictures / "sunset" / "sunset-8.jpg")
    expect(picture).to_have_js_property("naturalWidth", 64)
    server.pictures.rename(server.pictures.with_name("unplugged"))
    expect(page.locator(".grid .tile").first).to_contain_text("offline")


def test_a_group_shows_that_its_keeper_is_gone(page, server):
    open_duplicates(page)
    next(server.pictures.rglob(page.locator(".keeper strong").inner_text())).unlink()
    expect(page.locator(".keeper")).to_contain_text("No longer in the library")


def test_a_deleted_picture_takes_its_mark_along(page, server, expected):
    expected.append("404")
    query, marked = server.id_of("city-1.jpg"), server.id_of("city-3.jpg")
    (server.pictures / "city" / "city-3.jpg").unlink()
    expect(page.get_by_role("heading", name="68 pictures")).to_be_visible()
    page.goto(f"{server.url}/#/search?like={query},{marked}")
    expect(page).to_have_url(re.compile(f"like={query}$"))
    expect(hits(page)).to_have_count(60)


def test_a_tab_forgets_the_groups_of_an_earlier_run(page, server, expected):
    expected += ["net::ERR_", "401"]
    open_duplicates(page)
    server.restart()
    page.context.new_page().goto(f"{server.url}/#token={server.token}")
    expect(page.get_by_role("button", name="Find duplicates")).to_be_visible()


def test_logging_in_again_keeps_the_search(page, server, expected):
    expected += ["net::ERR_", "401"]
    open_search(page, server, "city-1.jpg")
    server.restart()
    expect(page.get_by_role("heading", name="Open the link from your terminal")).to_be_visible()
    log_in(page, server)
    expect(page.get_by_role("heading", name="city-1.jpg")).to_be_visible()


def test_an_old_login_link_logs_nobody_out(page, server):
    other = page.context.new_page()
    other.goto(f"{server.url}/#token={'0' * 32}")
    expect(other.get_by_role("heading", name="69 pictures")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="69 pictures")).to_be_visible()


def test_a_slow_search_is_not_started_again_by_new_pictures(page, server):
    held = []
    page.route("**/api/search?*", lambda route: held.append(route))
    page.goto(f"{server.url}/#/search?like={server.id_of('city-1.jpg')}")
    wait_for_first(page, held)
    (server.pictures / "broken.png").write_text("no picture")
    expect(page.locator("#troubles")).to_have_text("1")
    [search] = held
    search.continue_()
    expect(hits(page)).to_have_count(60)


def test_a_late_answer_for_another_group_is_never_acted_on(page, server):
    open_duplicates(page)
    held, moves = [], []
    page.route("**/api/duplicates?*", lambda route: held.append(route))
    page.on("request", lambda request: "/api/moves" in request.url and moves.append(request))
    page.keyboard.press("ArrowDown")
    wait_for_first(page, held)
    page.go_back()
    with page.expect_request("**/api/duplicates?offset=0"):
        held[0].continue_()
    page.keyboard.press("m")
    expect(page.locator(".review")).to_have_attribute("aria-busy", "false")
    assert moves == []
