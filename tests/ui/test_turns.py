"""The order in which visitors' runs are served. No test here depends on how long anything takes."""

import threading
import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import explorer_core as ex
from explorer_core import cooperative
from explorer_core.analysis import context
from explorer_core.catalog.hub import store
from explorer_core.decoding.batch import Batch
from explorer_core.imports import SLOW_IMPORT
from explorer_core.probe import PASS_THROUGH
from explorer_core.ui.screens.lab import lab_queue
from explorer_core.ui.state import batching, results, turns
from explorer_core.ui.state.view import View

NEVER = 30  # seconds, after which a test fails instead of hanging


class Left(BaseException):
    """Like Streamlit's, which ends the run of a closed tab."""


@pytest.fixture
def queue(monkeypatch):
    """The server's queue, in which no turn expires."""
    monkeypatch.setattr(turns, "LONGEST_TURN", 10 * NEVER)
    monkeypatch.setattr(turns, "BETWEEN_CHECKS", 0)
    monkeypatch.setattr(turns, "LONG_WAIT", 0)
    monkeypatch.setattr(turns, "SERVER", turns.Turns())
    return turns.SERVER


def visitor(queue, work=lambda: True, left=None):
    """Do ``work`` in a turn of a new run, which ends once ``left`` is set. Gives its future."""
    outcome = Future()

    def stop_if_unwanted():
        if left and left.is_set():
            raise Left

    def run():
        try:
            with queue.run(stop_if_unwanted):
                queue.take()
                result = work()
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(result)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def until(condition):
    end = time.monotonic() + NEVER
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.001)


def queued(queue, work=lambda: True):
    """A visitor who has to wait, once they do."""
    ahead = len(queue._queue)
    outcome = visitor(queue, work)
    until(lambda: len(queue._queue) > ahead)
    return outcome


def test_runs_are_served_in_order_and_one_that_gives_way_follows_them(queue):
    served = []
    with queue.run():
        queue.take()
        for name in "abc":
            queued(queue, lambda name=name: served.append(name))
        queue.take()
        assert served == []
        queue.give_way()
        assert served == ["a", "b", "c"]


def test_a_slow_run_does_not_hold_up_the_next():
    queue = turns.Turns()
    with queue.run():
        queue.take()
        assert visitor(queue).result(NEVER)


def test_a_crowd_that_waits_for_one_result_holds_up_nobody(queue):
    computed, asked, served, began, finish = [], [], [], threading.Event(), threading.Event()

    @results.shared(1)
    def slow():
        computed.append(began.set())
        return finish.wait(NEVER)

    def follow():
        asked.append(True)
        served.append(slow() and "crowd")

    threading.Thread(target=slow, daemon=True).start()
    began.wait(NEVER)
    crowd = [visitor(queue, follow) for _ in range(5)]
    until(lambda: len(asked) == 5)
    with queue.run():  # while they sleep
        queue.take()
        finish.set()
        until(lambda: len(queue._queue) == 5)
        for _ in range(2):  # and once they have all woken
            queued(queue, lambda: served.append("newcomer"))
    for one in crowd:
        one.result(NEVER)
    assert served == ["crowd", "newcomer"] * 2 + ["crowd"] * 3
    assert len(computed) == 1


def test_a_wait_for_a_slow_import_gives_up_the_turn_and_ends_with_the_tab(queue):
    waiting, left = threading.Event(), threading.Event()

    def imports():
        waiting.set()
        with SLOW_IMPORT:
            pass

    with SLOW_IMPORT:
        importer = visitor(queue, imports, left)
        waiting.wait(NEVER)
        assert visitor(queue).result(NEVER)
        left.set()
        assert isinstance(importer.exception(NEVER), Left)


def test_finding_a_model_on_disk_does_not_wait_while_another_is_opened(queue):
    folder = store.on_disk(store.T5)
    with SLOW_IMPORT:
        assert visitor(queue, partial(store.on_disk, store.T5)).result(NEVER) == folder


def test_no_cache_of_a_visitors_run_waits_where_the_queue_cannot_see_it():
    package = Path(ex.__file__).parent
    sources = {path.name: path.read_text("utf-8") for path in package.rglob("*.py")}
    unseen = ("threading.Condition", "st.cache_data", "st.cache_resource")
    found = {name for name, text in sources.items() if any(map(text.__contains__, unseen))}
    assert found <= {"assets.py"}  # which serves files, outside any run


def test_when_the_one_who_computes_leaves_another_takes_over(queue, load):
    model, left, calls = load("date-gru"), threading.Event(), []

    @results.shared(1)
    def output():
        calls.append(True)
        if len(calls) == 1:
            calls.append(queued(queue, output))
            queue.give_way()  # safe in a cached function: the other blocks, and gives the turn back
            left.set()
        return ex.translate(model, "1 May 2001")

    assert isinstance(visitor(queue, output, left).exception(NEVER), Left)
    assert calls[1].result(NEVER) == ["2001-05-01"]


@pytest.mark.parametrize(
    "kind", ["elman", "lstm", "sutskever", "gru", "attention", "transformer", "t5"]
)
def test_every_model_can_be_cancelled_within_its_encoder_and_within_a_step(kind, any_tiny, queue):
    network, tokens, checks = any_tiny(kind).network, torch.tensor([[4, 5, 6]]), []
    with queue.run(lambda: checks.append(True)):
        state = network.start(tokens, PASS_THROUGH)
        in_encoder = len(checks)
        network.step(state, tokens, PASS_THROUGH)
    assert min(in_encoder, len(checks) - in_encoder) >= 3


def test_the_labs_shared_run_is_never_cut_between_two_snapshots(queue, monkeypatch):
    monkeypatch.setattr(lab_queue, "SLICE", NEVER)
    experiment, left = SimpleNamespace(done=False), threading.Event()
    experiment.advance = lambda: cooperative.checkpoint() or vars(experiment).update(done=True)
    left.set()
    assert visitor(queue, lambda: lab_queue.Bench().train("me", experiment), left).result(NEVER)


def test_visitors_who_wait_together_share_a_batch_and_get_their_own_outputs(
    queue, monkeypatch, load
):
    model, batches = load("date-gru"), []
    monkeypatch.setattr(batching, "Batch", lambda *a: batches.append(a[1]) or Batch(*a))
    asks = {
        "1 May 2001": lambda text: results.outputs([model], text)[model],
        "March 3, 1999": lambda text: results.trace(model, View(model.name, text)).text,
        # From inside a cached function, as many pages ask.
        "2 Jun 1888": results.shared(1)(lambda text: results.trace(model, View("", text)).text),
    }
    with queue.run():
        queue.take()
        waiting = [queued(queue, partial(ask, text)) for text, ask in asks.items()]
        refused = queued(queue, lambda: results.outputs([model], " ")[model])
    assert [one.result(NEVER) for one in waiting] == ["2001-05-01", "1999-03-03", "1888-06-02"]
    assert isinstance(refused.result(NEVER), ex.InputError)
    assert batches == [list(asks)]


def test_a_paragraph_is_kept_out_of_the_sentences_batch(queue, monkeypatch, load):
    model, batches = load("en-fr-gru"), []
    monkeypatch.setattr(batching, "Batch", lambda *a: batches.append(a[1]) or Batch(*a))
    texts = ["The soup is cold.", "We walk to the old mill. " * 9, "My uncle sings."]
    with queue.run():
        queue.take()
        waiting = [queued(queue, partial(results.outputs, [model], text)) for text in texts]
    assert [one.result(NEVER)[model] for one in waiting] == ex.translate(model, texts)
    assert batches == [texts[::2], texts[1:2]]


def test_a_text_that_was_compared_or_translated_is_not_encoded_again(monkeypatch, load):
    model, encoded, encode = load("en-fr-attention"), [], context.context_vectors
    monkeypatch.setattr(context, "context_vectors", lambda *a: encoded.append(a[1]) or encode(*a))
    shared, parts = ["The tide is low.", "Owls hunt at night."], ("It rains.", "We stay at home.")
    results.vectors(model, shared)
    results.translate_ahead({model: ()}, parts, 1, 1.0)
    texts = [" ".join(parts), *shared, "Bring a lamp.", parts[0]]
    wanted = np.stack([ex.decode(model, text).contexts[0] for text in texts])
    assert results.vectors(model, texts) == pytest.approx(wanted, abs=1e-4)
    assert encoded == [shared, ["Bring a lamp."]]


def test_a_run_whose_batch_is_decoded_does_not_wait_for_the_rest_of_the_queue(queue, load):
    served = []

    def ask(name, text):
        results.outputs([load(name)], text)
        served.append(text)

    with queue.run():
        queue.take()
        waiting = [
            queued(queue, partial(ask, "date-gru", "5 May 1905")),
            queued(queue, partial(ask, "date-attention", "6 May 1906")),
            queued(queue, partial(ask, "date-gru", "7 May 1907")),
        ]
    for one in waiting:
        one.result(NEVER)
    assert served == ["5 May 1905", "7 May 1907", "6 May 1906"]
