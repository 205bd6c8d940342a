"""What a visitor leaves behind in the server: neither a trace, nor work that goes on."""

import gc
import math
import platform
from collections import deque
from types import FunctionType, ModuleType, SimpleNamespace

import numpy as np
import pytest
import streamlit as st
import torch
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.testing.v1 import AppTest

from explorer_core.decoding.search import Search
from explorer_core.models.model import Model
from explorer_core.trace import Trace
from explorer_core.ui import server
from explorer_core.ui.frame import tabs
from explorer_core.ui.screens import SITE
from explorer_core.ui.screens.attention import costs
from explorer_core.ui.screens.families import three_families
from explorer_core.ui.state import turns

TABS = [
    (page.name, tab) for page in SITE.pages.values() for tab in page.tabs if tab.name != "train"
]


@pytest.fixture
def visit(monkeypatch):
    """Run the app, with no server, for a visitor who follows a link. Gives their session."""
    monkeypatch.setattr(three_families, "_three_models", lambda *_: None)  # they are slow to open

    def run(page, **link):
        chosen = SimpleNamespace(url_path=page, run=lambda: tabs.show(SITE.pages[page]))
        monkeypatch.setattr(st, "navigation", lambda *_, **__: chosen)
        session = AppTest.from_function(_call, args=(server.main,), default_timeout=120)
        session.query_params.update(link)
        assert not session.run().exception
        return session

    return run


def _call(main):
    main()


def kept_by(root):
    """Each trace, and each array of several maps, that ``root`` keeps alive, with the way there."""
    seen, queue = {id(root)}, deque([(root, "")])
    while queue:
        one, way = queue.popleft()
        if isinstance(one, Trace) or (isinstance(one, np.ndarray | torch.Tensor) and one.ndim > 2):
            yield f"{way} {type(one).__name__}"
            continue
        if isinstance(one, Model | ModuleType | type):  # these are everyone's
            continue
        if isinstance(one, FunctionType):
            parts, way = [one.__closure__, one.__defaults__], f"{way} {one.__qualname__}"
        else:
            parts = [one.base] if isinstance(one, np.ndarray) else gc.get_referents(one)
        queue.extend((part, way) for part in parts if id(part) not in seen)
        seen.update(map(id, parts))


@pytest.mark.parametrize(("page", "tab"), TABS, ids=lambda one: getattr(one, "name", one))
def test_a_session_keeps_no_trace(page, tab, visit):
    kept = set()
    for model in ("date-gru", "date-transformer"):
        for mode in tab.mode.titles if tab.mode else [None]:
            link = {"model": model, "tab": tab.name} | ({"mode": mode} if mode else {})
            kept.update(kept_by(visit(page, **link).session_state._state._state))
    assert kept == set()


def test_closing_the_tab_stops_work_that_reports_no_progress(visit, monkeypatch):
    steps_after_closing, step = [], Search._step

    def close_in_a_large_batch(search, state, position):
        if len(search.beams) > 20:
            get_script_run_ctx().script_requests.request_stop()
            steps_after_closing.append(position)
        return step(search, state, position)

    link = {"model": "date-gru", "tab": "arithmetic", "text": "17 June 1953"}
    with monkeypatch.context() as patch:
        patch.setattr(turns, "BETWEEN_CHECKS", 0)
        patch.setattr(Search, "_step", close_in_a_large_batch)
        visit("context", **link)
    assert steps_after_closing == [0]
    assert any("random directions" in one.value for one in visit("context", **link).markdown)


@pytest.mark.parametrize(("slow_run", "trims"), [(0, ["malloc_trim"]), (math.inf, [])])
def test_the_heap_is_trimmed_after_a_slow_run_only(slow_run, trims, visit, monkeypatch):
    if platform.libc_ver()[0] != "glibc":
        pytest.skip("only glibc's heap needs it")
    called = []

    def timer(_, function, arguments):
        return SimpleNamespace(start=lambda: called.append(function.__name__))

    monkeypatch.setattr(server, "SLOW_RUN", slow_run)
    monkeypatch.setattr(server, "threading", SimpleNamespace(Timer=timer))
    visit("decoding", model="date-gru")
    assert called == trims


def test_slow_costs_wait_for_a_press_and_for_another_once_cancelled(visit, monkeypatch):
    presses, runs = [], []

    def measure(*_):
        runs.append(True)
        if len(runs) == 1:
            st.stop()

    monkeypatch.setattr(costs, "MOST_UNASKED", 0)
    monkeypatch.setattr(costs, "_measure", measure)
    monkeypatch.setattr(costs, "_ask", lambda model, pairs, agree: presses.append(agree))
    session = visit("attention", model="date-transformer", tab="report")
    assert (len(presses), len(runs)) == (1, 0)
    presses[-1]()
    session.run().run()
    assert len(runs) == 1
    presses[-1]()
    asked = len(presses)
    session.run().run()
    assert (len(presses), len(runs)) == (asked + 1, 3)
