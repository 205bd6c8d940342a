"""Every page, the player, a lesson and the homework, in each of the three browser engines."""

from urllib.parse import parse_qs, urlparse

import pytest
from drivers import CONTROL, ENTER, RIGHT, eventually
from relay import Relay

import explorer_core as ex
from benchmarks.measuring import PAGES
from explorer_core.course import shelf
from explorer_core.course.homework.marking import EXERCISES, exercise_for

INPUT = ".bar .input input"
NEW_ENGINES = pytest.mark.parametrize("driver", ["firefox", "webkit"], indirect=True)
ALL_ENGINES = pytest.mark.parametrize("driver", ["chromium", "firefox", "webkit"], indirect=True)


def plays(driver, weights, step):
    """``weights`` [output, source] are the enlarged head's."""
    driver.click(f'.chip[data-step="{step - 1}"]')
    driver.press(RIGHT)
    driver.wait(".chip.now", f"node.dataset.step === '{step}'")
    assert f"{weights[step].max():.2f} went to" in driver.wait(".map footer")
    assert f"source token {weights[step].argmax()}" in driver.wait(".map footer")
    assert driver.wait(".map", "node.getBoundingClientRect().height") > 150


@NEW_ENGINES
def test_the_player_copy_link_and_the_offline_page(driver, server, load, tmp_path):
    text, off = "4 July 1776", [ex.AblateHead(1, 0)]
    weights = ex.decode(load("date-transformer"), text, edits=off).cross_attention[0, 2]
    driver.open(f"{server}/?model=date-transformer")
    driver.wait(".head")
    driver.click(INPUT)
    driver.press(CONTROL + "a", *text)  # and no Enter
    driver.click('[aria-label="Switch L1 H0 off"]')
    assert driver.wait(".head.off .name") == "L1 H0 off"
    driver.wait(".card.chosen", "node.textContent.includes('edited')")
    driver.settle()
    driver.click('[aria-label="Enlarge L0 H2"]')
    plays(driver, weights, 5)

    driver.click(".share summary")
    driver.click("[data-copy]")
    assert driver.wait(".copied") == "Copied."
    driver.click("[data-send=download]")
    saved = tmp_path / "date-transformer.html"
    eventually(lambda: saved.exists() and saved.read_text("utf-8").rstrip().endswith("</html>"))
    driver.click(INPUT)
    driver.press(CONTROL + "a", CONTROL + "v")
    link = driver.wait(INPUT, "node.value.startsWith('http') && node.value")
    assert parse_qs(urlparse(link).query) == {
        "model": ["date-transformer"],
        "text": [text],
        "edit": ["ablate layer=1 head=0 kind=cross"],
        "head": ["0.2"],
        "step": ["5"],
    }

    driver.open(saved.as_uri())
    assert "Edited: cross-attention L1 H0 off" in driver.wait("body", "node.innerText")
    assert "L0 H2" in driver.wait(".map header")
    plays(driver, weights, 8)


@NEW_ENGINES
def test_every_page_draws_all_of_its_parts(driver, server):
    for page in PAGES:
        driver.open(f"{server}/{page}")
        driver.settle()
        assert "Error" not in driver.wait("body", "node.innerText"), page


def answer(driver, exercise):
    for at, (blank, filled) in enumerate(zip(exercise.blanks, exercise.solution, strict=True), 1):
        place = f".exercise .blank:nth-child({at})"
        for index in blank.chosen(filled) if blank.options else ():
            driver.click(f"{place} button:nth-child({index + 1})")
        if not blank.options:
            driver.click(f"{place} input")
            driver.press(*filled, ENTER)


@ALL_ENGINES
def test_a_class_gets_to_the_end_through_a_drop_and_a_restart(driver, server, replica, load):
    with Relay(server) as relay:
        driver.open(f"{relay.address}/?model=en-fr-attention")
        driver.settle()
        with relay.cut():
            driver.wait(".offline")
            driver.click(INPUT)
            driver.press(CONTROL + "a", *"The cat sleeps.", ENTER)
        driver.wait(".card.chosen .output", "node.textContent.includes('Le chat dort')")

        driver.click("a[href$='/lesson']")
        steps = shelf.offered()[0][0].steps
        for index, step in enumerate(steps):
            driver.wait_for_text(".options", step.options[0].text)
            driver.settle()
            with relay.cut(then=replica, only_if=index == 2):
                right = [option.right for option in step.options].index(True)
                driver.click(f".options button:nth-child({right + 1})")
            driver.wait_for_text(".reply", "Right.")
            driver.settle()
            if step is not steps[-1]:
                driver.click(".st-key-question .primary")
        driver.wait_for_text("body", f"You predicted {len(steps)} of {len(steps)}")

        driver.open(f"{relay.address}/homework")
        driver.click(".course-row input")
        driver.press(*"Ada", ENTER)
        for number, name in enumerate(EXERCISES, 1):
            exercise = exercise_for("Ada", name, load)
            driver.wait_for_text(".exercise", exercise.brief)
            driver.settle()
            with relay.cut(then=server, only_if=number == 2):
                answer(driver, exercise)
            driver.wait_for_text("[data-send=download]", f"({number} of 8 solved)")
            if number < len(EXERCISES):
                driver.click(".marked button")
