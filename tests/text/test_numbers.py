from hypothesis import example, given
from hypothesis import strategies as st

from explorer_core.text.numbers import out_of_100, percent, time_left


@given(st.floats(1e-5, 1 - 1e-5))
@example(0.99949)
@example(0.99999)
def test_only_all_reads_as_all(share):
    assert percent(share) not in ("100%", "0%")
    shown = float(out_of_100(100 * share))
    assert shown < 100 and abs(shown - 100 * share) <= 0.0501


def test_the_time_left_is_said_only_when_it_is_long():
    assert time_left(60, 0.25) == "About 3 minutes are left."
    assert time_left(36, 0.001) == "About 10 hours are left."
    assert time_left(60, 0.5) == time_left(1, 0.001) == time_left(60, 0) == ""
