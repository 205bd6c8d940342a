"""A real server on loopback, and a real Chromium at a projector's size."""

import os
import shutil
import socket
from contextlib import contextmanager
from urllib.parse import parse_qs, urlencode, urlparse

import accessibility
import drivers
import pytest
import tiny_pretrained
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.serving import chromium, find_chromium, serving
from explorer_core.cli import main

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("BROWSER TESTS NOT RUN: install Chromium, or set CHROMIUM to its path")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    with serving() as started:
        yield started.address


@pytest.fixture(scope="session")
def replica(browser):
    with serving() as started:
        yield started.address


@pytest.fixture
def driver(request, tmp_path):
    """The engine that the test's parameter names."""
    if request.param == "chromium":
        yield drivers.Chromium(request.getfixturevalue("visit")().page)
    else:
        with getattr(drivers, request.param)(tmp_path) as started:
            yield started


@pytest.fixture(scope="session")
def own_models(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    pairs, models = root / "double.csv", root / "models"
    pairs.write_text("".join(f"{n},{2 * n}\n" for n in range(0, 3000, 7)))
    for arch in ("gru", "transformer"):
        out = str(models / f"my-{arch}")
        main(["train", "--arch", arch, "--steps", "3", "--pairs", str(pairs), "--out", out])
    shutil.copytree(models / "my-gru", models / "broken")
    (models / "broken" / "model.safetensors").write_bytes(b"half")
    tiny_pretrained.write("bart", models / "my-bart")
    return models


@contextmanager
def serving_offline(models, cache):
    """With a host's own models, nothing downloaded, and a hub that refuses."""
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        with serving("--models", str(models), HF_ENDPOINT=address, HF_HUB_CACHE=str(cache)) as at:
            yield at.address


@pytest.fixture(scope="session")
def offline_server(browser, own_models, tmp_path_factory):
    with serving_offline(own_models, tmp_path_factory.mktemp("hub")) as address:
        yield address


@pytest.fixture
def cold_server(browser, own_models, tmp_path):
    """An offline server that nobody has visited yet."""
    with serving_offline(own_models, tmp_path) as address:
        yield address


class Visitor:
    """Every action waits for the app to settle, and fails on a traceback."""

    def __init__(self, browser, address, motion):
        self.address, self.faults, self.sent = address, [], []
        self.context = browser.new_context(
            viewport={"width": 1280, "height": 720}, reduced_motion=motion
        )
        self.page = page = self.context.new_page()
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("dialog", lambda dialog: (self.faults.append("a script ran"), dialog.dismiss()))
        page.on("request", self.check_request)
        page.on("websocket", self.listen)
        self.asked = False

    def listen(self, socket):
        """The page shows no sign that one of Streamlit's links or uploads has asked for a run."""

        def sent(frame):
            self.sent.append(frame)
            self.asked |= BackMsg.FromString(frame).HasField("rerun_script")

        def received(frame):
            self.asked &= not ForwardMsg.FromString(frame).HasField("new_session")

        socket.on("framesent", sent)
        socket.on("framereceived", received)

    def check_request(self, request):
        if not request.url.startswith(
            (self.address, "http://localhost:", "data:", "blob:", "file:")
        ):
            self.faults.append(f"outside request to {request.url}")

    def settle(self):
        self.page.evaluate("new Promise(done => setTimeout(done, 80))")  # a press waits 60 ms
        for _ in range(1800):
            if not self.asked:
                break
            self.page.wait_for_timeout(50)
        self.page.wait_for_function(drivers.SETTLED, timeout=90_000, polling=50)
        if tracebacks := self.page.get_by_test_id("stException").all_inner_texts():
            pytest.fail(tracebacks[0])

    def open(self, path="", **query):
        """The first page opens on the Transformer, whose heads most tests use, unless model=()."""
        if not path:
            query.setdefault("model", "date-transformer")
        self.page.goto(f"{self.address}/{path}?{urlencode(query, doseq=True)}")
        self.page.wait_for_selector(".bar, .course-row, .st-key-own-sentence")
        self.settle()
        return self.page

    def click(self, role, name):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def go(self, title):
        if self.page.get_by_role("link", name=title).count():
            return self.click("link", title)
        self.page.get_by_text("Go further").filter(visible=True).first.click()
        self.click("menuitem", title)

    def choose(self, key, text):
        if key == "model":
            models = self.page.get_by_role("group", name="Model")
            button = models.locator("button").filter(has_text=text).first
            expect(button).to_be_attached()
            if not button.is_visible():
                models.get_by_text("More").click()
            button.click()
        else:
            self.page.get_by_role("group", name=key).get_by_text(text, exact=True).click()
        self.settle()

    def type(self, text, selector=".bar .input [data-send]"):
        self.page.locator(selector).fill(text)
        self.page.locator(selector).press("Enter")
        self.settle()

    def menu(self, title, item=None):
        """Open one of the frame's menus, and give the item that is named."""
        menu = self.page.locator(".bar details", has=self.page.locator("summary", has_text=title))
        if menu.get_attribute("open") is None:
            menu.locator("summary").click()
        return menu.get_by_role("button", name=item)

    def copied_link(self):
        self.context.grant_permissions(["clipboard-read"])
        self.menu("Share", "Copy link").click()
        expect(self.page.locator(".copied")).to_have_text("Copied.")
        expect(self.page.locator(".copied")).to_be_visible()
        link = self.page.evaluate("navigator.clipboard.readText()")
        self.page.keyboard.press("Escape")
        return link

    def edit(self, pane):
        self.menu("Edit")
        self.page.locator(".editor > label", has_text=pane).click()
        return self.page.locator(".pane").filter(visible=True)

    def click_cell(self, plot, x, y):
        """At a share of the plotting area's width and height."""
        area = self.page.locator(f".st-key-plot-{plot} .nsewdrag").first
        area.wait_for(state="attached")
        box = area.bounding_box()
        self.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        self.page.mouse.down()
        self.page.mouse.up()
        self.settle()

    def every_tab(self, check=lambda: None):
        """``check`` is called on each tab and each mode, or on a page that has none."""
        self.formula_is_whole()  # it is drawn last, so the tabs are there
        tabs = self.page.get_by_test_id("stMain").get_by_role("tab").all()
        if not tabs:
            check()
        for tab in tabs:
            tab.click()
            self.settle()
            self.formula_is_whole()
            check()
            for mode in self.page.get_by_label("What to show").get_by_role("button").all()[1:]:
                mode.click()
                self.settle()
                self.formula_is_whole()
                check()

    def check_accessibility(self):
        """What it finds fails the test at its end, so that one run lists every page's faults."""
        self.faults += [f"{self.page.url}: {fault}" for fault in accessibility.faults(self.page)]

    def own_lines(self, **query):
        """Open Length, and give its box of lines."""
        page = self.open("context", **query)
        page.get_by_text("Your own lines").click()
        return page.locator("textarea")

    def unfold_method(self):
        fold = self.page.locator("details:has(.st-key-how-to-read)").first
        if fold.get_attribute("open") is None:
            fold.locator("summary").click()

    def formula_is_whole(self):
        formula = self.page.locator(".st-key-how-to-read .katex-display").first
        self.unfold_method()
        expect(formula).to_be_visible()
        self.page.evaluate("document.fonts.ready.then(() => {})")
        assert formula.evaluate("node => node.scrollWidth <= node.clientWidth + 2")

    @property
    def link(self):
        return parse_qs(urlparse(self.page.url).query)


@pytest.fixture
def visit(browser, request):
    visitors = []

    def visit(address=None, motion="reduce"):
        visitors.append(Visitor(browser, address or request.getfixturevalue("server"), motion))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
        assert visitor.faults == [], "\n".join(map(str, visitor.faults))
