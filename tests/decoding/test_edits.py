"""Each probe against an independent computation."""

import copy
from dataclasses import MISSING, dataclass, fields, replace
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr

import explorer_core as ex
from explorer_core.analysis import attribution, effects
from explorer_core.decoding import edits
from explorer_core.decoding.edit_syntax import format_edit, parse_edit
from explorer_core.trace import recorded


def clone(model):
    return replace(model, network=copy.deepcopy(model.network))


@pytest.mark.parametrize(
    ("kind", "module"),
    [
        ("cross", "decoder.1.cross_attention"),
        ("encoder", "encoder.1.self_attention"),
        ("decoder", "decoder.1.self_attention"),
    ],
)
def test_an_ablated_head_equals_zeroed_columns_of_the_output_projection(build, kind, module):
    model = build("transformer")
    zeroed = clone(model)
    zeroed.network.get_submodule(module).W_O.weight[:, 8:12] = 0
    edited = ex.decode(model, "faded", target="cab", edits=[ex.AblateHead(1, 2, kind)])
    assert_allclose(edited.log_probs, ex.decode(zeroed, "faded", target="cab").log_probs, atol=1e-5)
    assert not np.allclose(edited.log_probs, ex.decode(model, "faded", target="cab").log_probs)
    if kind == "cross":
        plain = ex.decode(model, "faded", target="cab")
        rise = plain.log_probs.sum() - edited.log_probs.sum()
        assert effects.ablation_losses(model, plain)[1, 2] == pytest.approx(rise, abs=1e-4)


def test_a_redirected_context_is_that_tokens_annotation(build):
    model = build("attention")
    trace = ex.decode(model, "faded", target="cab", edits=[ex.RedirectAttention(step=2, source=3)])
    assert_allclose(trace.contexts[2], trace.encoder_gates["state"][:, 3].ravel(), atol=1e-6)
    assert_array_equal(trace.contexts[:2], ex.decode(model, "faded", target="cab").contexts[:2])


def test_a_redirect_touches_one_head_at_one_step(build):
    model, edits = build("transformer"), [ex.RedirectAttention(2, 3, layer=1, head=0)]
    plain, trace = (ex.decode(model, "faded", target="cab", edits=e) for e in ((), edits))
    assert np.argwhere((plain.cross_attention != trace.cross_attention).any(-1)).tolist() == [
        [1, 0, 2]
    ]
    assert_allclose(recorded(trace, "cross.1.output")[0, 2], recorded(trace, "cross.1.value")[0, 3])
    assert_allclose(ex.score(model, [("faded", "cab")], edits=edits)[0], trace.log_probs, atol=1e-4)


def test_pointing_the_day_at_the_year_changes_the_day_alone(load):
    edits = [ex.RedirectAttention(8, 14), ex.RedirectAttention(9, 15)]
    for name in ("date-attention", "date-transformer"):
        text = ex.decode(load(name), "25 December 2017", edits=edits).text
        assert text.startswith("2017-12-")
        assert text != "2017-12-25"


def test_a_clamped_gate_equals_a_saturated_bias(build):
    model = build("gru")
    saturated = clone(model)
    saturated.network.encoder.W.bias[[12 + 1, 12 + 5]] = 100
    edit = ex.ClampGate("encoder", "update", 1.0, units=[1, 5])
    assert_allclose(
        ex.decode(model, "faded", edits=[edit]).contexts,
        ex.decode(saturated, "faded").contexts,
        atol=1e-6,
    )


def test_a_gate_closed_at_one_token_skips_that_token(build):
    skip = ex.ClampGate("encoder", "update", 0.0, tokens=[1])
    skipped = ex.decode(build("gru"), "faded", edits=[skip])
    assert_allclose(skipped.contexts[0], ex.decode(build("gru"), "fded").contexts[0], atol=1e-6)


@pytest.mark.parametrize("name", ["date-gru", "date-attention"])
def test_a_frozen_encoder_ignores_its_input(load, name):
    frozen = [ex.ClampGate("encoder", "update", 0.0)]
    outputs = ex.translate(load(name), ["25 December 2026", "14 juillet 1789 "], edits=frozen)
    assert outputs[0][:10] == outputs[1][:10]


def test_blending_is_linear_and_a_full_share_swaps(load):
    model, a, b = load("date-gru"), "25 December 2026", "4 July 1776"
    assert ex.decode(model, a, edits=[ex.BlendContext(b)]).text == "1776-07-04"
    blended = ex.decode(model, a, edits=[ex.BlendContext(b, 0.25)]).contexts[0]
    own, other = (ex.decode(model, text).contexts[0] for text in (a, b))
    assert_allclose(blended, 0.75 * own + 0.25 * other, atol=1e-6)


@pytest.mark.parametrize(
    ("architecture", "edit"),
    [
        ("gru", ex.BlendContext("abc", 0.0)),
        ("gru", ex.ClampGate("decoder", "reset", 1.0, units=())),
        ("attention", ex.ClampGate("encoder", "update", 0.0, tokens=())),
        ("transformer", ex.RedirectAttention(400, 0)),
    ],
)
def test_a_null_edit_changes_nothing(build, architecture, edit):
    plain, edited = (ex.decode(build(architecture), "faded", edits=e) for e in ((), [edit]))
    assert_array_equal(plain.log_probs, edited.log_probs)
    assert_allclose(effects.log_prob_change(build(architecture), plain, [edit]), 0, atol=1e-4)


@pytest.mark.parametrize(
    ("architecture", "edit", "message"),
    [
        ("transformer", ex.AblateHead(0, 9), "no head 9.* has 4"),
        ("transformer", ex.AblateHead(-1, 0), "no layer -1"),
        ("transformer", ex.AblateHead(0, 0, "sideways"), "not a kind of attention"),
        ("transformer", ex.ClampGate("encoder", "update", 0), "no gates"),
        ("transformer", ex.RedirectAttention(0, 6), "no source token 6"),
        ("attention", ex.AblateHead(0, 0, "encoder"), "no encoder self-attention"),
        ("attention", ex.BlendContext("abc"), "no single context"),
        ("gru", ex.AblateHead(0, 0), "no cross-attention"),
        ("gru", ex.ClampGate("encoder", "forget", 0), "no 'forget' gate"),
        ("gru", ex.ClampGate("encoder", "update", float("nan")), "between 0 and 1"),
        ("gru", ex.ClampGate("encoder", "update", 0, units=[12]), "no unit 12"),
        ("gru", "ablate", "Edits are values"),
    ],
)
def test_an_edit_that_does_not_fit_says_why(build, architecture, edit, message):
    with pytest.raises(ex.InputError, match=message):
        ex.decode(build(architecture), "faded", edits=[edit])


small, share = st.integers(0, 50), st.floats(0, 1)
some = st.none() | st.sets(small, min_size=1).map(sorted)


@given(
    st.builds(ex.AblateHead, small, small, st.sampled_from(["cross", "decoder"]))
    | st.builds(ex.RedirectAttention, small, small, st.none() | small, st.none() | small)
    | st.builds(ex.ClampGate, st.just("encoder"), st.just("reset"), share, some, some)
    | st.builds(ex.BlendContext, st.text(), share)
)
def test_an_edit_survives_a_link(edit):
    assert {parse_edit(format_edit(edit))} == {edit}


@pytest.mark.parametrize(
    "text", ["", "melt", "ablate", "ablate 1 2", "ablate layer=x head=1", "blend other='"]
)
def test_a_mangled_edit_gets_a_message(text):
    with pytest.raises(ex.InputError):
        parse_edit(text)


def test_gradient_times_input_equals_finite_differences(tiny, monkeypatch):
    monkeypatch.setattr(
        tiny.network, "batch_tokens", 36
    )  # so that the steps come in several chunks
    trace = ex.decode(tiny, "abc", target="fed")
    found = ex.attribute(tiny, trace)["gradient_times_input"]
    for position, letter in enumerate("abc"):
        moved = []
        for factor in (1 + 1e-5, 1 - 1e-5):
            nudged = clone(tiny)
            nudged.network.double()
            embed, id_ = nudged.network.embed, tiny.tokenizer.id_of[letter]
            nudged.network.embed = lambda ids, e=embed, i=id_, f=factor: (
                e(ids) * (1 + (f - 1) * (ids == i).double()[..., None])
            )
            moved.append(ex.score(nudged, [("abc", "fed")])[0])
        assert_allclose(found[:, position], (moved[0] - moved[1]) / 2e-5, atol=2e-3)
    assert torch.is_grad_enabled()


def test_leave_one_out_equals_scoring_the_shorter_text(tiny):
    trace = ex.decode(tiny, "abc", target="fed")
    shorter = ex.score(tiny, [(text, "fed") for text in ("bc", "ac", "ab")])
    assert_allclose(
        attribution.leave_one_out(tiny, trace)[:, :3].T, trace.log_probs - shorter, atol=1e-4
    )


def test_rank_correlation_is_spearmans():
    a, b = np.random.default_rng(0).integers(0, 6, (2, 5, 9)).astype(float)
    expected = np.mean([spearmanr(x, y).statistic for x, y in zip(a, b, strict=True)])
    assert effects.rank_correlation(a, b) == pytest.approx(expected)
    assert effects.rank_correlation(a, np.ones_like(a)) is None


def test_a_new_edit_is_one_class(request):
    request.addfinalizer(lambda: edits.EDITS.pop("scale"))

    @dataclass(frozen=True)
    class Scale(edits.ModelEdit, name="scale"):
        side: edits.Keyword
        by: float
        places: tuple[int, ...] | None = None

    assert parse_edit("SCALE side=Encoder by=2 places=1-3") == Scale("encoder", 2.0, (1, 2, 3))
    assert format_edit(Scale("encoder", 0.5)) == "scale side=encoder by=0.5"
    with pytest.raises(ex.InputError, match=r"as: scale side=… by=… \[places=…\]"):
        parse_edit("scale layer=1")


@pytest.mark.parametrize("kind", edits.EDITS.values())
def test_a_field_of_the_wrong_type_gets_a_message(build, kind):
    right = {"side": "encoder", "gate": "update", "other": "a", "plus": "a", "minus": "b"}
    needed = {f.name: right.get(f.name, 0) for f in fields(kind) if f.default is MISSING}
    for architecture, field in product(("gru", "transformer"), fields(kind)):
        with pytest.raises(ex.InputError):
            ex.decode(build(architecture), "ab", edits=[kind(**needed | {field.name: [[]]})])
