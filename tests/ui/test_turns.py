import threading
from concurrent.futures import ThreadPoolExecutor

from explorer_core.decoding.batch import Batch
from explorer_core.ui.state import company, results, turns
from explorer_core.ui.state.view import View


def follower(queue):
    ran = threading.Event()

    def run():
        with queue.run():
            queue.take()
            ran.set()

    threading.Thread(target=run, daemon=True).start()
    return ran


def test_a_run_waits_for_the_one_ahead(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60)
    queue = turns.Turns()
    with queue.run():
        queue.take()
        ran = follower(queue)
        assert not ran.wait(0.1)
    assert ran.wait(30)


def test_a_slow_run_does_not_hold_up_the_next():
    queue = turns.Turns()
    with queue.run():
        queue.take()
        assert follower(queue).wait(30)


def test_a_run_that_gives_way_follows_those_who_waited(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60)
    queue = turns.Turns()
    with queue.run():
        queue.take()
        first = queue._last
        ran = follower(queue)
        while queue._last is first:
            ran.wait(0.01)
        queue.take()
        assert not ran.is_set()
        queue.give_way()
        assert ran.is_set()


def test_visitors_who_wait_together_share_a_batch_and_get_their_own_outputs(monkeypatch, load):
    model, texts, batches = load("date-gru"), ["1 May 2001", "March 3, 1999", "2 Jun 1888"], []
    all_have_joined = threading.Barrier(len(texts))
    monkeypatch.setattr(turns.SERVER, "give_way", lambda: all_have_joined.wait(60))
    monkeypatch.setattr(company, "Batch", lambda *a: batches.append(a[1]) or Batch(*a))

    def visit(text):
        view = View(model.name, text)
        if text != texts[0]:
            return results.trace_in_company(model, view).text
        results.translate_in_company([model], [text, " "], view)
        return results.translations(model, [text])[0]

    monkeypatch.setattr(turns.SERVER, "take", lambda: None)
    with ThreadPoolExecutor(len(texts)) as pool:
        assert list(pool.map(visit, texts)) == ["2001-05-01", "1999-03-03", "1888-06-02"]
    assert list(map(sorted, batches)) == [sorted(texts)]


def test_a_run_that_reserved_its_place_waits_only_for_another_text(monkeypatch, load):
    model, waits = load("date-attention"), []
    view = View(model.name, "")
    monkeypatch.setattr(turns.SERVER, "give_way", lambda: waits.append(True))
    for reserved, asked, wanted, count in (
        ("5 May 1905", "5 May 1905", "1905-05-05", 0),
        ("6 May 1906", "7 May 1907", "1907-05-07", 1),
    ):
        results.expect_translations([model], [reserved], view)
        results.translate_in_company([model], [asked], view)
        assert (results.translations(model, [asked]), len(waits)) == ([wanted], count)
