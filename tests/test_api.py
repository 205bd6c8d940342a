"""No public function is wrong in silence, or answers a wrong type with a traceback."""

import inspect
import warnings
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.analysis import attribution, cases, typed_tokens
from explorer_core.catalog.hub import store

DATE, OTHER = "3 March 2026", "3 April 2026"
WRONG = [42, 1.5, None, b"bytes", object(), [42], [("a", 42)], [("a",)], {"a": "b"}, [["a"], "b"]]
# The wrong values that are right for some parameter.
ALLOWED = {
    "length_penalty": [1.5], "prefix": [None], "target": [None], "contrast": [None],
    "positions": WRONG, "temperature": [None, 1.5], "top_k": [None, 42], "top_p": [None],
    "seed": [None, 42], "max_tokens": [None, 42], "targets": [None, [("a",)]], "head": [None],
    "gold": [None], "tokenizer": [None], "device": [None], "source_language": [None],
    "target_language": [None],
}  # fmt: skip


def warned(call, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call(*arguments, **options)
        if inspect.isgenerator(result):
            list(result)
    assert {one.filename for one in caught} <= {__file__}
    return [str(one.message) for one in caught]


OWN_TESTS = ("check_exercise", "record")  # in tests/course/ and tests/recording/


@pytest.mark.parametrize("name", [n for n in ex.__all__ if n.islower() and n not in OWN_TESTS])
def test_a_wrong_type_gets_a_plain_message(load, tmp_path, name):
    function = getattr(ex, name)
    model = load("date-gru" if name == "separate" else "date-transformer")
    right = {
        "name": "date-gru", "model": model, "text": DATE, "other": OTHER, "texts": [DATE],
        "pairs": [(DATE, OTHER)], "trace": ex.decode(model, DATE), "path": tmp_path / "a.json",
        "sites": ["encoder.output"],
    }  # fmt: skip
    right |= {"other": model} if name == "compare" else {}
    parameters = inspect.signature(function).parameters
    needed = {key: right[key] for key, one in parameters.items() if one.default is one.empty}
    for key in parameters:
        for value in (one for one in WRONG if one not in ALLOWED.get(key, ())):
            with pytest.raises(ex.InputError):
                function(**needed | {key: value})


def test_the_message_names_the_type_and_the_rule(load):
    with pytest.raises(ex.InputError, match="or is given as a module, not int"):
        ex.load(42)
    with pytest.raises(ex.InputError, match=r"what load\(\) returns, not str"):
        ex.decode("date-gru", DATE)
    with pytest.raises(ex.InputError, match=r"as in \[\(first, second\)\], not str"):
        ex.score(load("date-gru"), ("ab", "cd"))  # one pair, which would unpack as two


def test_any_iterable_will_do(load):
    model = load("date-transformer")
    assert ex.translate(model, np.array([DATE])) == ["2026-03-03"]
    edits, pairs = iter([ex.AblateHead(1, 0)]), zip([DATE], ["2026-03-03"], strict=True)
    edited = ex.decode(model, DATE, target="2026-03-03", edits=ex.AblateHead(1, 0))
    assert_allclose(ex.score(model, pairs, edits=edits)[0], edited.log_probs, atol=1e-4)


def test_calls_without_a_trace_warn_of_all_that_it_would_note(load):
    model, text = replace(load("date-transformer"), output_slack=-22), f"{DATE}🙂"
    noted = ex.decode(model, text).notices
    assert "“🙂”" in noted[0] and "stops at its limit of 6 tokens" in noted[-1]
    assert warned(ex.stream, model, text) == noted
    about_both = [f"texts[0], texts[1]: {notice}" for notice in noted]
    assert warned(ex.translate, model, [text, text]) == about_both


def test_scoring_and_patching_warn_of_unknown_characters(load):
    model = load("date-transformer")
    assert warned(ex.score, model, [(DATE, "2026"), (DATE, "你")]) == [
        "pairs[1]: The model cannot write “你”: “unknown” is forced there."
    ]
    assert "“🙂”" in warned(ex.sweep, model, [(f"{DATE}🙂", OTHER)])[0]
    assert "“🙂”" in warned(ex.separate, load("date-gru"), DATE, f"{OTHER}🙂")[0]


def test_clean_input_raises_no_warning(load):
    model = load("date-transformer")
    assert warned(ex.translate, model, [DATE]) == warned(ex.stream, model, DATE) == []
    assert warned(ex.score, model, [(DATE, "2026")]) == []
    assert warned(ex.sweep, model, [(DATE, OTHER)]) == []


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (ex.RedirectAttention(40, 1), "the output's last step is 10"),
        (ex.RedirectAttention(11, 1), "the output's last step is 10"),
        (ex.ClampGate("decoder", "update", 0, tokens=[20, 30]), "the output's last step is 10"),
        (ex.ClampGate("encoder", "update", 0, units=[]), "it names no unit"),
        (ex.ClampGate("encoder", "update", 0, tokens=[]), "it names no token"),
    ],
)
def test_an_edit_that_never_acted_is_named(load, edit, cause):
    model, notice = load("date-attention"), f"The edit “{edit.describe()}” never acted: {cause}."
    assert ex.decode(model, DATE, edits=[edit]).notices == [notice]
    assert warned(ex.translate, model, [DATE], edits=[edit]) == [f"texts[0]: {notice}"]
    assert warned(ex.score, model, [(DATE, "2026-03-03")], edits=[edit]) == [f"pairs[0]: {notice}"]


def test_an_edit_on_the_last_step_acts(load):
    edits = [ex.RedirectAttention(10, 1)]
    assert ex.decode(load("date-attention"), DATE, target="2026-03-03", edits=edits).notices == []


def test_the_lens_follows_a_traces_edits_or_asks_for_them(build, tmp_path):
    model, edits = build("transformer"), [ex.AblateHead(1, 0), ex.StopEncoder(0)]
    trace = ex.decode(model, "a bed", target="fade", edits=edits)
    assert_allclose(ex.logit_lens(model, trace).chosen[-1], np.exp(trace.log_probs), atol=1e-5)
    assert warned(ex.attribute, model, trace) == [attribution.UNEDITED]
    ex.save_trace(trace, tmp_path / "a.json")
    saved = ex.load_trace(tmp_path / "a.json")
    with pytest.raises(ex.InputError, match=r"L1 H0 off.*Give them again"):
        ex.logit_lens(model, saved)
    again = ex.logit_lens(model, saved, edits)
    assert_allclose(again.chosen[-1], np.exp(trace.log_probs), atol=1e-5)


@pytest.mark.parametrize("analyse", [ex.attribute, ex.logit_lens])
def test_a_trace_goes_with_the_weights_that_made_it_whatever_their_name(any_tiny, analyse):
    model = any_tiny("transformer")
    trace = ex.decode(model, "a bed", beam=2)
    analyse(replace(model, name="renamed"), trace)
    tuned = replace(model, network=type(model.network)(model.network.sizes).requires_grad_(False))
    tuned.network.load_state_dict({k: v * 1.01 for k, v in model.network.state_dict().items()})
    for other in (tuned, any_tiny("t5"), replace(any_tiny("marian"), name=model.name)):
        with pytest.raises(ex.InputError, match="This trace was not made by"):
            analyse(other, trace)


TIRED = "The old woman is tired because she worked all night."


def test_a_typed_rival_takes_its_spacing_from_the_step(load):
    model = load("en-fr-transformer")
    trace = ex.decode(model, TIRED)
    ids, step = trace._output_ids, trace.output_tokens.index("elle")

    def label(typed, at):
        found = typed_tokens.at_step(model, typed, ids[:at], ids[at], trace.candidates[at])
        return model.tokenizer.labels[found]

    def lead(typed):
        rival = model.tokenizer.id_of[label(typed, step)]
        return attribution.explain_step(model, trace, step, rival).margins[step]

    def forced_lead(rival):
        """The same gap, from the log-probabilities of a run that is made to write the rival."""
        forced = ex.decode(model, TIRED, prefix=[*trace.output_tokens[:step], rival])
        assert forced.output_tokens[step] == rival
        return trace.log_probs[step] - forced.log_probs[step]

    leads = [lead("on"), lead(" on")]
    assert leads == pytest.approx([forced_lead("on"), forced_lead(" on")], abs=0.01)
    assert leads[0] < leads[1]
    assert [label("on", at) for at in (0, 1, step, -2, -1)] == [" on", " on", "on", " on", " on"]
    assert [label(typed, 1) for typed in (",", "⟨end⟩")] == [",", "⟨end⟩"]
    long = "anticonstitutionnellement"
    assert label(long, 1) == model.tokenizer.target(long).labels[0]
    assert long.startswith(label(long, step))
    with pytest.raises(ex.InputError, match="cannot write “你”"):
        label("你", step)

    why = attribution.explain_step(model, trace, step, model.tokenizer.id_of["on"])
    for contrast in ("on", ("elle", "on")):
        falls = ex.attribute(model, trace, contrast)["leave_one_out"]
        assert_allclose(falls[step], why.source[step], atol=1e-3)
    with pytest.raises(ex.InputError, match=f"Its first piece is “{label(long, 1).strip()}”"):
        ex.attribute(model, trace, long)
    for prefix in (trace.output_tokens[:step], model.tokenizer.text(ids[:step])):
        case = cases.prepare(model, (TIRED, TIRED), ("on", "elle"), prefix)
        assert [model.tokenizer.labels[id_] for id_ in case.contrast] == ["on", "elle"]


@pytest.mark.parametrize(
    ("name", "start", "wanted"),
    [(store.T5, [], [" La", " Le"]), ("facebook/bart-base", ["<s>"], ["La", "Le"])],
)
def test_the_first_word_is_spaced_as_the_tokenizer_spaces_it(downloaded, load, name, start, wanted):
    downloaded(name)
    for prefix in ("", start):
        case = cases.prepare(load(name), ("a", "b"), ("La", "Le"), prefix)
        assert [load(name).tokenizer.labels[id_] for id_ in case.contrast] == wanted


def test_a_dicts_keys_and_items_are_lists_enough(load):
    model, pairs = load("date-transformer"), {"3 March 2026": "2026-03-03"}
    assert ex.translate(model, pairs.keys()) == ["2026-03-03"]
    assert ex.score(model, pairs.items())[0].sum() > -0.01
