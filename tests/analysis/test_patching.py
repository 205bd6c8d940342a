"""Patching and contrastive attribution, against plain PyTorch hooks and plain scoring."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.analysis import cases, patching
from explorer_core.probe import PASS_THROUGH
from explorer_core.text.tokenizer import START

PAIRS = [("a bed", "a fed"), ("cab", "dab")]
CONTRAST, PREFIX = ("c", "d"), ("f", "a")


class Ours:
    """Our Transformer, reached only through its modules."""

    def __init__(self, model):
        self.model, self.network = model, model.network

    def projection(self, kind, layer):
        stack = self.network.encoder if kind == "encoder" else self.network.decoder
        return getattr(stack[layer], "cross_attention" if kind == "cross" else "self_attention").W_O

    def encoder_layer(self, layer):
        return self.network.encoder[layer]

    def margin(self, text):
        tokenizer = self.model.tokenizer
        state = self.network.start(torch.tensor([tokenizer.source_ids(text)]), PASS_THROUGH)
        read = torch.tensor([[START, *tokenizer.unspell(PREFIX)]])
        logits = self.network.step(state, read, PASS_THROUGH)[0][0, -1]
        first, second = tokenizer.unspell(CONTRAST)
        return (logits[first] - logits[second]).item()


class Theirs:
    """T5 in transformers, with none of our code."""

    def __init__(self, oracle):
        self.module, self.tokenizer = oracle.module, oracle.tokenizer

    def projection(self, kind, layer):
        block = (self.module.encoder if kind == "encoder" else self.module.decoder).block[layer]
        return (
            block.layer[1].EncDecAttention.o if kind == "cross" else block.layer[0].SelfAttention.o
        )

    def encoder_layer(self, layer):
        return self.module.encoder.block[layer]

    def margin(self, text):
        ids = self.tokenizer.convert_tokens_to_ids
        read = torch.tensor([[0, *ids(list(PREFIX))]])
        logits = self.module(
            **self.tokenizer(text, return_tensors="pt"), decoder_input_ids=read
        ).logits
        first, second = ids(list(CONTRAST))
        return (logits[0, -1, first] - logits[0, -1, second]).item()


@pytest.fixture(params=["transformer", "t5"])
def both(request, any_tiny, tiny_oracle):
    model = any_tiny(request.param)
    return model, Ours(model) if request.param == "transformer" else Theirs(tiny_oracle("t5"))


def patched_margin(plain, module, where, donor, receiver):
    """The receiver's margin, with ``module``'s input at ``where`` taken from the donor's run."""
    kept = []

    def swap(_, inputs):
        value = inputs[0].clone()
        value[where] = kept[0][where]
        return value, *inputs[1:]

    with module.register_forward_pre_hook(lambda _, inputs: kept.append(inputs[0])):
        plain.margin(donor)
    with module.register_forward_pre_hook(swap):
        return plain.margin(receiver)


def test_a_sweep_equals_hooks_head_by_head(both, monkeypatch):
    model, plain = both
    pairs = [pair for pair in PAIRS if len({len(model.tokenizer.source(x).ids) for x in pair}) == 1]
    pairs.append(("face", "dace"))
    monkeypatch.setattr(model.network, "batch_tokens", 30)  # several batches
    maps = ex.sweep(model, pairs, contrast=CONTRAST, prefix=PREFIX)
    before = sum(plain.margin(receiver) for _, receiver in pairs)
    gap = sum(plain.margin(donor) for donor, _ in pairs) - before
    assert set(maps) == {"encoder", "decoder", "cross"}
    for kind, shares in maps.items():
        for layer, head in np.ndindex(shares.shape):
            columns, module = np.s_[..., 4 * head : 4 * head + 4], plain.projection(kind, layer)
            after = sum(patched_margin(plain, module, columns, *pair) for pair in pairs)
            assert shares[layer, head] == pytest.approx((after - before) / gap, abs=2e-3)


def test_a_sweep_of_positions_equals_hooks(both):
    model, plain = both
    pair = ("face", "dace")
    shares = patching.sweep_positions(model, cases.prepare(model, pair, CONTRAST, PREFIX))
    donor, receiver = map(plain.margin, pair)
    for layer, at in np.ndindex(2, shares.shape[1]):
        after = patched_margin(plain, plain.encoder_layer(layer), np.s_[:, at], *pair)
        assert shares[layer, at] == pytest.approx((after - receiver) / (donor - receiver), abs=2e-3)


@pytest.mark.parametrize("kind", ["attention", "transformer", "t5", "bart", "marian"])
def test_patching_everything_restores_it_all_and_patching_with_itself_nothing(any_tiny, kind):
    model = any_tiny(kind)
    contrast = ("c", "d") if kind != "attention" else ("a", "b")
    prefix = () if kind == "attention" else PREFIX

    def patcher(*pair):
        return patching.Patcher(model, cases.prepare(model, pair, contrast, prefix))

    every_head = [part for one in model.sites.attention for part in patching.heads(model, one)]
    if stages := patching.layer_outputs(model):  # Bahdanau's first state bypasses its one head
        unequal = patcher("a faded cab", "bed")
        assert unequal.margins([every_head])[0] == pytest.approx(unequal.donor_margin, abs=1e-3)
        equal = patcher("face", "dace")
        for stage in stages:
            parts = [patching.Part(stage.site, at) for at in range(len(equal.case.receiver))]
            assert equal.margins([parts])[0] == pytest.approx(equal.donor_margin, abs=1e-3)
    assert_allclose(patcher("faded", "faded").changes(every_head), 0, atol=1e-4)
    with pytest.warns(UserWarning, match="do not differ"):
        maps = ex.sweep(model, [("faded", "faded")], contrast, prefix)
    assert not any(shares.any() for shares in maps.values())


def test_unequal_inputs_are_matched_by_the_stated_rule():
    assert cases.align([1, 2, 9, 3], [1, 7, 8, 9, 3]) == [0, -1, 1, 2, 3]
    assert cases.align([1, 7, 8, 9, 3], [1, 2, 9, 3]) == [0, 2, 3, 4]
    assert cases.align([1, 5, 2, 3], [1, 2, 3]) == [0, 2, 3]
    assert cases.align([4, 5, 6], [5, 6, 4]) == [0, 1, 2]


def test_the_choice_is_found_or_named_and_a_patched_decode_follows_it(load):
    model, pair = load("date-transformer"), ("14 July 1879", "14 June 1879")
    case = cases.prepare(model, pair)
    assert case == cases.prepare(model, pair, ("7", "6"), "1879-0")
    assert case == cases.prepare(model, pair, ("07-14", "06-14"), "1879-")
    patcher = patching.Patcher(model, case)
    assert patcher.decode([]) == "1879-06-14"
    assert patcher.decode(patching.heads(model, "cross")) == "1879-07-14"


def test_progress_rises_and_can_cancel(build):
    shares = []
    ex.sweep(build("transformer"), PAIRS, CONTRAST, progress=shares.append)
    assert shares == sorted(shares) and shares[0] == 0 and 0.8 < shares[-1] < 1

    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ex.sweep(build("transformer"), PAIRS, CONTRAST, progress=cancel)


@pytest.mark.parametrize(
    ("architecture", "pairs", "contrast", "message"),
    [
        ("gru", PAIRS, CONTRAST, "no attention heads"),
        ("transformer", [], CONTRAST, "at least one pair"),
        ("transformer", PAIRS[0], CONTRAST, "two inputs"),
        ("transformer", PAIRS, "cd", "two tokens"),
        ("transformer", PAIRS, ("c", "c"), "same tokens"),
        ("transformer", PAIRS, ("c", "zz"), "cannot write “zz”"),
        ("transformer", [("a", "a")], None, "Both inputs give"),
    ],
)
def test_a_sweep_that_cannot_run_says_why(build, architecture, pairs, contrast, message):
    with pytest.raises(ex.InputError, match=message):
        ex.sweep(build(architecture), pairs, contrast)


def margin(model, source, written):
    """log p("c") - log p("d") after ``written``, by scoring."""
    first, second = ex.score(model, [(source, written + "c"), (source, written + "d")])
    return first[len(written)] - second[len(written)]


def test_a_contrast_equals_scoring_both_tokens_with_one_left_out(tiny):
    trace = ex.decode(tiny, "abe", target="fec")
    maps, whole = ex.attribute(tiny, trace, contrast=CONTRAST), margin(tiny, "abe", "fe")
    source = [whole - margin(tiny, text, "fe") for text in ("be", "ae", "ab")]
    output = [whole - margin(tiny, "abe", written) for written in ("e", "f")]
    assert_allclose(maps["leave_one_out"][2], [*source, 0], atol=1e-4)
    assert_allclose(maps["output_so_far"][2], [*output, 0, 0], atol=1e-4)
    share = np.abs(output).sum() / np.abs([*source, *output]).sum()
    assert_allclose(maps["output_share"][[0, 2]], [0, share], atol=1e-3)
    against_foil = ex.attribute(tiny, trace, contrast="d")
    assert_allclose(against_foil["leave_one_out"][2], maps["leave_one_out"][2], atol=1e-5)
    # log p(c) - log p(d) is the logits' difference, and so is its gradient.
    plain = [ex.attribute(tiny, ex.decode(tiny, "abe", target=y)) for y in ("fec", "fed")]
    assert set(plain[0]) == {"gradient_times_input", "leave_one_out"}
    wanted = plain[0]["gradient_times_input"][2] - plain[1]["gradient_times_input"][2]
    assert_allclose(maps["gradient_times_input"][2], wanted, atol=1e-3)
