"""Whatever is done, however fast, the page, the link and the downloads agree with a plain model."""

import csv
import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

import explorer_core as ex

INPUT = ".bar .input input"
TASKS = {"date": "Dates", "en-fr": "English → French"}
TEXTS = {
    "date": ["25 December 2026", "4 July 1776", "14 March 1879", "1 May 2000"],
    "en-fr": ["The house is blue.", "The cat sleeps.", "The dog sleeps."],
}
STARTS = {"date": ["19", "2"], "en-fr": ["Le", "Un"]}
PAGES = {"Live decoding": "/", "Attention heads": "/attention"}


@dataclass
class Expected:
    """What the app should do, written without any of its code."""

    task: str = "date"
    architecture: str = "transformer"
    texts: dict = field(default_factory=lambda: {task: some[0] for task, some in TEXTS.items()})
    off: list = field(default_factory=list)
    beam: int = 1
    page: str = "Live decoding"
    prefix: str = ""
    forced_on: str = ""

    def enter(self):
        """Typed text counts from Enter, or from whatever else is done next."""
        if self.texts[self.task] != self.forced_on:
            self.prefix = ""

    @property
    def model(self):
        return f"{self.task}-{self.architecture}"

    @property
    def link(self):
        edits = [f"ablate layer={layer} head={head} kind=cross" for layer, head in self.off]
        beam = [str(self.beam)] if self.beam > 1 else []
        link = {"model": [self.model], "text": [self.texts[self.task]], "beam": beam, "edit": edits}
        link["prefix"] = [self.prefix] if self.prefix else []
        return {key: values for key, values in link.items() if values}


def act(user, now, rng):
    """Do one thing, with a press that takes a person's time, and wait for nothing."""
    page, press = user.page, {"delay": rng.choice([0, 90])}
    kinds = ["type", "enter", "model", "task", "page", "panel", "beam", "force"]
    kinds += ["head"] * 5 if now.architecture == "transformer" else ["model"] * 2
    kinds += ["reset"] if now.off or (now.prefix and now.forced_on == now.texts[now.task]) else []
    kind = rng.choice(kinds)
    if kind not in ("type", "enter"):
        now.enter()
    if kind in ("type", "enter"):
        now.texts[now.task] = rng.choice(TEXTS[now.task])
        page.locator(INPUT).fill(now.texts[now.task])
        if kind == "enter":
            page.keyboard.press("Enter")
            now.enter()
    elif kind == "model":
        now.architecture = rng.choice(["gru", "attention", "transformer", "transformer"])
        heads = {"gru": [], "attention": [(0, 0)]}.get(now.architecture, now.off)
        now.off = [head for head in now.off if head in heads]
        page.locator(f"[data-send=model][data-value='\"{now.model}\"']").click(**press)
    elif kind == "task":
        now.task, now.off = next(task for task in TASKS if task != now.task), []
        now.prefix = ""
        page.get_by_role("button", name=TASKS[now.task]).click(**press)
    elif kind == "page":
        now.page = next(title for title in PAGES if title != now.page)
        page.get_by_role("link", name=now.page).click(**press)
        # The picker has another place on the other page.
        expect(page.locator(".bar .models")).to_have_count(int(now.page != "Live decoding"))
    elif kind == "panel":
        page.locator(".opens-editor summary").click(**press)
    elif kind == "beam":
        now.beam = rng.choice([1, 2, 3])
        expect(page.locator("html")).to_have_attribute("aria-busy", "false")
        user.edit("Search").get_by_role("slider").fill(str(now.beam))
    elif kind == "force":
        now.prefix, now.forced_on = rng.choice(STARTS[now.task]), now.texts[now.task]
        expect(page.locator("html")).to_have_attribute("aria-busy", "false")
        user.edit("Search").get_by_role("textbox").fill(now.prefix)
        page.keyboard.press("Enter")
    elif kind == "head":
        head = rng.randrange(2), rng.randrange(3)
        now.off = [old for old in now.off if old != head] if head in now.off else [*now.off, head]
        power = page.locator(".head, .tile", has_text="L{} H{}".format(*head)).locator(".power")
        power.click(**press)
    else:
        now.off, now.prefix = [], ""
        page.get_by_role("button", name="Reset").click(**press)
    return kind


def view_in(address):
    link = parse_qs(urlparse(address).query)
    return {key: link[key] for key in ("model", "text", "beam", "edit", "prefix") if key in link}


def compare(user, now, load):
    now.enter()
    page, text = user.page, now.texts[now.task]
    edits = [ex.AblateHead(*head) for head in now.off]
    wanted = ex.decode(load(now.model), text, beam=now.beam, prefix=now.prefix, edits=edits)
    with page.expect_download() as download:  # at once, while actions may still be on their way
        user.menu("Share", "the trace").click()
    saved = json.loads(Path(download.value.path()).read_bytes())
    assert (saved["model"], saved["source"], saved["edits"]) == (now.model, text, wanted.edits)
    assert saved["log_probs"] == pytest.approx(wanted.log_probs.tolist(), abs=1e-4)
    assert view_in(user.copied_link()) == now.link
    user.settle()
    assert (urlparse(page.url).path, view_in(page.url)) == (PAGES[now.page], now.link)
    expect(page.locator(INPUT)).to_have_value(text)
    expect(page.locator("[data-send=model][aria-pressed=true]")).to_have_attribute(
        "data-value", f'"{now.model}"'
    )
    active = [*wanted.edits, *([f"forced start “{now.prefix}”"] if now.prefix else [])]
    expect(page.locator(".active-edits button")).to_have_text([f"{name} ✕" for name in active])
    if now.page == "Live decoding":
        page.wait_for_function(
            "tokens => String(window.seq2seqPlayer?.data.output) === String(tokens)",
            arg=wanted.output_tokens,
        )
        page.get_by_label("Speed and downloads").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download as CSV").click()
        page.get_by_label("Speed and downloads").click()
        row = next(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))
        assert row.get("changes") == ("; ".join(active) or None)


@pytest.mark.parametrize(
    ("seed", "pauses", "slow"), [(1, [0], False), (2, [0, 300, 900], False), (3, [0, 300], True)]
)
def test_random_actions_end_where_a_plain_model_does(visit, load, seed, pauses, slow):
    user, now, rng = visit(), Expected(), random.Random(seed)
    if slow:
        user.page.add_init_script(path=Path(__file__).with_name("latency.js"))
    user.open()
    for _ in range(2):
        for _ in range(10):
            print(act(user, now, rng), now)
            user.page.wait_for_timeout(rng.choice(pauses))
        compare(user, now, load)


def test_opening_the_editor_edits_nothing_and_a_refusal_keeps_the_last_clamp(visit):
    user = visit()
    page = user.open(model="date-gru")
    user.edit("Blend")
    page.locator(".opens-editor summary").click()
    user.type("4 July 1776")
    user.type("14 March 1879")
    expect(page.locator(".card.chosen .output")).to_contain_text("1879-03-14")
    assert "edit" not in user.link
    user.edit("Gates")
    user.type("0,5", ".pane [name=value]")
    user.type("3", ".pane [name=value]")
    expect(page.locator(".notice")).to_contain_text("cannot be 3")
    assert user.link["edit"] == ["clamp side=encoder gate=update value=0.5"]
    for result in (".card.chosen", ".change"):
        page.locator(result).click(trial=True)  # nothing covers it


def test_each_press_of_back_undoes_one_thing(visit):
    user = visit()
    page = user.open(model="en-fr-transformer", text="You look tired tonight.")
    steps = [
        lambda: user.type("Can you help my friend?"),
        lambda: user.go("Search and scoring"),
        lambda: page.locator("button.ending").nth(2).click(),
    ]
    seen = []
    for step, sign in zip(steps, (".player", ".tree", ".edit-bar"), strict=True):
        seen.append(page.url)
        step()
        expect(page.locator(sign)).to_be_visible()
        user.settle()
    page.go_back()
    expect(page.locator(".node.finished")).to_have_count(4)
    page.go_forward()
    expect(page.locator(".edit-bar")).to_contain_text("forced start")
    for address in reversed(seen):
        page.go_back()
        user.settle()
        assert page.url == address
    expect(page.locator(INPUT)).to_have_value("You look tired tonight.")


def test_back_and_forward_hold_however_fast_they_are_pressed(visit):
    user = visit()
    user.page.add_init_script(path=Path(__file__).with_name("latency.js"))
    page = user.open("search", text="1 May 2000")
    user.type("4 July 1776")
    user.click("button", "Navigate to home page")
    user.type("14 March 1879")
    entries = page.evaluate("history.length")
    for move in (-1, -1, 1, -1, 1, 1, -1, -1, -1):
        page.go_back() if move < 0 else page.go_forward()
        page.wait_for_timeout(250)
    expect(page.locator(".tree")).to_be_visible()
    user.settle()
    expect(page.locator(INPUT)).to_have_value("1 May 2000")
    assert (urlparse(page.url).path, user.link["text"]) == ("/search", ["1 May 2000"])
    assert page.evaluate("history.length") == entries


def test_typed_text_outlives_another_input_and_a_reload(visit):
    user, long = visit(), "東京 " * 450
    page = user.open("search", model="date-gru", tab="score")
    page.get_by_label("Candidate 5").fill("1999-09-09")
    user.type(long)
    page.reload()
    expect(page.locator(INPUT)).to_have_value(long)
    user.type("1 May 2000")
    expect(page.get_by_label("Candidate 5")).to_have_value("1999-09-09")
    user.click("button", "Replace mine")
    expect(page.get_by_label("Candidate 1")).to_have_value("2000-05-01")


def test_a_pages_own_fields_keep_their_text_with_no_enter(visit):
    user, pasted = visit(), "\n1 May 2000\n<b>4 July 1776"
    user.page.add_init_script(path=Path(__file__).with_name("latency.js"))
    page = user.open("lab", model="date-gru")
    page.get_by_label("Target").fill("2000-06")
    assert parse_qs(urlparse(user.copied_link()).query)["target"] == ["2000-06"]
    user.own_lines(model="date-gru").fill(pasted)
    user.go("Live decoding")
    expect(user.own_lines(model="date-gru")).to_have_value(pasted)


def test_two_sliders_of_one_value_agree_over_a_slow_connection(visit):
    user = visit()
    user.page.add_init_script(path=Path(__file__).with_name("latency.js"))
    page = user.open("search", beam=2)
    width = page.locator(".st-key-beam-choices").get_by_role("slider", name="Width")
    expect(width).to_have_value("2")
    user.edit("Search").get_by_role("slider").fill("5")
    for text in TEXTS["date"]:
        page.locator(INPUT).fill(text)
        page.keyboard.press("Enter")
        page.wait_for_timeout(200)
    user.settle()
    expect(width).to_have_value("5")
    assert user.link["beam"] == ["5"]
