"""Nothing is lost to a drop, a restart, a reload or a closed tab, and no link carries a student."""

import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect
from relay import Relay

from explorer_core.course.homework.marking import exercise_for

INPUT, NAME = ".bar .input input", ".course-row input:not([type])"
OUTPUT, OFF = ".card.chosen .output", "ablate layer=1 head=0 kind=cross"


@pytest.fixture
def relay(server):
    with Relay(server) as started:
        yield started


@pytest.fixture
def course_site(server, tmp_path):
    """On another site than the app, which is at localhost."""
    frame = f'<iframe src="{server}/homework" width=1250 height=700></iframe>'
    (tmp_path / "index.html").write_text(frame)
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def choices(page):
    return page.locator(".choices button")


def solve_the_first(user, student, load):
    user.type(student, NAME)
    for index in exercise_for(student, "month", load).solution[0].split():
        choices(user.page).nth(int(index)).click()
    expect(user.page.get_by_text("1 of 8 solved")).to_be_visible()
    user.settle()


def test_what_is_done_in_a_drop_is_shown_as_waiting_and_applied_once(visit, relay, server, replica):
    user = visit(relay.address)
    page = user.open()
    for then, text, date in (
        (server, "4 July 1776", "1776-07-04"),
        (replica, "1 May 2000", "2000-05-01"),
    ):
        with relay.cut(then):
            expect(page.locator(".offline")).to_contain_text("No connection")
            page.locator(INPUT).fill(text)
            page.keyboard.press("Enter")
            page.locator(".head", has_text="L0 H1").locator(".power").click()  # twice would undo it
            expect(page.locator(".card.chosen")).to_have_css("opacity", "0.35")
        expect(page.locator(OUTPUT)).to_contain_text(date)
        expect(page.locator(".offline")).to_be_empty()
        user.settle()
        assert (user.link["text"], "edit" in user.link) == ([text], then == server)


def test_the_first_action_after_a_restart_applies_to_the_view_on_screen(visit, relay, replica):
    user = visit(relay.address)
    page = user.open("attention", edit=OFF)
    user.type("4 July 1776")
    with relay.cut(replica):
        expect(page.locator(".offline")).to_contain_text("No connection")
    expect(page.locator(".offline")).to_be_empty()
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".edit-bar")).to_have_count(0)
    user.settle()
    assert user.link["text"] == ["4 July 1776"] and "edit" not in user.link


def test_a_reload_overtakes_neither_a_click_nor_typing(visit):
    user = visit()
    user.page.add_init_script(path=Path(__file__).with_name("latency.js"))
    page = user.open(edit=OFF)
    page.get_by_role("button", name="Reset").click()
    page.reload()
    page.wait_for_url(lambda url: "edit" not in url)
    user.own_lines(model="date-gru").fill("1 May 2000\n")
    page.keyboard.type("4 July 1776")
    page.reload()
    expect(page.locator("textarea")).to_have_value("1 May 2000\n4 July 1776")


def test_each_name_has_a_sheet_that_outlives_the_tab_and_no_link_holds(visit, server, load):
    user = visit()
    page = user.open("homework")
    solve_the_first(user, "Ada Lovelace", load)
    user.type("Alan", NAME)
    expect(page.get_by_text("0 of 8 solved")).to_be_visible()
    expect(page.locator(".choices [aria-pressed=true]")).to_have_count(0)
    user.go("Start here")
    page.locator(".options button").first.click()
    user.go("Live decoding")
    for link in (page.url, user.copied_link()):
        query = parse_qs(urlparse(link).query)
        assert query.pop("lesson") == ["vector.reading-one-token-at-a-time"]
        assert set(query) <= {"model", "text", "head", "step"}

    page.close()
    page = user.context.new_page()
    page.goto(f"{server}/homework?student=Ada")
    expect(page.locator(NAME)).to_have_value("")
    page.locator(NAME).fill("ada lovelace")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 8 solved")).to_be_visible()


def test_two_tabs_keep_each_others_answers(visit, server, load):
    user = visit()
    other = user.context.new_page()
    other.goto(f"{server}/homework?exercise=blend")
    other.locator(NAME).fill("Ada")
    other.keyboard.press("Enter")
    user.open("homework")
    solve_the_first(user, "Ada", load)
    choices(other).nth(int(exercise_for("Ada", "blend", load).solution[0])).click()
    for page in (other, user.page):
        expect(page.get_by_text("2 of 8 solved")).to_be_visible()


def test_a_course_sites_frame_is_reloaded_and_a_hand_in_moves_to_another_device(
    visit, course_site, load, tmp_path
):
    page = visit().context.new_page()
    page.goto(course_site)
    inside = page.frame_locator("iframe")
    inside.locator(NAME).fill("रीमा")
    page.keyboard.press("Enter")
    for index in exercise_for("रीमा", "month", load).solution[0].split():
        choices(inside).nth(int(index)).click()
    page.reload()
    with page.expect_download() as download:
        inside.get_by_role("button", name="1 of 8 solved").click()
    download.value.save_as(handed_in := tmp_path / "new.json")

    page = visit().open("homework")
    (old := tmp_path / "old.json").write_text("{")
    page.get_by_label("Load a hand-in").set_input_files(old)
    expect(page.get_by_text("That file was not loaded. It is damaged")).to_be_visible()
    page.get_by_label("Load a hand-in").set_input_files(handed_in)
    expect(page.get_by_text("1 of 8 solved")).to_be_visible()
    expect(page.locator(NAME)).to_have_value("रीमा")
    answers = {name: exercise_for("राम", name, load, 1).solution for name in ("month", "steer")}
    old.write_text(json.dumps({"format_version": 1, "student": "राम", "answers": answers}))
    page.get_by_label("Load a hand-in").set_input_files(old)
    expect(page.get_by_text("2 of 8 solved")).to_be_visible()
