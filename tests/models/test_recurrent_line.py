"""The Elman, LSTM and stacked models against PyTorch's own layers, and their gradients."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from torch import nn

import explorer_core as ex
from explorer_core.analysis import gradients
from explorer_core.catalog import cards, loading
from explorer_core.cli import main
from explorer_core.models.base import pad
from explorer_core.models.cho import Cho
from explorer_core.models.elman import ElmanCell
from explorer_core.probe import PASS_THROUGH
from explorer_core.text.dates import generator
from explorer_core.text.tokenizer import START

words = st.text("abcdef", min_size=1, max_size=9)


def torch_layers(kind, cells, context_weights=None):
    """With ``context_weights``, its input is the token joined to the context."""
    weights = {}
    for layer, cell in enumerate(cells):
        W = (
            cell.W.weight
            if context_weights is None
            else torch.cat([cell.W.weight, context_weights], 1)
        )
        weights |= {f"weight_ih_l{layer}": W, f"weight_hh_l{layer}": cell.U.weight}
        weights |= {f"bias_ih_l{layer}": cell.W.bias, f"bias_hh_l{layer}": 0 * cell.W.bias}
    layers = kind(weights["weight_ih_l0"].size(1), cells[0].units, len(cells))
    layers.load_state_dict(weights)
    return layers.requires_grad_(False)


def embedded(model, source, target):
    x, y = model.tokenizer.source_ids(source), model.tokenizer.target_ids(target)
    return (
        model.network.embed(torch.tensor(x)),
        model.network.embed(torch.tensor([START, *y[:-1]])),
        y,
    )


@pytest.mark.parametrize(("architecture", "kind"), [("elman", nn.RNN), ("lstm", nn.LSTM)])
@given(words, words)
def test_a_cell_in_chos_model_equals_pytorchs(build, architecture, kind, source, target):
    model = build(architecture)
    network, trace = model.network, ex.decode(model, source, target=target)
    x, y, _ = embedded(model, source, target)
    states, _ = torch_layers(kind, [network.encoder])(x)
    assert_allclose(trace.encoder_gates["state"][0], states, atol=1e-5)
    c = states[-1]
    first = torch.tanh(network.V(c))[None]
    decoder = torch_layers(kind, [network.decoder], network.C.weight)
    written, _ = decoder(
        torch.cat([y, c.expand(len(y), -1)], 1), first.chunk(2, 1) if kind is nn.LSTM else first
    )
    assert_allclose(trace.decoder_gates["state"][0], written, atol=1e-5)
    assert_allclose(trace.contexts, c.expand(len(y), -1), atol=1e-5)


@given(words, words)
def test_sutskever_is_a_stacked_lstm_on_the_reversed_source(build, source, target):
    model = build("sutskever")
    network, trace = model.network, ex.decode(model, source, target=target)
    x, y, ids = embedded(model, source, target)
    states, (h, cell) = torch_layers(nn.LSTM, network.encoder)(x.flip(0))
    assert_allclose(trace.encoder_gates["state"][-1], states.flip(0), atol=1e-5)
    assert_allclose(trace.encoder_gates["cell"][:, 0], cell, atol=1e-5)
    written, _ = torch_layers(nn.LSTM, network.decoder)(y, (h, cell))
    log_probs = network.logits(network.W(written)).log_softmax(-1)
    assert_allclose(trace.log_probs, log_probs[range(len(ids)), ids], atol=1e-4)
    assert_allclose(trace.contexts[0], torch.cat([h, cell], 1).flatten(), atol=1e-5)
    assert not trace.contexts[1:].any()


def test_an_lstm_that_forgets_everything_holds_only_its_last_write(build):
    gates = ex.decode(
        build("lstm"), "faded", edits=[ex.ClampGate("encoder", "forget", 0)]
    ).encoder_gates
    assert_allclose(gates["cell"], gates["input"] * gates["candidate"], atol=1e-6)


@pytest.mark.parametrize("architecture", ["elman", "gru", "lstm"])
def test_the_gradient_curve_equals_the_whole_jacobians_norm(build, architecture, monkeypatch):
    monkeypatch.setattr(gradients, "DIRECTIONS", 3000)
    model = build(architecture)
    network, source = copy.deepcopy(model.network), pad([model.tokenizer.source_ids("fadedcab")])

    def summary(x):
        network.embed = lambda _: x
        return network.start(source, PASS_THROUGH)["c"][0]

    jacobian = torch.autograd.functional.jacobian(summary, model.network.embed(source))[:, 0]
    wanted = jacobian.square().sum(-1).mean(0).sqrt().flip(0)
    assert_allclose(gradients.by_distance(model, "fadedcab"), wanted, rtol=0.05)


@pytest.mark.parametrize("name", loading.RECURRENT_LINE)
def test_they_trained_as_the_gru_did_and_reach_their_stored_figure(load, name):
    model, gru = load(name), load("date-gru")
    assert model.network.parameter_count() == pytest.approx(gru.network.parameter_count(), rel=0.05)
    assert model.tokenizer.labels == gru.tokenizer.labels
    assert cards.read(model, "training")["tokens"] == pytest.approx(
        cards.read(gru, "training")["tokens"], rel=1e-3
    )
    written = generator.generate(1000, "test")
    outputs = ex.translate(model, [one.text for one in written])
    accuracy = 100 * np.mean([y == one.iso for y, one in zip(outputs, written, strict=True)])
    stored = cards.read(model, "metrics")["scores"]["Dates test"]["exact match"]["value"]
    assert accuracy == pytest.approx(stored, abs=1.5)


def test_a_new_architecture_needs_only_its_class_and_a_line_in_the_catalog(monkeypatch, tmp_path):
    class LeakyCell(ElmanCell):
        def forward(self, Wx, h, probe, at):
            return probe(f"{self.site}.state", (h + torch.tanh(Wx + self.U(h))) / 2, at)

    monkeypatch.setitem(loading.ARCHITECTURES, "leaky", type("Leaky", (Cho,), {"cell": LeakyCell}))
    (pairs := tmp_path / "double.csv").write_text("".join(f"{n},{2 * n}\n" for n in range(100)))
    arguments = ["--arch", "leaky", "--steps", "2", "--pairs", str(pairs)]
    assert main(["train", *arguments, "--out", str(tmp_path / "leaky")]) == 0
    assert list(ex.decode(ex.load(tmp_path / "leaky"), "21").encoder_gates) == ["state"]
