"""A recording holds the module's own numbers, and leaves the module as it was."""

import json
from dataclasses import fields

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from student_models import (
    OUTPUT,
    SOURCE,
    STYLES,
    WIDTH,
    WORDS,
    Additive,
    Cells,
    Dot,
    HandWritten,
    Heads,
    Luong,
    OwnCell,
    Plain,
    Scaled,
    Stock,
    forced,
    ids,
    looped,
    seeded,
    tutorial,
)
from torch import nn

import explorer_core as ex
from explorer_core.figures import circuits

pytestmark = pytest.mark.filterwarnings("ignore:.*nested.tensor")
READ = ids(["SOS", *OUTPUT[:-1]])
AS_LONG = SOURCE[2:]  # so that shapes cannot tell the two sides apart


def assert_same(one, other):
    for field in fields(one):
        ours, theirs = getattr(one, field.name), getattr(other, field.name)
        if isinstance(ours, np.ndarray):
            assert_allclose(ours, theirs, atol=1e-5)
        elif field.name.endswith(("_gates", "_state")):
            assert_allclose(list(ours.values()), list(theirs.values()), atol=1e-5)
        elif field.name not in ("candidates", "observed"):
            assert ours == theirs


@pytest.mark.parametrize("style", STYLES)
def test_a_healthy_model_gets_no_notice_and_its_trace_comes_back_whole(style, tmp_path):
    trace = STYLES[style]()
    assert trace.notices == []
    assert trace.source == "the cat sleeps the cat"
    ex.save_trace(trace, path := tmp_path / "run.json")
    assert json.loads(path.read_bytes())["format_version"] == 2
    assert_same(ex.load_trace(path), trace)
    assert ex.load_trace(path)._repr_html_() == trace._repr_html_()


@pytest.mark.parametrize("source", [SOURCE, AS_LONG])
@pytest.mark.parametrize("options", [{}, {"batch_first": False}, {"norm_first": True}])
def test_a_transformers_weights_are_the_equations(options, source):
    model, seen = seeded(Stock, **options), {}
    layer = model.transformer.decoder.layers[1]
    for kind, part in (("cross", layer.multihead_attn), ("decoder", layer.self_attn)):
        part.register_forward_pre_hook(lambda *call, kind=kind: seen.update({kind: call}))
    trace = forced(model, source)
    for kind, (part, (query, key, _)) in seen.items():
        W, b = (one.detach().numpy() for one in (part.in_proj_weight, part.in_proj_bias))
        Q = query.detach().numpy().reshape(-1, WIDTH) @ W[:WIDTH].T + b[:WIDTH]
        K = key.detach().numpy().reshape(-1, WIDTH) @ W[WIDTH:-WIDTH].T + b[WIDTH:-WIDTH]
        raised = np.exp(
            np.einsum("qhd,khd->hqk", Q.reshape(-1, 2, 8), K.reshape(-1, 2, 8)) / 8**0.5
        )
        raised = np.tril(raised) if kind == "decoder" else raised
        wanted = raised / raised.sum(axis=-1, keepdims=True)
        assert_allclose(getattr(trace, f"{kind}_attention")[1], wanted, atol=1e-5)
    assert trace.encoder_attention.shape == (2, 2, len(source), len(source))
    assert trace.wiring.norm == ("pre" if options.get("norm_first") else "post")
    log_probs = model(ids(source), READ).reshape(4, -1).log_softmax(-1).detach()
    assert_allclose(trace.log_probs, log_probs[range(4), ids(OUTPUT)[0]], atol=1e-5)


@pytest.mark.parametrize("source", [SOURCE, AS_LONG])
@pytest.mark.parametrize(
    ("kind", "attention"),
    [(Stock, []), (HandWritten, [Heads]), (Plain, []), (Cells, [])],
)
def test_a_decoding_loop_gives_the_trace_of_one_pass(kind, attention, source):
    model = seeded(kind)
    loop = looped(model, source, attention=attention)
    assert_same(loop, forced(model, source, attention=attention))
    assert loop.notices == []


def test_a_loop_with_a_cache_of_keys():
    class Cached(nn.Module):
        def __init__(self):
            super().__init__()
            self.tokens = nn.Embedding(len(WORDS), WIDTH)
            self.own, self.cross = (nn.MultiheadAttention(WIDTH, 2) for _ in range(2))

        def forward(self, source, read):
            x, y, steps = self.tokens(source[0]), self.tokens(read[0]), []
            for at in range(1, len(y) + 1):
                query = self.own(y[at - 1 : at], y[:at], y[:at])[0]
                steps.append(self.cross(query, x, x)[0])
            return torch.cat(steps)[:, : len(WORDS)]

    trace = forced(seeded(Cached))
    assert (trace.notices, trace.encoder_attention) == ([], None)
    assert (trace.decoder_attention[0, 0] > 0).tolist() == np.tri(4, dtype=bool).tolist()


@pytest.mark.parametrize("given", [SOURCE, [*SOURCE, "<pad>", "<pad>"]])
def test_padding_that_the_fast_path_strips(given):
    model = seeded(Stock)
    with ex.record(model) as run, torch.no_grad():
        logits = model(ids([*SOURCE, "<pad>", "<pad>"]), READ)
    assert_same(run.trace(given, OUTPUT, logits, WORDS), forced(model))


def test_the_tutorials_weights_are_its_own():
    trace, weights = tutorial()
    assert_allclose(trace.cross_attention[0], weights[:, :6], atol=1e-7)
    assert (trace.wiring.cell, trace.forced, trace.contexts.shape) == ("PyTorch GRU", 0, (6, WIDTH))


@pytest.mark.parametrize("kind", [nn.GRU, nn.LSTM])
@pytest.mark.parametrize("source", [SOURCE, AS_LONG, [*SOURCE, "<pad>"]])
def test_every_layer_and_direction_ends_in_the_modules_own_state(kind, source):
    model = seeded(Luong, kind)
    trace = forced(model, source, attention=[Dot])
    real = [token for token in source if token != "<pad>"]
    _, last = model.encoder(model.tokens(ids(real).T))
    assert trace.wiring.cells["encoder"] == ("forward0", "backward0", "forward1", "backward1")
    for name, own in zip(("state", "cell"), last if kind is nn.LSTM else [last], strict=False):
        ends = trace.encoder_gates[name][range(4), [-1, 0, -1, 0]]
        assert_allclose(ends, own[:, 0].detach(), atol=1e-5)
    assert (trace.source_tokens, trace.notices) == (real, [])
    assert trace.contexts.shape == (4, 0)  # its attention returns no context


@pytest.mark.parametrize("style", ["tutorial", "luong", "cells", "sutskever"])
def test_the_circuit_adds_up_with_pytorchs_equations(style):
    trace = STYLES[style]()
    for side, names in trace.wiring.cells.items():
        for index in range(len(names)):
            wires = circuits.on_wires(trace, side, index, range(WIDTH), terms=False)
            total = wires["kept"] + wires["written"]
            assert_allclose(total, wires.get("cell", wires["state"]), atol=1e-5)


@pytest.mark.parametrize("source", [SOURCE, AS_LONG])
def test_cells_are_sorted_by_what_they_read(source):
    assert forced(seeded(Cells), source).wiring.cells == {
        "encoder": ("forward", "backward"),
        "decoder": ("forward0", "forward1"),
    }


def test_the_context_is_what_the_decoder_was_given():
    every, first = STYLES["cho"](), STYLES["elman"]()
    assert (every.wiring.context, first.wiring.context) == ("every step", "first step")
    assert_allclose(every.contexts, every.encoder_gates["state"][0, [-1] * 4], atol=1e-6)
    assert_allclose(first.contexts[0], first.encoder_gates["state"][0, -1], atol=1e-6)
    assert not first.contexts[1:].any()


def test_gates_that_do_not_give_the_modules_states_are_left_out():
    class Doubled(nn.GRU):
        def forward(self, x, hx=None):
            return super().forward(2 * x, hx)

    model = seeded(Plain, Doubled, num_layers=2)
    trace = forced(model)
    assert (list(trace.encoder_gates), trace.wiring.cell) == (["state"], "recurrent")
    assert_allclose(
        trace.encoder_gates["state"], model.encoder(model.tokens(ids(SOURCE)))[0].detach()
    )
    assert "Plain.encoder do not give its own states" in trace.notices[0]


def test_weights_kept_as_an_attribute_or_given_as_a_tensor():
    class Keeps(Additive):
        def forward(self, state, states):
            context, self.kept = super().forward(state, states)
            return (context,)

    model = seeded(OwnCell)
    wanted = forced(model, attention=[Additive]).cross_attention
    model.attention.__class__ = Keeps
    assert_allclose(forced(model, attention=[Keeps]).cross_attention, wanted)
    with ex.record(model) as run:
        logits = model(ids(SOURCE), READ)
    run.attention(torch.tensor(wanted[0, 0]))
    assert_allclose(run.trace(SOURCE, OUTPUT, logits, WORDS).cross_attention, wanted)


@pytest.mark.parametrize("place", [Scaled, nn.Softmax])
def test_a_module_inside_the_attention_may_be_pointed_at(place):
    model = seeded(HandWritten)
    inner, outer = (forced(model, AS_LONG, attention=[one]) for one in (place, Heads))
    for name in ("encoder_attention", "decoder_attention", "cross_attention"):
        assert_allclose(getattr(inner, name), getattr(outer, name))


def test_one_module_as_both_encoder_and_decoder():
    model = seeded(Plain)
    model.decoder.load_state_dict(model.encoder.state_dict())
    wanted, model.decoder = forced(model), model.encoder
    assert_same(forced(model), wanted)


def test_heads_that_are_modules_of_their_own_make_one_layer():
    class Two(nn.ModuleList):
        def forward(self, state, states):
            return (sum(head(state, states)[0] for head in self),)

    model = seeded(OwnCell)
    model.attention = Two([Additive(), Additive()])
    assert forced(model, attention=[Additive]).cross_attention.shape == (1, 2, 4, 6)


def hooks_of(model):
    return [(dict(part._forward_hooks), dict(part._forward_pre_hooks)) for part in model.modules()]


@pytest.mark.parametrize(("kind", "options"), [(Stock, {}), (Luong, {"dropout": 0.3})])
def test_outputs_gradients_random_numbers_and_hooks_are_as_before(kind, options):
    model = seeded(kind, **options).train()
    model.out.register_forward_hook(lambda _, __, output: 2 * output)

    def run():
        torch.manual_seed(1)
        logits = model(ids(SOURCE), READ)
        return [logits, *torch.autograd.grad(logits.sum(), model.parameters()), torch.rand(1)]

    hooks, before = hooks_of(model), run()
    with ex.record(model):
        during = run()
    assert all(map(torch.equal, before, during))
    with pytest.raises(IndexError), ex.record(model):
        model(ids(SOURCE) + 99, READ)
    assert hooks_of(model) == hooks and model.training


def test_the_trace_is_of_the_weights_at_the_time():
    model = seeded(Plain)
    wanted = forced(model)
    with ex.record(model) as run:
        logits = model(ids(SOURCE), READ)
    nn.init.zeros_(model.encoder.weight_hh_l0)
    assert_same(run.trace(SOURCE, OUTPUT, logits, WORDS), wanted)


def test_the_forms_that_logits_and_vocabularies_take():
    model = seeded(Plain)
    with ex.record(model) as run:
        logits = model(ids(SOURCE), READ)
    wanted = run.trace(SOURCE, OUTPUT, logits, WORDS).log_probs
    by_token = {word: id_ for id_, word in reversed(list(enumerate(WORDS)))}
    for form in (logits.softmax(-1), logits.detach().numpy(), list(logits.unbind(1))):
        trace = run.trace(SOURCE, [*OUTPUT[:-1], "<EOS>"], form, by_token)
        assert_allclose(trace.log_probs, wanted, atol=1e-5)
        assert trace.text == "le chat dort"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source_tokens": SOURCE[:-1]}, "5 source tokens, but the model read 6"),
        ({"source_tokens": [*SOURCE, "cat"]}, "7 source tokens, but the model read 6"),
        ({"source_tokens": "the cat"}, "list of strings, not str"),
        ({"source_tokens": ids(SOURCE)}, "list of strings, not Tensor"),
        ({"output_tokens": ["SOS", *OUTPUT]}, "without the start token"),
        ({"output_tokens": ["chien"]}, "“chien” is not in the vocabulary"),
        ({"output_tokens": []}, "1 to 512 tokens"),
        ({"logits": None}, "must be a tensor"),
        ({"logits": torch.zeros(2, 4, 11)}, "a batch"),
        ({"logits": torch.zeros(7, 11)}, "the logits have 7"),
        ({"logits": torch.full((4, 11), torch.nan)}, "NaN"),
        ({"vocabulary": WORDS[1:]}, "the vocabulary has 10"),
        ({"vocabulary": {"a": 3}}, "ids must run from 0"),
        ({"vocabulary": 11}, "not int"),
    ],
)
@pytest.mark.parametrize("kind", [Stock, Plain])
def test_arguments_that_do_not_fit_get_a_reason(kind, change, message):
    model = seeded(kind)
    with ex.record(model) as run:
        logits = model(ids(SOURCE), READ)
    given = {
        "source_tokens": SOURCE,
        "output_tokens": OUTPUT,
        "logits": logits,
        "vocabulary": WORDS,
    }
    with pytest.raises(ex.InputError, match=message):
        run.trace(**given | change)


def test_what_cannot_be_recorded_gets_a_reason():
    with pytest.raises(ex.InputError, match=r"nn\.Module, not str"):
        ex.record("date-gru")
    with pytest.raises(ex.InputError, match=r"run.attention\(its module\)"):
        forced(seeded(HandWritten))
    with pytest.raises(ex.InputError, match="No such Dot is part of HandWritten"):
        forced(seeded(HandWritten), attention=[Dot])
    with pytest.raises(ex.InputError, match="gave no attention weights"):
        forced(seeded(HandWritten), attention=[nn.Linear])
    model = seeded(Plain)
    with ex.record(model) as run:
        logits = model(ids(SOURCE).repeat(3, 1), READ.repeat(3, 1))
    with pytest.raises(ex.InputError, match=r"Plain\.encoder ran on a batch of 3"):
        run.trace(SOURCE, OUTPUT, logits[0], WORDS)
