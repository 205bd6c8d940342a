"""Every site is declared, and an edit there takes effect. Pretrained architectures too."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.analysis import lens
from explorer_core.catalog.loading import ARCHITECTURES
from explorer_core.decoding.recordings import forced_pass
from explorer_core.decoding.scoring import pair_of
from explorer_core.probe import Probe
from explorer_core.trace import recorded

PRETRAINED = ("t5", "bart", "marian", "mt5", "mbart", "m2m100", "pegasus")
SOURCE, TARGET = "a bed", "faded"


def zero(site):
    return ex.Hook(site, torch.zeros_like)


@pytest.fixture(params=[*ARCHITECTURES, *PRETRAINED])
def model(request, any_tiny):
    return any_tiny(request.param)


def test_the_declared_sites_are_the_probed_ones_with_their_axes(model):
    source, target = pair_of(model, ex.decode(model, SOURCE, target=TARGET))
    probe = Probe(record=True, only=("",))
    forced_pass(model.network, source, target, probe)
    assert set(probe.seen) == set(model.sites.all)
    for name, site in model.sites.all.items():
        for value in probe.seen[name].values():
            sizes = dict(zip(site.axes, value.shape, strict=True))
            assert sizes["row"] == 1
            if "head" in sizes:
                kind = name.split(".")[0]
                assert sizes["head"] == model.sites.attention[kind][1]
                assert sizes.get("key") in (None, len(target if kind == "decoder" else source))


def test_zeroing_any_site_changes_the_output_or_is_refused(model):
    (plain,) = ex.score(model, [(SOURCE, TARGET)])
    for name, site in model.sites.all.items():
        if not site.editable:
            with pytest.raises(ex.InputError, match="can be read, but not edited"):
                ex.decode(model, SOURCE, edits=[zero(name)])
            continue
        (at_once,) = ex.score(model, [(SOURCE, TARGET)], edits=[zero(name)])
        assert abs(at_once - plain).max() > 1e-5, name
        # Step by step, keys and values come from a cache, which must hold the edited ones.
        stepwise = ex.decode(model, SOURCE, target=TARGET, edits=[zero(name)]).log_probs
        assert_allclose(stepwise, at_once, atol=1e-3, err_msg=name)


@pytest.mark.parametrize("architecture", ["gru", "lstm", "elman", "attention"])
def test_an_edited_context_reaches_the_recurrence(build, architecture):
    model = build(architecture)
    edited = ex.decode(model, SOURCE, target=TARGET, edits=[zero("context.0")])
    without_c = edited._sites["decoder.forward.from_input"]
    y = torch.tensor(recorded(edited, "decoder.embedding"))
    assert_allclose(without_c, model.network.decoder.W(y), atol=1e-5)


def test_the_stream_and_the_neurons_are_recorded_only_when_asked(model):
    large = r"^residual|neurons$|feed_forward$|^encoder.output$"
    trace = ex.decode(model, SOURCE, target=TARGET)
    assert set(trace._sites) == {name for name in model.sites.all if not re.search(large, name)}


@pytest.mark.parametrize("kind", ["transformer", *PRETRAINED])
def test_the_lens_ends_on_the_models_own_probabilities(any_tiny, kind):
    model, edits = any_tiny(kind), [ex.AblateHead(1, 0)]
    trace = ex.decode(model, SOURCE, target=TARGET, edits=edits)
    stream = lens.logit_lens(model, trace, edits)
    assert len(stream.stages) == 1 + 3 * model.sites.attention["decoder"][0]
    assert_allclose(stream.chosen[-1], np.exp(trace.log_probs), atol=1e-4)
    assert [some[0][0] for some in stream.guesses[-1]] == [c[0][0] for c in trace.candidates]
    if model.sites.norm == "pre":  # a sub-layer only adds to the stream
        added = stream.values[2] - stream.values[1]
        assert_allclose(added, recorded(trace, "context.0"), atol=1e-3)


def test_a_recurrent_model_has_no_stream_to_follow(build):
    with pytest.raises(ex.InputError, match="no residual stream"):
        lens.logit_lens(build("gru"), ex.decode(build("gru"), SOURCE))


@pytest.mark.parametrize("architecture", ["gru", "lstm", "elman", "attention", "sutskever"])
def test_the_first_state_is_what_the_first_step_starts_from(build, architecture):
    model = build(architecture)
    trace = ex.decode(model, SOURCE, prefix="fa", beam=2)
    source, _ = pair_of(model, trace)
    s = model.network.start(torch.tensor([source]), Probe())["s"][0]
    carried = np.concatenate(list(trace.first_state.values()), axis=1)
    assert_allclose(carried.ravel(), s, atol=1e-6)
    assert trace.forced == 2


def test_the_manual_lists_every_departure(model):
    manual = " ".join((Path(__file__).parents[2] / "docs" / "models.md").read_text("utf-8").split())
    assert model.network.departures
    assert [text for text in model.network.departures.values() if text not in manual] == []
