"""The visitor's state, with no browser: what actions do to it, and its link."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer_core as ex
from explorer_core.errors import FileError, for_visitors
from explorer_core.trace import Sampling
from explorer_core.ui.frame.edit_bar import before_and_after
from explorer_core.ui.screens import SITE
from explorer_core.ui.state import actions, library, links
from explorer_core.ui.state.actions import State, View
from explorer_core.ui.state.visitor import Visitor

OFF = ex.AblateHead(1, 0)
HOME = SITE.home, SITE.home.tab("")


@pytest.fixture(scope="module")
def offers():
    return library.available()[0]


def test_edits_stay_behind_with_a_notice_and_each_task_keeps_its_input(offers):
    dates = State(View("date-transformer", "1 May 2000", prefix="19", edits=(OFF,)), own_text=True)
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
    link = links.write(State(view), SITE, "decoding")
    assert links.read(link, offers, *HOME) == (view, [])


def test_a_link_holds_sampling_and_languages_or_says_what_it_ignored(offers):
    view = View("date-gru", "1 May", sampling=Sampling(0.7, None, 0.9, 12), languages=("", "fr"))
    assert links.read(links.write(State(view), SITE, "decoding"), offers, *HOME) == (view, [])
    assert links.read({"top_k": ["3"]}, offers, *HOME)[0].sampling == Sampling(1, 3, None, 1)
    for link in ({"top_p": ["90"]}, {"top_k": ["many"]}, {"top_k": ["2"], "beam": ["2"]}):
        read, (problem,) = links.read(link, offers, *HOME)
        assert read.sampling is None and "sampling was ignored" in problem
    state = actions.without_misfits(State(view), offers)
    assert state.view.languages == ("", "") and "takes no language codes" in state.messages[0]


def test_of_a_beam_and_sampling_the_later_choice_wins():
    sampled = actions.change(State(View("date-gru", "1 May", beam=4)), sampling=Sampling())
    assert sampled.view.beam == 1 and actions.change(sampled, beam=2).view.sampling is None


def followed(offers, page, state=None, **link):
    state = state or State(View("", ""))
    return links.follow(state, offers, {key: [value] for key, value in link.items()}, SITE, page)


def test_every_tabs_link_gives_back_its_choices_and_holds_no_other_tabs(offers):
    everything = State(View("date-gru", "1 May 2000"), dict.fromkeys(SITE.choices.values(), "1"))
    tabs = [(page.name, tab) for page in SITE.pages.values() for tab in page.tabs]
    assert sum(bool(tab.name) for _, tab in tabs) == 16
    for page, tab in tabs:
        link = links.write(actions.open_tab(everything, page, tab.name), SITE, page)
        own = {choice.name for choice in tab.choices if choice.linked}
        assert link.keys() - {"model", "text", "tab", "lesson"} == own - {"lesson"}
        assert not link.keys() & {"student", "option", "typed"}
        opened = links.follow(State(View("", "")), offers, link, SITE, page)
        assert (links.write(opened, SITE, page), opened.messages) == (link, ())


def test_a_choice_goes_with_what_it_belonged_to(offers):
    pair = {"other": "2 May 2000", "patch": "8", "wanted": "2", "instead": "1"}
    state = followed(offers, "trace", text="1 May 2000", **pair)

    def left(state):
        return {choice.name for choice in state.choices}

    assert left(actions.change(state, beam=2)) == set(pair)
    assert left(actions.change(state, text="3 May 2000")) == set()
    assert left(actions.choose(state, SITE.choices["trace heads other"], "x")) == {"other"}
    assert left(actions.choose_model(state, offers, "date-attention")) == set(pair) - {"patch"}
    assert links.write(state, SITE, "gates").keys() == {"model", "text"}
    shifted = followed(offers, "context", tab="arithmetic", plus="4 July 1776", scale="2.0")
    assert left(actions.change(shifted, text="3 May 2000")) == {"plus", "scale"}
    assert left(actions.choose_task(shifted, offers, "en-fr")) == set()


@pytest.mark.parametrize(
    ("page", "link", "said"),
    [
        ("gates", {"tab": "abc"}, "no tab “abc”. Its tabs are: named, units, gradient."),
        ("decoding", {"tab": "abc"}, "It has no tabs."),
        ("attention", {"sort": "-1"}, "“sort” does not fit this view"),
        ("attention", {"tab": "report", "head": "99999"}, "“head” does not fit this view"),
    ],
)
def test_a_link_that_asks_for_what_is_not_there_says_so(offers, page, link, said):
    (message,) = followed(offers, page, utm_source="mail", **link).messages
    assert said in message


def test_the_log_is_applied_once_and_in_order_even_if_a_run_is_cut_short():
    visitor, cuts = Visitor(SITE, State(View("date-gru", "")), "decoding"), [KeyboardInterrupt]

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
        visitor.catch_up(log[:2])
    for _ in range(2):
        visitor.catch_up(log)
    assert (visitor.state.view.text, visitor.applied) == ("abc", 3)


def test_before_and_after_open_on_the_first_difference_however_late():
    start = "un mot " * 30
    shown = before_and_after(f"{start}la maison bleue", f"{start}la maison verte")
    assert shown == "<b>… la maison<mark> bleue</mark></b> → <b>… la maison<mark> verte</mark></b>"


def test_a_visitor_is_told_which_file_but_not_where_it_lies():
    error = FileError(Path("srv", "models", "mine", "config.json"), "is missing.")
    assert for_visitors(error) == "mine/config.json is missing."
    assert str(error).startswith("srv")


def test_each_tab_has_its_example_until_the_visitor_chooses_or_types(offers):
    def at(state, name):
        page = SITE.pages[name]
        return actions.open_example(state, offers, page, page.tab(""))

    state = links.follow(State(View("", "")), offers, {}, SITE, "decoding")
    assert at(state, "context").view == View("en-fr-gru", "The house is blue.")
    link = links.write(at(state, "context"), SITE, "context")
    reloaded = links.follow(State(View("", "")), offers, link, SITE, "context")
    assert at(reloaded, "decoding").view == state.view == View("date-attention", "25 December 2026")
    chosen = actions.choose_model(state, offers, "date-lstm")
    assert at(chosen, "lab").view == View("date-lstm", "25 December 800")
    row = actions.change(state, model="date-gru", text="1 May 2000")
    assert at(row, "lab").view == row.view
    typed = actions.change(state, text="25 December 2026")
    assert at(typed, "context").view == at(typed, "lab").view == state.view


@pytest.mark.parametrize("is_typed", [True, False])
def test_a_typed_text_that_is_also_the_example_outlives_a_reload_and_back(offers, is_typed):
    fresh = links.follow(State(View("", "")), offers, {}, SITE, "context")
    state = actions.change(fresh, text=fresh.view.text) if is_typed else fresh
    back = links.follow(state, offers, links.write(state, SITE, "context"), SITE, "context")
    reloaded = links.restore(fresh, SITE, "context", links.unlinked(state, SITE, "context"), {})
    assert back.own_text == reloaded.own_text == is_typed
