"""The training lab's symptoms, its queue, and the Families page's figures."""

from functools import cache

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import explorer_core as ex
from explorer_core.analysis import families
from explorer_core.models.gru import GRUCell
from explorer_core.models.multi_head import Pass, SelfAttention
from explorer_core.probe import PASS_THROUGH
from explorer_core.tasks import BUNDLED
from explorer_core.training import lab
from explorer_core.ui.screens.lab import lab_queue


@cache
def trained(mistake, steps):
    experiment = lab.Experiment(mistake, steps)
    while not experiment.done:
        experiment.advance()
    return experiment.snapshots


def test_the_healthy_run_learns_dates_and_their_alignment():
    first, *_, last = trained(lab.HEALTHY, lab.STEPS)
    assert first.exact == 0 and last.exact >= 0.95
    trace = ex.decode(last.model, "25 December 2026")
    peaks = trace.cross_attention.mean(axis=(0, 1)).argmax(axis=-1)
    assert trace.text == "2026-12-25"
    assert peaks[8] < 3 <= peaks[5] < 12 <= peaks[1]


def test_the_healthy_run_gets_the_pages_own_examples_right():
    examples = BUNDLED["dates"].examples("lab")
    outputs = ex.translate(trained(lab.HEALTHY, lab.STEPS)[-1].model, examples)
    assert outputs == ["2026-12-25", "1776-07-04", "1879-03-14", "1989-11-09"]
    assert all(map(lab.is_taught, [*examples, "3 MARCH 2026"]))
    assert not any(map(lab.is_taught, ["12/25/2026", "1er août 2001", "3 March 3010", "hello"]))


def test_only_a_finished_run_starts_again():
    bench = lab_queue.Bench()
    first = bench.experiment(lab.HEALTHY)
    bench.start_again(lab.HEALTHY)
    assert bench.experiment(lab.HEALTHY) is first
    first.steps = 0
    bench.start_again(lab.HEALTHY)
    assert not bench.experiment(lab.HEALTHY).done


@pytest.mark.parametrize(("mistake", "steps"), [(lab.NO_SHIFT, 100), (lab.NO_MASK, 400)])
def test_a_leak_gives_a_perfect_loss_and_no_right_date(mistake, steps):
    last = trained(mistake, steps)[-1]
    assert last.reported_loss < 0.05 and last.exact == 0


def test_without_the_shift_the_model_repeats_what_it_reads():
    trace = ex.decode(trained(lab.NO_SHIFT, 100)[-1].model, "1 May 2000", target="1987-06")
    assert [some[0][0] for some in trace.candidates[1:]] == list("1987-06")


def test_counted_padding_about_halves_the_reported_loss():
    for snapshot in trained(lab.PADDING, 100)[2:]:
        assert snapshot.reported_loss / snapshot.real_loss == pytest.approx(11 / 24, abs=0.05)


def test_one_visitor_trains_at_a_time_and_a_run_is_shared(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(lab_queue, "monotonic", lambda: now.append(now[-1] + 0.5) or now[-1])
    bench, ada, ben = lab_queue.Bench(), object(), object()
    healthy, unshifted = bench.experiment(lab.HEALTHY), bench.experiment(lab.NO_SHIFT)
    assert bench.train(ada, healthy) and not bench.train(ben, unshifted)
    assert (len(healthy.snapshots), len(unshifted.snapshots)) == (2, 1)
    now.append(now[-1] + lab_queue.LEASE)  # Ada has left
    assert bench.train(ben, unshifted) and not bench.train(ada, healthy)
    assert bench.experiment(lab.HEALTHY) is healthy


def test_the_cost_chart_equals_pytorchs_count():
    n, d = 12, 8
    x, counted = torch.zeros(1, n, d), {}
    layer = SelfAttention("encoder", 0, d, 2)
    with FlopCounterMode(display=False) as counter:
        layer(x, torch.zeros(n, n), Pass(PASS_THROUGH, 0, {}))
    counted["Self-attention"] = counter.get_total_flops() // 2
    with FlopCounterMode(display=False) as counter:
        GRUCell("encoder", d, d).read(x, torch.ones(1, n, dtype=bool), PASS_THROUGH)
    assert families.multiplications(n, d) == counted | {"GRU": counter.get_total_flops() // 2}


@pytest.mark.parametrize("gap", ["[MASK]", "[mask]", "<mask>", "___", "<extra_id_0>"])
def test_a_gap_is_found_however_it_is_typed(gap):
    assert families.around_gap(f" The  {gap} sleeps.") == ("The", " sleeps.")


def test_no_gap_means_the_last_word_and_two_are_refused():
    assert families.around_gap("The cat sleeps.") == ("The cat", ".")
    assert families.hidden_word("The cat  sleeps.") == "sleeps"
    assert families.hidden_word("The [MASK] sleeps.") == ""
    for sentence in ("[MASK] and [MASK]", "", "a " * 200):
        with pytest.raises(ex.InputError):
            families.around_gap(sentence)


def test_the_prefix_mask_is_full_then_causal():
    assert families.mask(4, 4, 2).tolist() == [
        [1, 1, 0, 0],
        [1, 1, 0, 0],
        [1, 1, 1, 0],
        [1, 1, 1, 1],
    ]
