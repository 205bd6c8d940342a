"""Positions off, stopping the encoder and arithmetic on c, against plain computations."""

import copy
from dataclasses import replace

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import explorer_core as ex
from explorer_core.cli import main
from explorer_core.decoding.edit_syntax import format_edit, parse_edit


def test_without_positions_two_orders_of_the_same_digits_give_one_output(load, capsys):
    model, dates = load("date-transformer"), ["12/03/2026", "21/30/2026"]
    one, other = (ex.decode(model, date, edits=[ex.PositionsOff()]) for date in dates)
    assert one.text == other.text
    assert_allclose(one.log_probs, other.log_probs, atol=1e-3)
    assert len(set(ex.translate(model, dates))) == 2
    assert main(["translate", "date-transformer", dates[1], "--edit", "positions-off"]) == 0
    assert capsys.readouterr().out.strip() == one.text


@pytest.mark.parametrize("beam", [1, 3])
def test_a_stopped_encoder_equals_one_without_its_later_layers(build, beam):
    model = build("transformer")
    shorter = replace(model, network=copy.deepcopy(model.network))
    del shorter.network.encoder[1]
    stopped = ex.decode(model, "faded", beam, edits=[ex.StopEncoder(0)])
    assert [stopped.text] == ex.translate(shorter, ["faded"], beam)
    (wanted,) = ex.score(shorter, [("faded", stopped.output_tokens)])
    assert_allclose(stopped.log_probs, wanted[: len(stopped.log_probs)], atol=1e-4)
    whole = ex.decode(model, "faded", beam, edits=[ex.StopEncoder(1)])
    assert_array_equal(whole.log_probs, ex.decode(model, "faded", beam).log_probs)


@pytest.mark.parametrize("kind", ["t5", "bart", "marian"])
def test_so_does_a_pretrained_one(any_tiny, tiny_oracle, kind):
    oracle = tiny_oracle(kind)
    encoder = oracle.module.get_encoder()
    del (encoder.block if kind == "t5" else encoder.layers)[1]
    loss = oracle.module(**oracle.tokenizer("a bed", text_target="face", return_tensors="pt")).loss
    (scores,) = ex.score(any_tiny(kind), [("a bed", "face")], edits=[ex.StopEncoder(0)])
    assert -scores.mean() == pytest.approx(loss.item(), abs=1e-4)


@pytest.mark.parametrize("architecture", ["gru", "lstm", "sutskever"])
def test_a_shift_is_arithmetic_on_c(build, architecture):
    model = build(architecture)
    own, plus, minus = (ex.decode(model, text).contexts[0] for text in ("faded", "cab", "be"))
    shifted = ex.decode(model, "faded", edits=[ex.ShiftContext("cab", "be", -0.5)])
    assert_allclose(shifted.contexts[0], own - 0.5 * (plus - minus), atol=1e-6)


def test_march_plus_july_less_march_is_july(load):
    shift = ex.ShiftContext("9 July 1850", "9 March 1850")
    assert ex.decode(load("date-gru"), "14 March 1879", edits=[shift]).text == "1879-07-14"


def test_a_clamp_can_name_one_direction(build):
    model = build("attention")
    clamp = ex.ClampGate("encoder", "update", 0, cell="backward")
    plain, edited = (ex.decode(model, "faded", edits=e).encoder_gates for e in ((), [clamp]))
    assert_array_equal(edited["update"][0], plain["update"][0])
    assert not edited["update"][1].any()


@pytest.mark.parametrize(
    "edit",
    [
        ex.PositionsOff(),
        ex.StopEncoder(2),
        ex.ShiftContext("l'été = 1", 'a "b"', -1.5),
        ex.ClampGate("encoder", "update", 0.0, cell="backward"),
    ],
)
def test_they_survive_a_link(edit):
    assert parse_edit(format_edit(edit)) == edit


@pytest.mark.parametrize(
    ("kind", "edit", "message"),
    [
        ("gru", ex.PositionsOff(), "no positions"),
        ("t5", ex.PositionsOff(), "no positions"),
        ("attention", ex.StopEncoder(0), "no encoder layers"),
        ("transformer", ex.StopEncoder(2), "no layer 2"),
        ("transformer", ex.StopEncoder(-1), "no layer -1"),
        ("attention", ex.ShiftContext("a", "b"), "no single context"),
        ("gru", ex.ShiftContext("a", "b", float("nan")), "lies between"),
        ("gru", ex.ShiftContext("a", " "), "Type something"),
        ("gru", ex.ClampGate("encoder", "update", 0, cell="backward"), "no 'backward' cell"),
    ],
)
def test_one_that_does_not_fit_says_why(any_tiny, kind, edit, message):
    with pytest.raises(ex.InputError, match=message):
        ex.decode(any_tiny(kind), "faded", edits=[edit])
