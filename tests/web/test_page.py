"""The web page, in Chromium."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect
from steps import hits, log_in, open_duplicates, open_search


def test_a_click_searches_and_back_returns(page):
    assert "token" not in page.url
    tile = page.locator(".grid img").first
    expect(tile).to_have_attribute("alt", "sunset-8.jpg")
    expect(tile).to_have_js_property("naturalWidth", 320)
    tile.click()
    expect(hits(page).first).to_contain_text("sunset")
    page.reload()
    expect(hits(page).first).to_contain_text("sunset")

    page.locator(".hit img").first.click()
    view = page.get_by_role("dialog")
    expect(view.get_by_role("heading", name="Why it matched")).to_be_visible()
    expect(view.locator(".swatches")).to_have_count(2)
    page.keyboard.press("ArrowRight")
    expect(view.locator("h2")).to_have_text(hits(page).nth(1).inner_text())
    page.go_back()
    expect(view).to_have_count(0)
    page.go_back()
    expect(page.get_by_role("heading", name="69 pictures")).to_be_visible()


def test_an_upload_that_no_browser_shows_is_searched_by_region(page, server, tmp_path):
    pair = Image.new("RGB", (960, 320))
    pair.paste(Image.open(server.pictures / "bricks" / "bricks-3.jpg"), (0, 0))
    pair.paste(Image.open(server.pictures / "flowers" / "flowers-5.jpg"), (480, 0))
    pair.save(tmp_path / "pair.tiff")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Search by picture").click()
    chooser.value.set_files(tmp_path / "pair.tiff")
    expect(page.locator(".frame img")).to_have_js_property("naturalWidth", 960)

    box = page.locator(".frame").bounding_box()
    for start, end, found in ((0.01, 0.49, "bricks-3.jpg"), (0.51, 0.99, "flowers-5.jpg")):
        page.mouse.move(box["x"] + start * box["width"], box["y"] + 1)
        page.mouse.down()
        page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"], steps=3)
        with page.expect_response(lambda response: "region=" in response.url):
            page.mouse.up()
        expect(hits(page).first).to_have_text(found)


@pytest.mark.parametrize("way", ["drop", "paste"])
def test_a_file_that_is_dropped_or_pasted_is_searched_by(page, server, way):
    files = page.evaluate_handle(
        """(bytes) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], "mine.jpg"));
            return files;
        }""",
        list((server.pictures / "dunes" / "dunes-4.jpg").read_bytes()),
    )
    if way == "drop":
        page.dispatch_event("main", "dragover", {"dataTransfer": files})
        expect(page.locator("#drop")).to_be_visible()
        page.dispatch_event("#drop", "drop", {"dataTransfer": files})
    else:
        paste = "(clipboardData) => dispatchEvent(new ClipboardEvent('paste', { clipboardData }))"
        page.evaluate(paste, files)
    expect(page.get_by_role("heading", name="mine.jpg")).to_be_visible()
    expect(hits(page).first).to_have_text("dunes-4.jpg")
    expect(page.locator("#drop")).to_be_hidden()


def test_feedback_changes_the_list(page, server):
    open_search(page, server, "sunset-1.jpg")
    before = hits(page).all_inner_texts()
    page.get_by_role("button", name=f"Less like this: {before[0]}").click()
    expect(hits(page).filter(has_text=before[0])).to_have_count(0)

    kind = next(name for name in before[25:] if "-2" not in name).split("-")[0]
    name = next(name for name in before if name.startswith(kind))
    page.get_by_role("button", name=f"More like this: {name}").click()
    expect(hits(page).filter(has_text=name)).to_have_count(0)

    def last_place(names):
        return max(at for at, name in enumerate(names) if name.startswith(kind))

    assert last_place(hits(page).all_inner_texts()) < last_place(before) - 2
    page.get_by_role("button", name=f"Unmark {before[0]}").click()
    expect(hits(page).filter(has_text=before[0])).to_have_count(1)


def test_a_search_is_limited_to_a_folder(page, server):
    open_search(page, server, "sunset-1.jpg")
    page.get_by_role("button", name="All folders").click()
    page.get_by_label("Find a folder").fill("dunes")
    page.get_by_role("dialog").get_by_role("link", name=re.compile("^dunes")).click()
    expect(hits(page)).to_have_text([re.compile("dunes")] * 8)


def test_subject_is_added_and_set_beside_look(page, server):
    open_search(page, server, "city-1.jpg")
    page.get_by_role("button", name="Add subject").click()
    page.get_by_label("Side by side with").select_option("look")
    expect(page.locator(".hits")).to_have_count(2)
    page.get_by_label("Balance between look and subject").fill("0")
    expect(page.locator(".hits").first.locator(".tag")).to_have_text(
        page.locator(".hits").last.locator(".tag").all_inner_texts()
    )


def test_duplicates_are_reviewed_moved_and_put_back_by_keyboard(page, server):
    copy, original = server.pictures / "copies/city-2-copy.jpg", server.pictures / "city/city-2.jpg"
    open_duplicates(page)
    names = page.locator(".member strong")
    for number in range(2, 6):
        if "city" in names.first.inner_text():
            break
        page.keyboard.press("ArrowDown")
        expect(page.get_by_role("heading", name=f"Group {number} of 5")).to_be_visible()
    expect(names).to_have_text([original.name, copy.name])

    def press(key, route):
        with page.expect_response(f"**/{route}") as answer:
            page.keyboard.press(key)
        assert answer.value.ok
        expect(page.locator(".review")).to_have_attribute("aria-busy", "false")

    page.keyboard.press("f")
    expect(page.get_by_role("heading", name=f"Copy: {copy.name}")).to_be_visible()
    page.keyboard.press("f")
    expect(page.get_by_role("heading", name=f"Keeper: {original.name}")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    press("k", "keeper")
    expect(names).to_have_text([copy.name, original.name])
    press("m", "moves")
    assert copy.exists() and not original.exists()
    assert [path.name for path in server.holding.rglob("*.jpg")] == [original.name]
    press("u", "undo")
    assert original.read_bytes() == copy.read_bytes()

    mark = page.get_by_role("heading", name="Marked as not a copy")
    for marked in (1, 0):
        press("n", "mark")
        expect(mark).to_have_count(marked)
    server.run("duplicates", "--not-copies", original, copy)
    expect(mark).to_have_count(1)
    page.get_by_role("button", name="Look again").click()
    expect(page.get_by_role("heading", name=re.compile("of 4$"))).to_be_visible()


def test_nothing_overflows_a_phone(page, server):
    page.get_by_role("link", name="Status").click()
    expect(page.locator(".grid")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 700})
    search = f"search?like={server.id_of('beach-1.jpg')}"
    for view, ready in (("library", ".grid img"), (search, ".hit img"), ("status", ".rows")):
        page.goto(f"{server.url}/#/{view}")
        expect(page.locator(ready).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    open_duplicates(page)
    expect(page.get_by_role("button", name="Move the copies away")).to_be_in_viewport(ratio=1)


def test_a_region_of_an_indexed_picture_leaves_that_picture_out(page, server):
    page.goto(f"{server.url}/#/search?like={server.id_of('dunes-4.jpg')}&region=0,0,400,300")
    expect(hits(page)).to_have_count(60)
    assert "dunes-4.jpg" not in hits(page).all_inner_texts()


def test_the_focus_stays_near_a_control_that_goes_away(page, server):
    open_duplicates(page)
    expect(page.locator(".review")).to_be_focused()
    open_search(page, server, "city-1.jpg")
    page.get_by_role("link", name="Search by").first.press("Enter")
    expect(page.locator(".results")).to_be_focused()


def test_a_failed_job_says_why_until_it_is_dismissed(page, server, tmp_path, expected):
    expected += ["net::ERR_", "401"]
    server.restart("--weights", tmp_path)
    log_in(page, server)
    open_search(page, server, "city-1.jpg")
    for _ in range(2):
        page.get_by_role("button", name="Add subject").click()
        expect(page.get_by_role("alert")).to_contain_text("Adding subject")
        page.get_by_role("button", name="Dismiss").click()
        expect(page.locator("#problems")).to_be_empty()
