"""Each fault gets its own notice, with the figure that was measured, and no other."""

import numpy as np
import pytest
import torch
from student_models import (
    OUTPUT,
    SOURCE,
    WORDS,
    Dot,
    HandWritten,
    Heads,
    Luong,
    Plain,
    Stock,
    forced,
    ids,
    looped,
    seeded,
    tutorial,
)
from torch import nn

import explorer_core as ex

pytestmark = pytest.mark.filterwarnings("ignore:.*nested.tensor")
PADDED = [*SOURCE, "<pad>", "<pad>"]


def test_weight_on_later_tokens():
    model = seeded(Stock, causal=False)
    trace = forced(model)
    share = np.triu(trace.decoder_attention, 1).sum(axis=-1)[..., :-1].mean()
    (notice,) = trace.notices
    assert f"(L0, L1), {share:.0%} of the weight goes to later tokens" in notice
    assert looped(model).notices == [notice]
    assert not looped(model).observed.masked


def test_weight_on_padding():
    trace = forced(seeded(Stock, pads=False), PADDED)
    encoder, cross = trace.notices
    assert "encoder's self-attention" in encoder
    assert (
        f"{trace.cross_attention[..., -2:].sum(-1).mean():.0%} of the weight goes to pad" in cross
    )
    assert forced(seeded(Stock), PADDED).notices == []
    assert forced(seeded(HandWritten), PADDED, attention=[Heads]).notices == []


def test_rows_that_do_not_sum_to_one():
    (notice,) = forced(seeded(HandWritten, axis=-2), attention=[Heads]).notices
    assert "cross-attention (L0, L1), rows of weights do not sum to 1" in notice
    assert "wrong axis" in notice


def test_keys_that_the_module_adds_itself_count_towards_the_sum():
    model = seeded(Stock)
    model.transformer.decoder.layers[0].multihead_attn.add_zero_attn = True
    assert forced(model).notices == []


@pytest.mark.parametrize(("kind", "attention"), [(Stock, []), (Plain, []), (Luong, [Dot])])
def test_a_target_that_was_not_shifted(kind, attention):
    trace = forced(seeded(kind), shifted=False, attention=attention)
    (notice,) = trace.notices
    assert notice.startswith("The target was not shifted")
    assert list(trace.observed.fed) == OUTPUT


def test_a_model_that_was_trained_without_the_shift():
    model, target = seeded(Plain), ids(["SOS", *OUTPUT])
    optimizer = torch.optim.Adam(model.parameters(), 0.05)
    for _ in range(30):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(ids(SOURCE), target).mT, target).backward()
        optimizer.step()
    (notice,) = forced(model).notices
    assert "not shifted in training" in notice


def test_an_untrained_model_with_tied_embeddings_is_no_fault():
    model = seeded(HandWritten)
    model.out.weight = model.tokens.weight
    trace = forced(model, attention=[Heads])
    assert [step[0][0] for step in trace.candidates] == ["SOS", *OUTPUT[:-1]]
    assert trace.notices == []


@pytest.mark.parametrize(
    ("source", "output"),
    [(["SOS", *OUTPUT], OUTPUT), (SOURCE, WORDS[1:5])],
    ids=["the source", "the positions"],
)
def test_other_ids_do_not_pass_for_a_shifted_target(source, output):
    (notice,) = forced(seeded(Stock), source, output, shifted=False).notices
    assert notice.startswith("The target was not shifted")
    assert forced(seeded(Stock), source, output).notices == []


def test_weight_on_padding_is_a_share_of_its_row():
    with ex.record(model := seeded(Plain)) as run:
        logits = model(ids(PADDED), ids(["SOS", *OUTPUT[:-1]]))
        run.attention(torch.ones(len(OUTPUT), len(PADDED)))
    padding, sums = run.trace(PADDED, OUTPUT, logits, WORDS).notices
    assert "25% of the weight goes to padding" in padding
    assert "do not sum to 1, but to 8.00." in sums


def test_copying_the_source_is_no_fault():
    assert forced(seeded(Stock), OUTPUT, OUTPUT).notices == []


@pytest.mark.parametrize(
    ("build", "attention"),
    [
        (Stock, []),
        (lambda: Luong(nn.GRU, dropout=0.5), [Dot]),
        (lambda: Plain(nn.LSTM, num_layers=3, dropout=0.5), []),
    ],
)
def test_dropout_left_on(build, attention):
    (notice,) = forced(seeded(build).train(), attention=attention).notices
    assert notice.startswith("Dropout was left on")


def test_training_mode_without_dropout_is_no_fault():
    assert forced(seeded(Stock, dropout=0.0).train()).notices == []


@pytest.mark.parametrize("place", [Heads, nn.Softmax])
def test_the_placeholder_ignores_its_queries(place):
    trace = forced(seeded(HandWritten, placeholder=True), SOURCE[2:], attention=[place])
    (notice,) = trace.notices
    assert "cross-attention (L0, L1) ignores its queries" in notice
    assert [len(trace.encoder_attention), len(trace.decoder_attention)] == [2, 2]


def test_a_score_without_tanh_ignores_its_queries():
    (notice,) = tutorial(squash=torch.clone)[0].notices
    assert "ignores its queries: every step has the same weights" in notice


def test_attention_that_was_not_pointed_at_is_left_out_and_said_to_be():
    trace = forced(seeded(Luong))
    assert trace.cross_attention is None
    assert "run.attention" in trace.notices[0]
