"""The lessons and the homework, from start to end, as a student goes through them."""

import csv

from playwright.sync_api import expect

from explorer_core.cli import main
from explorer_core.course import shelf
from explorer_core.course.homework.marking import EXERCISES, exercise_for

PICTURE = ".st-key-course-picture :is(svg, canvas, .card)"
PHONE = {"width": 390, "height": 800}


def options(page):
    return page.get_by_role("group", name="Your prediction").get_by_role("button")


def test_the_lessons_run_to_their_ends_with_the_network_off(visit, offline_server):
    user = visit(offline_server)
    page = user.open("lesson")
    for lesson in shelf.offered()[0]:
        for index, step in enumerate(lesson.steps, 1):
            expect(page.get_by_role("heading", name=f"{index}. {step.title}")).to_be_visible()
            expect(page.locator(".reply")).to_be_empty()
            if step.title.startswith("T5"):
                expect(page.get_by_text("models --download")).to_be_visible()
            else:
                expect(page.locator(PICTURE).filter(visible=True).first).to_be_visible()
            options(page).nth([option.right for option in step.options].index(True)).click()
            user.settle()
            expect(page.locator(".reply")).to_contain_text("Right.")
            expect(page.locator(".problem")).to_have_count(0)
            expect(page.locator(".st-key-question .primary")).to_be_in_viewport(ratio=1)
            if step is lesson.steps[-1]:
                expect(page.get_by_text(f"You predicted {index} of {index}")).to_be_visible()
            if step.name != "transformers.three-families":
                page.locator(".st-key-question .primary").click()
                user.settle()
    page.reload()
    expect(page.get_by_text("You predicted 7 of 7")).to_be_visible()


def test_on_a_phone_the_first_answer_counts_and_outlives_the_full_page(visit):
    user = visit()
    user.page.set_viewport_size(PHONE)
    page = user.open("lesson", lesson="vector.the-vector-is-the-message")
    user.click("button", "20%")
    order = [
        page.locator(f".st-key-{key}") for key in ("course-words", "course-picture", "question")
    ]
    tops = [part.bounding_box()["y"] for part in order]
    assert tops == sorted(set(tops))
    options(page).nth(1).click()
    expect(page.locator(".reply")).to_contain_text("That happens half-way")
    expect(page.locator(".card .output").last).to_have_text("1776-07-04")
    options(page).nth(2).click()
    expect(page.locator(".reply")).to_contain_text("Right.")
    user.click("button", "Open the full page")
    expect(page.locator(".edit-bar")).to_contain_text("4 July 1776")
    page.reload()
    user.click("button", "Back to the lesson")
    expect(page.locator(".reply")).to_contain_text("Right.")
    expect(page.get_by_role("button", name="Step 3: The vector")).to_have_class("answered")
    user.click("button", "Next")
    expect(page.get_by_role("heading", name="Arithmetic on c")).to_be_in_viewport()


def test_the_homework_is_solved_in_the_page_and_marked_by_the_command(
    visit, load, tmp_path, capsys
):
    user = visit()
    page = user.open("homework")
    user.type("Student 42", "[data-send=student]")
    for number, name in enumerate(EXERCISES, 1):
        exercise = exercise_for("student42", name, load)
        expect(page.get_by_text(exercise.brief)).to_be_visible()
        expect(page.locator(".marked")).to_contain_text("Not answered yet")
        for blank, filled in zip(exercise.blanks, exercise.solution, strict=True):
            for index in blank.chosen(filled) if blank.options else ():
                page.get_by_role("group", name=blank.label).locator("button").nth(index).click()
            if not blank.options:
                page.get_by_label(blank.label).fill(filled)
                page.keyboard.press("Enter")
        expect(page.locator(".marked")).to_contain_text("Solved.")
        if number < len(EXERCISES):
            page.locator(".marked button").click()
    expect(page.locator(".gallery .tile.off")).to_have_count(len(exercise.solution[0].split()))
    user.settle()
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="8 of 8 solved").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    main(["mark", str(tmp_path)])
    (row,) = csv.DictReader(capsys.readouterr().out[1:].splitlines())
    assert (row["student"], row["total"]) == ("Student 42", "8")
