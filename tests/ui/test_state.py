"""The visitor's state, with no browser: what actions do to it, and its link."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer_core as ex
from explorer_core.errors import FileError, for_visitors
from explorer_core.ui.frame.edit_bar import before_and_after
from explorer_core.ui.state import actions, library, links
from explorer_core.ui.state.actions import State, View
from explorer_core.ui.state.visitor import Visitor

OFF = ex.AblateHead(1, 0)


@pytest.fixture(scope="module")
def offers():
    return library.available()[0]


def test_edits_stay_behind_with_a_notice_and_each_task_keeps_its_input(offers):
    dates = State(View("date-transformer", "1 May 2000", prefix="19", edits=(OFF,)))
    french = actions.choose_task(dates, offers, "en-fr")
    assert french.view == View("en-fr-transformer", offers["en-fr-gru"].task.default_text)
    assert any("edits were dropped" in message for message in french.messages)
    back = actions.choose_model(french, offers, "date-gru")
    assert back.view == View("date-gru", "1 May 2000")


def test_a_refused_action_changes_nothing_and_says_why(offers):
    before = State(View("date-transformer", "1 May 2000", edits=(OFF,)))
    for refused in (
        lambda state: actions.set_edit(state, offers, ex.AblateHead(9, 0), lambda old: True),
        lambda state: actions.change(state, beam=99),
        lambda state: actions.force(state, "the input before this one", ("1",)),
    ):
        after = actions.reduce(before, refused, offers)
        assert after.view == before.view and len(after.messages) == 1


@given(
    st.builds(
        View,
        st.just("date-transformer"),
        st.text(),
        st.integers(1, 10),
        st.sampled_from([0.0, 0.6, 1.0]),
        st.text() | st.lists(st.text(), min_size=1).map(tuple),
        st.lists(st.builds(ex.AblateHead, *[st.integers(0, 1)] * 2), unique=True).map(tuple),
    )
)
def test_a_link_gives_back_its_view(offers, view):
    assert links.read(links.write(State(view), "decoding"), offers) == (view, [])


def test_the_log_is_applied_once_and_in_order_even_if_a_run_is_cut_short():
    visitor, cuts = Visitor(State(View("date-gru", "")), "decoding"), [KeyboardInterrupt]

    def append(letter):
        visitor.act(lambda state: actions.change(state, text=state.view.text + letter))
        if letter == "b" and cuts:
            raise cuts.pop()

    visitor.listen("bar", 7, {"append": append})
    log = [
        {"number": number, "to": "bar", "drawing": 7, "event": "append", "value": letter}
        for number, letter in enumerate("abc", 1)
    ]
    with pytest.raises(KeyboardInterrupt):
        visitor.catch_up(log[:2], {})
    for _ in range(2):
        visitor.catch_up(log, {})
    assert (visitor.state.view.text, visitor.applied) == ("abc", 3)


def test_before_and_after_open_on_the_first_difference_however_late():
    start = "un mot " * 30
    shown = before_and_after(f"{start}la maison bleue", f"{start}la maison verte")
    assert shown == "<b>… la maison<mark> bleue</mark></b> → <b>… la maison<mark> verte</mark></b>"


def test_a_visitor_is_told_which_file_but_not_where_it_lies():
    error = FileError(Path("srv", "models", "mine", "config.json"), "is missing.")
    assert for_visitors(error) == "mine/config.json is missing."
    assert str(error).startswith("srv")
