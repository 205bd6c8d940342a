"""Reading and changing any site."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.decoding.edit_syntax import parse_edit
from explorer_core.trace import recorded

TEXTS, TARGETS = ["dad a cafe bed", "a", "bead"], ["fa", "faded cab", "e"]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_a_batch_gives_each_texts_own_values_without_padding(tiny):
    found = ex.activations(tiny, TEXTS, tiny.sites.all, TARGETS)
    for index, (text, target) in enumerate(zip(TEXTS, TARGETS, strict=True)):
        alone = ex.activations(tiny, text, tiny.sites.all, target)
        trace = ex.decode(tiny, text, target=target)
        for site, (values,) in alone.items():
            assert_allclose(found[site][index], values, atol=1e-4, err_msg=site)
            if site in trace._sites and site not in ("decoder.0.scores", "decoder.1.scores"):
                assert_allclose(values, recorded(trace, site).reshape(values.shape), atol=1e-4)
        assert len(alone["encoder.output"][0]) == len(trace.source_tokens)


def test_without_targets_the_decoder_follows_its_own_output_under_the_edits(build):
    model, edits = build("transformer"), [ex.AblateHead(0, 1)]
    found = ex.activations(model, TEXTS, "cross.1.weights", edits=edits)["cross.1.weights"]
    for text, weights in zip(TEXTS, found, strict=True):
        assert_allclose(weights, ex.decode(model, text, edits=edits).cross_attention[1], atol=1e-5)


@pytest.mark.parametrize("kind", ["transformer", "t5", "mbart"])
def test_nothing_runs_after_the_last_site(any_tiny, kind):
    def never(_):
        pytest.fail("the pass went on")

    for site, later in [("encoder.0.neurons", "encoder.1.query"), ("cross.0.weights", "context.0")]:
        found = ex.activations(any_tiny(kind), TEXTS, [site], TARGETS, [ex.Hook(later, never)])
        assert len(found[site]) == 3


@pytest.mark.parametrize("kind", ["t5", "mbart50"])
def test_a_hook_steers_as_a_forward_hook_of_pytorchs_does(any_tiny, tiny_oracle, kind):
    oracle, vector = tiny_oracle(kind), np.random.default_rng(0).normal(size=16)
    decoder, shift = oracle.module.get_decoder(), torch.tensor(vector).float()
    part = (
        decoder.block[1].layer[1].EncDecAttention.o
        if kind == "t5"
        else decoder.layers[1].encoder_attn.out_proj
    )
    part.register_forward_hook(lambda _, __, output: output + shift)
    batch = oracle.tokenizer("a bed", text_target="face", return_tensors="pt")

    def in_place(x):
        x += shift
        return x

    for function in (in_place, lambda x: x.numpy() + vector):
        hook = ex.Hook("residual.decoder.1.cross_attention", function)
        trace = ex.decode(any_tiny(kind), "a bed", target="face", edits=[hook])
        assert -trace.log_probs.mean() == pytest.approx(
            oracle.module(**batch).loss.item(), abs=1e-4
        )


def test_a_feed_forward_layer_that_is_off_adds_nothing(any_tiny, tiny_oracle):
    oracle = tiny_oracle("bart")
    for parameter in oracle.module.get_encoder().layers[1].fc2.parameters():
        parameter.data.zero_()
    batch = oracle.tokenizer("a bed", text_target="face", return_tensors="pt")
    edit = parse_edit("ablate-feed-forward layer=1 side=Encoder")
    (scores,) = ex.score(any_tiny("bart"), [("a bed", "face")], edits=[edit])
    assert -scores.mean() == pytest.approx(oracle.module(**batch).loss.item(), abs=1e-4)


def test_a_hook_may_return_any_view_of_an_array(build):
    model, site = build("transformer"), "encoder.output"
    backwards = ex.Hook(site, lambda x: x.numpy()[:, ::-1])
    plain, turned = (ex.activations(model, "bead", site, edits=e)[site] for e in ([], [backwards]))
    assert_allclose(turned[0], plain[0][::-1])


def test_mistakes_are_named(build):
    model, site = build("transformer"), "decoder.0.neurons"
    for edit, message in [
        (ex.Hook("decoder.0.neuron", abs), f"The nearest: {site}"),
        (ex.Hook(site, 0), "must be a function"),
        (ex.Hook(site, lambda x: None), "must return a tensor, not NoneType"),
        (ex.Hook(site, lambda x: x[0]), r"of shape \[1, 1, 24\], not \[1, 24\]"),
        (ex.Hook(site, lambda x: x * torch.nan), "NaN"),
        (ex.Hook("cross.0.scores", lambda x: x - torch.inf), "probabilities are NaN"),
        (ex.AblateFeedForward(2), "no layer 2"),
    ]:
        with pytest.raises(ex.InputError, match=message):
            ex.decode(model, "a", edits=[edit])
    with pytest.raises(ex.InputError, match="3 texts, but 1 targets"):
        ex.activations(model, TEXTS, [site], ["a"])
    with pytest.raises(ex.InputError, match="no feed-forward"):
        ex.decode(build("gru"), "a", edits=[ex.AblateFeedForward(0)])
    with pytest.warns(UserWarning, match=r"texts\[1\]: The model has no token for “🙂”"):
        ex.activations(model, ["a", "🙂"], ["encoder.output"])
    assert ex.activations(model, [], [site]) == {site: []}
