"""Each architecture against its equations in NumPy, or against PyTorch's own layers."""

import math

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit, log_softmax, softmax
from torch import nn

import explorer_core as ex
from explorer_core.text.tokenizer import START
from explorer_core.trace import recorded

words = st.text("abcdef", min_size=1, max_size=9)


def setup(model, source, target):
    weights = {name: value.double().numpy() for name, value in model.network.state_dict().items()}
    table = weights["embedding.weight"]
    x, y = model.tokenizer.source_ids(source), model.tokenizer.target_ids(target)
    scaled = table * np.sqrt(table.shape[1])
    return weights, scaled[x], scaled[[START, *y[:-1]]], y, ex.decode(model, source, target=target)


def gru(w, cell, x, h, extra=0):
    W_r, W_z, W = np.split(w[f"{cell}.W.weight"] @ x + w[f"{cell}.W.bias"] + extra, 3)
    U_r, U_z = np.split(w[f"{cell}.U_rz.weight"], 2)
    r, z = expit(W_r + U_r @ h), expit(W_z + U_z @ h)
    candidate = np.tanh(W + w[f"{cell}.U.weight"] @ (r * h))
    return {"reset": r, "update": z, "candidate": candidate, "state": (1 - z) * h + z * candidate}


def read(w, cell, inputs):
    steps, h = [], np.zeros(len(w[f"{cell}.U.weight"]))
    for x in inputs:
        steps.append(gru(w, cell, x, h))
        h = steps[-1]["state"]
    return steps


def output(w, *parts):
    pair = np.split(w["g.linear.weight"] @ np.concatenate(parts) + w["g.linear.bias"], 2)
    return log_softmax(w["embedding.weight"] @ np.maximum(*pair) + w["output_bias"])


def assert_gates(gates, cell, steps):
    assert set(gates) == {"reset", "update", "candidate", "state"}
    for name, values in gates.items():
        assert_allclose(values[cell], [step[name] for step in steps], atol=1e-5)


@given(words, words)
def test_cho_follows_its_equations(build, source, target):
    w, x, y_in, y, trace = setup(build("gru"), source, target)
    encoder = read(w, "encoder", x)
    c = encoder[-1]["state"]
    s, decoder = np.tanh(w["V.weight"] @ c + w["V.bias"]), []
    for t, previous in enumerate(y_in):
        decoder.append(gru(w, "decoder", previous, s, w["C.weight"] @ c))
        s = decoder[-1]["state"]
        assert_allclose(trace.log_probs[t], output(w, s, previous, c)[y[t]], atol=1e-4)
        assert_allclose(trace.contexts[t], c, atol=1e-5)
    assert_gates(trace.encoder_gates, 0, encoder)
    assert_gates(trace.decoder_gates, 0, decoder)
    assert trace.cross_attention is None


@given(words, words)
def test_bahdanau_follows_its_equations(build, source, target):
    w, x, y_in, y, trace = setup(build("attention"), source, target)
    forward, backward = read(w, "forward_encoder", x), read(w, "backward_encoder", x[::-1])[::-1]
    h = np.hstack([[step["state"] for step in steps] for steps in (forward, backward)])
    summary = np.concatenate([forward[-1]["state"], backward[0]["state"]])
    s = np.tanh(w["V.weight"] @ summary + w["V.bias"])
    for t, previous in enumerate(y_in):
        query = w["W_s.weight"] @ s + w["W_y.weight"] @ previous + w["W_y.bias"]
        alpha = softmax(np.tanh(query + h @ w["U.weight"].T) @ w["v"])
        c = alpha @ h
        s = gru(w, "decoder", previous, s, w["C.weight"] @ c)["state"]
        assert_allclose(trace.cross_attention[0, 0, t], alpha, atol=1e-5)
        assert_allclose(trace.contexts[t], c, atol=1e-5)
        assert_allclose(trace.log_probs[t], output(w, s, previous, c)[y[t]], atol=1e-4)
    assert_gates(trace.encoder_gates, 0, forward)
    assert_gates(trace.encoder_gates, 1, backward)


def vaswanis_positions(count, width, base):
    """PE(pos, 2i) = sin(pos / base^(2i / d)) and PE(pos, 2i + 1) = cos(the same), one by one."""
    table = np.zeros((count, width))
    for pos in range(count):
        for i in range(width // 2):
            table[pos, 2 * i] = math.sin(pos / base ** (2 * i / width))
            table[pos, 2 * i + 1] = math.cos(pos / base ** (2 * i / width))
    return table


def positions(count, width):
    """The paper's, with the two departures that the manual lists."""
    table = vaswanis_positions(count, width, base=1000)
    return np.hstack([table[:, 0::2], table[:, 1::2]])


def test_positions_depart_from_the_papers_only_in_base_and_order(build):
    trace = ex.decode(build("transformer"), "abcdef" * 80, target="fed" * 10)
    assert_allclose(recorded(trace, "encoder.positions"), positions(481, 16), atol=1e-4)
    assert_allclose(recorded(trace, "decoder.positions"), positions(31, 16), atol=1e-5)


def torch_layer(ours, decoder):
    kind = nn.TransformerDecoderLayer if decoder else nn.TransformerEncoderLayer
    layer = kind(16, 4, 24, dropout=0.0, activation="gelu", batch_first=True, norm_first=True)
    pairs = [(layer.self_attn, ours.self_attention)]
    if decoder:
        pairs.append((layer.multihead_attn, ours.cross_attention))
        layer.norm3 = ours.norm_3
    for theirs, mine in pairs:
        theirs.in_proj_weight.data = torch.cat([mine.W_Q.weight, mine.W_K.weight, mine.W_V.weight])
        theirs.out_proj.weight.data = mine.W_O.weight.clone()
    layer.linear1, layer.linear2 = ours.feed_forward[0], ours.feed_forward[2]
    layer.norm1, layer.norm2 = ours.norm_1, ours.norm_2
    return layer


@given(words, words)
@torch.no_grad()
def test_transformer_equals_pytorchs_own_layers(build, source, target):
    model = build("transformer")
    network = model.network
    _, x, y, ids, trace = setup(model, source, target)
    x, y = (torch.tensor(side + positions(*side.shape)).float()[None] for side in (x, y))
    for index, ours in enumerate(network.encoder):
        layer = torch_layer(ours, decoder=False)
        _, weights = layer.self_attn(*[layer.norm1(x)] * 3, average_attn_weights=False)
        assert_allclose(trace.encoder_attention[index], weights[0], atol=1e-4)
        x = layer(x)
    memory = network.encoder_norm(x)
    mask, contexts = nn.Transformer.generate_square_subsequent_mask(len(ids)), []
    for index, ours in enumerate(network.decoder):
        layer = torch_layer(ours, decoder=True)
        own, weights = layer.self_attn(
            *[layer.norm1(y)] * 3, attn_mask=mask, average_attn_weights=False
        )
        assert_allclose(trace.decoder_attention[index], weights[0], atol=1e-4)
        read, weights = layer.multihead_attn(
            layer.norm2(y + own), memory, memory, average_attn_weights=False
        )
        assert_allclose(trace.cross_attention[index], weights[0], atol=1e-4)
        contexts.append(read[0])
        y = layer(y, memory, tgt_mask=mask)
    log_probs = network.logits(network.decoder_norm(y))[0].log_softmax(-1)
    assert_allclose(trace.log_probs, log_probs[range(len(ids)), ids], atol=1e-3)
    assert_allclose(trace.contexts, torch.cat(contexts, dim=-1), atol=1e-3)
