import threading

from explorer_core.ui.state import turns


def follower(queue):
    ran = threading.Event()

    def run():
        with queue.take():
            ran.set()

    threading.Thread(target=run, daemon=True).start()
    return ran


def test_a_run_waits_for_the_one_ahead(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60)
    queue = turns.Turns()
    with queue.take():
        ran = follower(queue)
        assert not ran.wait(0.1)
    assert ran.wait(30)


def test_a_slow_run_does_not_hold_up_the_next():
    queue = turns.Turns()
    with queue.take():
        assert follower(queue).wait(30)
