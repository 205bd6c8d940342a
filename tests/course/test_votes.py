"""The class's votes."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from explorer_core.course import reader
from explorer_core.course.votes import Votes, poll_id

FIRST, SECOND, *_ = reader.read(Path(__file__).parents[1] / "data" / "lesson.md").steps


@pytest.fixture
def path(tmp_path):
    return tmp_path / "votes.sqlite"


def test_a_browser_has_one_vote_which_it_can_change_until_the_reveal(path):
    votes = Votes(path)
    assert votes.ballot("ada") is None and not votes.vote("poll", "ada", 0)
    votes.show("poll", FIRST)
    cast = [("ada", 0), ("ben", 0), ("ada", 1), ("cy", 2), ("cy", -1)]
    assert [votes.vote("poll", *one) for one in cast] == [True, True, True, False, False]
    assert (votes.ballot("ada")["vote"], votes.ballot("ada")["right"]) == (1, None)
    votes.show("poll", FIRST, reveal=True)
    votes.show("poll", FIRST)  # the presenter goes back
    assert not votes.vote("poll", "ben", 1) and votes.tally("poll").counts == [1, 1]
    assert votes.ballot("ben")["right"] == (False, True)


def test_a_question_that_was_passed_with_no_vote_opens_again(path):
    votes = Votes(path)
    votes.show("poll", FIRST, reveal=True)
    votes.show("poll", FIRST)
    assert votes.vote("poll", "ada", 0)


def test_a_late_vote_counts_for_no_other_question(path):
    votes = Votes(path)
    votes.show("one", FIRST)
    votes.show("two", SECOND)
    assert not votes.vote("one", "ada", 0) and votes.tally("two").counts == [0, 0]
    assert len({poll_id(lecture, step) for lecture in "ab" for step in (FIRST, SECOND)}) == 4


def test_replicas_share_the_votes_and_a_restart_loses_none(path):
    replicas = Votes(path), Votes(path)
    replicas[0].show("poll", FIRST)
    with ThreadPoolExecutor(8) as pool:  # each of 30 browsers votes on both
        assert all(pool.map(lambda n: replicas[n % 2].vote("poll", str(n // 2), n < 20), range(60)))
    wrong, right = Votes(path).records()
    assert (wrong["letter"], wrong["right"], wrong["votes"], right["votes"]) == ("A", 0, 20, 10)
    assert right["question"] == "With all of the other date's c, what is written?"


def test_nothing_stored_names_a_browser_or_links_its_votes(path):
    votes = Votes(path)
    for poll in ("one", "two"):
        votes.show(poll, FIRST)
        votes.vote(poll, "adas-cookie", 0)
    stored = sqlite3.connect(path)
    assert len(set(stored.execute("SELECT voter FROM votes"))) == 2
    assert "adas-cookie" not in "".join(stored.iterdump())
