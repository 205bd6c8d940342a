"""A lecturer's own lesson: copied from the app, presented to two phones, and handed out."""

import csv
import shutil
from html import escape
from pathlib import Path

import pytest
from playwright.sync_api import expect
from relay import Relay

from benchmarks.serving import serving
from explorer_core.catalog.hub import store
from explorer_core.cli import main
from explorer_core.course import reader, shelf
from explorer_core.ui.lecture import draw

LESSON = Path(__file__).parents[1] / "data" / "lesson.md"
PHONE = {"width": 390, "height": 800}
DRAWN = ":is(.chip, .board .cell, .circuit, .hm image, .curves .mark-line, canvas)"
SMALLEST_TYPE = """() => Math.min(...[...document.querySelectorAll(".slide *")]
  .filter((node) => node.checkVisibility({ visibilityProperty: true }) && node.tagName !== "title"
    && [...node.childNodes].some((child) => child.data?.trim()))
  .map((node) => parseFloat(getComputedStyle(node).fontSize) * (node.getScreenCTM?.().a ?? 2)))"""


@pytest.fixture(scope="module")
def hall(browser, tmp_path_factory):
    """The host's address, and the one by which the room reaches the same server."""
    home = tmp_path_factory.mktemp("hall")
    shutil.copy(LESSON, home)
    with (
        serving("--lessons", str(home), HOME=str(home)) as server,
        Relay(server.address, proxy=True) as room,
    ):
        yield server.address, room.address


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    path = tmp_path_factory.mktemp("handout") / "lesson.html"
    assert main(["lesson", str(LESSON), "--export", str(path)]) == 0
    return path


@pytest.fixture(scope="module")
def our_handouts(tmp_path_factory, downloaded):
    downloaded(store.T5)
    folder, lessons = tmp_path_factory.mktemp("ours"), shelf.offered()[0]
    for lesson in lessons:
        assert main(["lesson", lesson.name, "--export", str(folder / f"{lesson.name}.html")]) == 0
    return [(lesson, folder / f"{lesson.name}.html") for lesson in lessons]


def test_it_is_presented_with_two_keys_while_two_phones_vote(visit, hall):
    own, room = hall
    screen, ada, browsing = visit(own, "no-preference").page, visit(room).page, visit(room)
    screen.set_viewport_size({"width": 1920, "height": 1080})
    screen.goto(f"{own}/present?lesson=lesson")
    for phone in (ada, browsing.page):
        phone.set_viewport_size(PHONE)
    ada.goto(f"{room}/vote")
    ben = browsing.open().frame_locator(".ballot-sheet iframe")  # who joined the app itself
    expect(ada.get_by_role("heading")).to_have_text("You have joined")

    def press(key, phase):
        screen.keyboard.press(key)
        expect(screen.locator(f".at-{phase} .scene")).to_have_attribute("aria-busy", "false")

    press("PageDown", "picture")
    expect(screen.get_by_role("button", name="Play")).to_be_visible()
    screen.get_by_role("textbox").fill("9 June 1815")
    screen.keyboard.press("Enter")
    expect(screen.locator(".lane.encoder")).to_contain_text("June")
    press("PageUp", "join")
    press("PageDown", "picture")
    press("PageDown", "animation")
    expect(screen.get_by_role("button", name="Pause")).to_be_visible()
    press("PageDown", "question")
    for phone, letter in ((ada, "A"), (ben, "B"), (ada, "B")):
        phone.get_by_role("button", name=f"{letter} ").click()
        expect(phone.get_by_role("status")).to_contain_text(f"Your vote for {letter} is counted")
    expect(screen.locator(".count b")).to_have_text("2 votes")
    expect(screen.locator(".votes")).to_have_count(0)
    screen.reload()
    ada.reload()
    expect(screen.locator(".count b")).to_have_text("2 votes")
    press("PageDown", "tally")
    expect(screen.locator(".votes")).to_have_text(["0", "2"])
    press("PageDown", "answer")
    expect(screen.locator(".tally .right")).to_contain_text("1776-07-04")
    expect(screen.locator(".scene-outputs b")).to_have_text(["2026-12-25", "1776-07-04"])
    expect(ada.get_by_role("status")).to_contain_text("You were right")
    expect(ada.get_by_role("button").first).to_be_disabled()
    assert screen.evaluate(SMALLEST_TYPE) >= 24

    for phase in ("picture", "question"):
        press("PageDown", phase)
    expect(ben.get_by_role("button").last).to_contain_text("<script>alert(1)</script>")
    for phase in ("tally", "answer", "picture", "picture", "picture", "end"):
        press("PageDown", phase)
        expect(screen.locator(".failed")).to_have_count(0)
    with screen.expect_download() as download:
        screen.get_by_role("link", name="Download the votes").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["option"], row["votes"]) for row in rows] == [
        ("2026-12-25", "0"),
        ("1776-07-04", "2"),
    ]


def test_only_the_host_presents_and_the_code_leads_to_the_ballot(visit, hall):
    own, room = hall
    student = visit(room)
    proxied = {"X-Forwarded-For": "192.0.2.1"}  # the relay adds it only to a connection's first
    for path in ("present", "lecture-votes.csv", "lecture-poll", "lecture-scene"):
        assert student.page.request.post(f"{own}/{path}", data={}, headers=proxied).status == 403
    assert student.page.request.get(f"{room}/lecture-ballot").status == 400  # it has no cookie
    page = student.open("lesson", lesson="lesson.words-only")
    expect(page.locator(".prose")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.get_by_role("link", name="Vote")).to_be_visible()
    expect(page.get_by_role("link", name="Present")).to_have_count(0)
    join = page.request.get(f"{own}/lecture-join", params={"at": "https://example.org/a/present"})
    assert join.json()["address"] == "https://example.org/a/vote"


def test_a_copied_figure_is_a_step_and_a_button_hands_the_lesson_out(visit, hall, tmp_path):
    user = visit(hall[0])
    user.context.grant_permissions(["clipboard-read"])
    page = user.open("attention", model="date-transformer", text="9 June 1815", head="0.2")
    shown = page.locator(".js-plotly-plot").first.evaluate("plot => plot._fullData[0].z[0][0]")
    page.locator(".chart .opens-menu").first.click()
    page.get_by_role("button", name="Copy as a lesson step").click()
    expect(page.locator(".copied-step")).to_contain_text("Copied.")
    (path := tmp_path / "mine.md").write_text(
        "# Mine\n" + page.evaluate("navigator.clipboard.readText()")
    )
    (step,) = reader.read(path).steps
    first, *_ = draw(step.presets[0].picture).figure.numbers(None)
    assert first["weight"] == pytest.approx(shown, abs=1e-3) and len(step.options) == 2

    user.open("lesson", lesson="lesson.a-beam")
    expect(page.locator(".st-key-course-picture svg").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as one file").click()
    assert "Dates, in five steps" in download.value.path().read_text("utf-8")


def test_a_cells_story_an_edits_label_and_a_subscript_keep_their_shape(visit, hall, handout):
    page = visit(hall[0]).page
    hidden = "node => node.scrollWidth - node.clientWidth + node.scrollHeight - node.clientHeight"
    page.goto(handout.as_uri())
    page.get_by_role("button", name="Look inside").click()
    expect(page.locator(".story li")).to_have_count(3)
    for box in (".panels", ".panel.inside", ".story"):
        assert page.locator(box).evaluate(hidden) <= 1

    page.goto(f"{hall[0]}/present?lesson=attention#positions/answer")
    assert page.locator(".role.edited span").evaluate(hidden) <= 1
    page.goto(f"{hall[0]}/present?lesson=lesson#words-only/picture")
    expect(page.locator("msub > :first-child")).to_have_css("font-size", "24.2px")
    expect(page.locator("msub > :last-child")).to_have_css("font-size", "16.94px")


@pytest.mark.parametrize("driver", ["chromium", "firefox", "webkit"], indirect=True)
def test_our_lessons_draw_every_step_and_answer_from_their_files(driver, our_handouts):
    def click(selector):  # by script, since a real pointer would take several times as long
        driver.wait(selector, "node.click() ?? true")
        driver.wait(f".scene[aria-busy=false] {DRAWN}", "node.getBoundingClientRect().width > 0")

    for lesson, path in our_handouts:
        driver.open(path.as_uri())
        for number, step in enumerate(lesson.steps, 1):
            click(f"nav button:nth-child({number})")
            driver.wait_for_text("h2", step.title)
            click(f".answers button:nth-child({[o.right for o in step.options].index(True) + 1})")
            driver.wait_for_text(".reply", "Right.")


def test_the_handout_plays_offline_on_a_phone_in_a_course_sites_frame(visit, hall, handout):
    user = visit(hall[0], "no-preference")
    user.context.set_offline(True)
    user.page.set_viewport_size(PHONE)
    content = escape(handout.read_text("utf-8"))
    size = 'width="370" height="780"'
    user.page.set_content(f'<iframe sandbox="allow-scripts" {size} srcdoc="{content}"></iframe>')
    frame = user.page.frame_locator("iframe")
    expect(frame.get_by_text("Typing an input of your own needs the app")).to_be_visible()
    expect(frame.locator(".counter")).not_to_have_text("read 1 of 17")
    frame.get_by_role("button", name="2026-12-25").click()
    expect(frame.locator(".reply")).to_contain_text("Not so. That would need")
    for drawn in (".plot .hm image", ".transport", ".curves svg path"):
        frame.get_by_role("button", name="Next", exact=True).click()
        expect(frame.locator(drawn).first).to_be_attached()
        assert frame.locator("html").evaluate("node => node.scrollWidth") <= 370
    frame.get_by_role("button", name="Next", exact=True).click()
    expect(frame.get_by_text("You predicted 0 of 2")).to_be_visible()
