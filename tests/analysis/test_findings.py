"""Findings against the public edits, one input at a time, and on inputs that found nothing."""

import json
import shutil
from datetime import date

import numpy as np
import pytest

import explorer_core as ex
from explorer_core import tasks
from explorer_core.analysis import cases, patching, steering
from explorer_core.analysis.findings import head_labels, lengths, shutting, store, units, word_links
from explorer_core.catalog import loading
from explorer_core.cli import main
from explorer_core.text.dates.reading import read_date
from explorer_core.text.numbers import percent, signed

GATED = ["gru", "lstm", "sutskever", "attention"]


@pytest.mark.parametrize("name", loading.BUNDLED)
def test_every_bundled_model_has_findings_for_its_weights(load, name):
    found = store.read(load(name))
    assert found is not None, f"run: seq2seq-explorer discover {name}"
    assert found.units or found.heads or found.read_outs or found.recall
    # The stored curves must still be those of the task's sample inputs.
    groups = tasks.of(load(name)).graded_inputs(load(name).tokenizer)
    fresh, changes = (work(load(name), groups, 0) for work in (lengths.crowding, lengths.reach))
    assert len(found.crowding) == len(groups)
    assert (found.crowding[0].mean, found.crowding[0].untrained) == pytest.approx(
        (fresh.mean, fresh.untrained), abs=1e-3
    )
    assert found.reach[0].context == pytest.approx(changes[0].context, abs=1e-3)


def test_the_month_unit_tells_months_apart_on_dates_that_did_not_find_it(load):
    model = load("date-gru")
    (unit,) = (one.ranking[0] for one in ex.findings(model).units if one.feature == "month")
    texts = [[f"{date(y, m, d):%d %B %Y}" for y, d in ((1234, 30), (2871, 29), (1905, 30))]
             for m in range(3, 13)]  # fmt: skip
    ends = np.array(
        [[ex.decode(model, x).encoder_gates["state"][0, -1, unit] for x in some] for some in texts]
    )
    assert ends.var(axis=1).mean() < 0.25 * ends.var()


@pytest.mark.parametrize("name", ["date-gru", "date-sutskever"])
def test_read_outs_know_a_field_once_it_has_been_read_and_not_before(load, name):
    model, text = load(name), "17 Sep 1843"
    fields = ex.findings(model).read(ex.decode(model, text))
    known = {field: ["".join(g.text for g in at) for at in fields[field]] for field in fields}
    end, start = (0, -2) if name == "date-sutskever" else (-1, 1)
    assert {field: known[field][end] for field in known} == {
        "day": "17", "month": "09", "year": "1843",
    }  # fmt: skip
    assert known["year"][start] != "1843" and fields["month"][start][0].chance < 0.5
    with pytest.raises(ex.InputError, match="not fitted"):
        ex.findings(model).read(ex.decode(load("date-transformer"), text))


@pytest.mark.parametrize("architecture", GATED)
def test_a_ladder_equals_clamping_each_count_of_units(build, architecture):
    model, text, tokens = build(architecture), "a faded cab", (2, 3, 4, 9)
    ranking, source = ex.separate(model, text, "bed").ranking, model.tokenizer.source(text).ids
    for gate in shutting.gates_of(model):
        rungs = shutting.ladder(model, source, ((gate, 0.1),), ranking, tokens)
        assert len(rungs) == 1 or rungs[1].fewest == rungs[0].most + 1
        assert (rungs[0].fewest, rungs[-1].most) == (0, len(ranking))
        for rung in rungs:
            for count in {rung.fewest, rung.most}:
                edits = shutting.clamps(model, gate, ranking[:count], tokens, 0.1)
                assert ex.translate(model, [text], edits=edits) == [rung.output]


def test_the_reset_gate_is_shown_where_it_matters(load):
    model, text = load("date-gru"), "25 December 2026"
    stretches = [range(0), *(range(at, at + 1) for at in range(16))]
    tokens = shutting.telling(model, model.tokenizer.source(text).ids, "reset", stretches)
    shut = ex.ClampGate("encoder", "reset", 0.0, tokens=tokens)
    assert len(tokens) == 1 and ex.decode(model, text, edits=[shut]).text != "2026-12-25"


def test_copying_every_unit_gives_the_donors_output_and_copying_none_changes_nothing(load):
    model, pair = load("date-lstm"), ("3 March 1901", "28 November 2750")
    donor, receiver = (model.tokenizer.source(text).ids for text in pair)
    transplant = units.Transplant(model, [(donor, receiver)])
    outputs = (transplant.outputs(some)[0] for some in ((), range(164)))
    assert list(map(model.tokenizer.text, outputs)) == ["2750-11-28", "1901-03-03"]


def test_two_inputs_rank_units_by_their_final_states(build):
    model = build("attention")
    states = [ex.decode(model, text).encoder_gates["state"] for text in ("cab", "faded")]
    ends = np.array([[*forward[-1], *backward[0]] for forward, backward in states])
    wanted = np.argsort(-np.abs(ends[0] - ends[1])).tolist()
    assert ex.separate(model, "cab", "faded").ranking == wanted
    with pytest.raises(ex.InputError, match="same tokens"):
        ex.separate(model, "cab", " cab ")
    with pytest.raises(ex.InputError, match="no recurrent units"):
        ex.separate(build("transformer"), "cab", "bed")


def test_the_units_needed_are_the_fewest_tried_that_swap_the_output(load):
    model, texts = load("date-gru"), ("3 March 1901", "3 March 1961")
    apart, (own, donor) = ex.separate(model, *texts), (model.tokenizer.source(x).ids for x in texts)
    transplant = units.Transplant(model, [(donor, own)])
    swapped = [
        model.tokenizer.text(transplant.outputs(apart.ranking[:count])[0]) == "1961-03-03"
        for count in units.counts_up_to(apart.needed)
    ]
    assert swapped[-1] and not any(swapped[:-1])


@pytest.mark.parametrize("name", ["date-transformer", "en-fr-transformer"])
def test_every_example_to_trace_has_a_partner_with_another_output(load, name):
    model = load(name)
    task = tasks.of(model)
    for text in (*task.examples("trace"), task.default_text, "?"):
        case = cases.prepare(model, (task.contrasting(model.tokenizer, text), text))
        assert patching.Patcher(model, case).gap > 0


def test_a_feature_that_holds_only_where_it_was_found_gets_no_name(load):
    model = load("date-gru")
    find, check = (tasks.of(model).minimal_pairs(60, split)["month"] for split in ("train", "dev"))
    assert units.name_unit(model, "month", find, check[:12])
    swapped = [pair._replace(values=pair.values[::-1]) for pair in check]
    assert units.name_unit(model, "month", find, swapped) is None


def test_minimal_pairs_of_dates_differ_in_their_feature_alone():
    places = {"millennium": {0}, "century": {1}, "month": {5, 6}, "day": {8, 9}}
    found = tasks.BUNDLED["dates"].minimal_pairs(20, "dev")
    for feature, allowed in places.items():
        for pair in found[feature]:
            first, second = (str(read_date(text).day) for text in pair.texts)
            assert set() < {at for at in range(10) if first[at] != second[at]} <= allowed


@pytest.mark.parametrize(
    ("text", "feature", "wanted"),
    [
        ("I was there.", "past tense", "I am there."),
        ("Priya is here.", "question", "Is Priya here?"),
        ("The cat is here.", "plural", "The cats are here."),
        ("The man is here.", "plural", None),
        ("She is not here.", "negation", "She is here."),
        ("I can't swim.", "negation", "I can swim."),
        ("I'm late.", "negation", "I'm not late."),
        ("we like tea", "negation", "we do not like tea"),
        ("Tom studies hard.", "negation", "Tom does not study hard."),
        ("My old cat ate it.", "negation", "My old cat did not eat it."),
        ("Our neighbour repaired it.", "negation", "Our neighbour did not repair it."),
        ("The dogs barked.", "negation", "The dogs did not bark."),
        ("Good morning", "negation", None),
        ("Rain fell.", "she or he", None),
    ],
)
def test_a_contrast_changes_one_feature_or_is_not_offered(load, text, feature, wanted):
    model = load("en-fr-gru")
    assert tasks.of(model).contrasting(model.tokenizer, text, feature) == wanted


def test_a_heads_label_is_the_share_of_peaks_in_its_traces(load):
    model, texts = load("date-transformer"), ["17 September 1843", "March 30, 2750"]
    found, traces = head_labels.fits(model, texts), [ex.decode(model, x) for x in texts]
    peaks = [trace.encoder_attention.argmax(axis=-1) for trace in traces]
    before = np.concatenate([p[..., 1:] == np.arange(p.shape[-1] - 1) for p in peaks], axis=-1)
    assert found["encoder", "previous token"].peaks == pytest.approx(before.mean(axis=-1))
    spans = [(range(13, 17), range(3, 12), range(2)), (range(10, 14), range(5), range(6, 8))]
    hits = [
        np.isin(trace.cross_attention[:, :, step].argmax(axis=-1), span)
        for trace, fields in zip(traces, spans, strict=True)
        for steps, span in zip(((0, 1, 2, 3), (5, 6), (8, 9)), fields, strict=True)
        for step in steps
    ]
    assert found["cross", "aligns"].peaks == pytest.approx(np.mean(hits, axis=0))


def test_labels_tell_heads_apart_and_none_aligns_that_loses_to_a_diagonal(load):
    dates = [one for one in ex.findings(load("date-transformer")).heads if one.kind == "cross"]
    assert {"year", "aligns"} < {one.label for one in dates}
    model = load("en-fr-transformer")
    measured = json.loads((model.folder / "metrics.json").read_text())["alignment"]
    aligning = [one for one in ex.findings(model).heads if one.label == "aligns"]
    rates = [measured["heads"]["AER"][one.layer][one.head] for one in aligning]
    assert rates and max(rates) < measured["diagonal"]


def test_a_decoders_label_names_the_cell_that_it_peaks_on():
    label = store.HeadLabel("decoder", 0, 0, "own token", 0.9)
    assert head_labels.title(label) == "one back"
    assert "written just before" in head_labels.meaning(label)


def test_a_word_list_links_only_words_that_stand_once():
    listed = {"le": "the", "chat": "cat", "voit": "sees", "chien": "dog"}
    links = word_links.by_word_list("The cat sees the dog", "Le chat voit un loup", listed)
    assert links == [(range(4, 7), range(3, 4)), (range(8, 12), range(8, 9))]


@pytest.mark.parametrize("name", ["date-gru", "date-sutskever"])
def test_steering_equals_the_public_edit_and_beats_chance(load, name):
    model, texts, scales = load(name), ("9 March 1850", "10 July 1950", "10 March 1950"), (0, 1, 3)
    found = steering.steer(model, *texts, scales)
    edits = (ex.ShiftContext(*texts[1:], scale) for scale in scales)
    assert found.outputs == [ex.decode(model, texts[0], edits=[edit]).text for edit in edits]
    assert found.outputs[:2] == ["1850-03-09", "1850-07-09"]
    assert "1850-07-09" not in found.by_chance


@pytest.mark.parametrize(
    ("own", "other", "wanted"),
    [
        ("25 December", "25 November", [3, 4, 5]),
        (["Is", " she", " not", " here", "?"], ["She", " is", " not", " here", "."], [0, 1, 4]),
        (["It", " is", "."], ["It", " is", " not", "."], []),
    ],
)
def test_only_the_tokens_that_differ_are_marked(own, other, wanted):
    assert cases.unshared(list(own), list(other)) == wanted


def test_prefixes_end_on_words_and_keep_the_instruction():
    assert steering.prefixes("say: a bad cab", "say: ") == [
        "say: a",
        "say: a bad",
        "say: a bad cab",
    ]
    assert steering.prefixes("cab") == ["c", "ca", "cab"]
    many = steering.prefixes(" ".join("a" * 50))
    assert (len(many), many[0], len(many[-1])) == (steering.MOST_PREFIXES, "a", 99)


def test_findings_are_optional_checked_and_tied_to_their_weights(load, tmp_path):
    folder = shutil.copytree(load("date-gru").folder, tmp_path / "copy")
    model, path = ex.load(folder), folder / store.FINDINGS
    content = json.loads(path.read_bytes())
    assert store.read(model).units == store.read(load("date-gru")).units
    for change, message in (({"format_version": 2}, "newer release"), ({"units": [{}]}, "damaged")):
        path.write_text(json.dumps(content | change))
        with pytest.raises(ex.InputError, match=message):
            store.read(model)
    path.write_text(json.dumps(content | {"weights": "of another training"}))
    assert store.read(model) is None
    path.unlink()
    assert store.read(ex.load(folder)) is None


def test_the_commands(load, tmp_path, capsys):
    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return "".join(capsys.readouterr())

    folder = shutil.copytree(load("date-transformer").folder, tmp_path / "copy")
    (folder / store.FINDINGS).unlink()
    assert "aligns" in run("discover", folder)
    assert store.read(ex.load(folder)).heads == store.read(load("date-transformer")).heads
    assert "month: unit" in run("units", "date-gru")
    pair = "14 July 1879", "14 June 1879"
    top = ex.separate(load("date-gru"), *pair).ranking[0]
    assert run("units", "date-gru", *pair).splitlines()[2].startswith(f"unit {top} ")
    assert "“7” against “6” after “1879-0”" in run(
        "sweep", "date-transformer", *pair, "--positions"
    )
    maps = json.loads(run("sweep", "date-transformer", *pair, "--json", "--positions"))
    for name, shares in ex.sweep(load("date-transformer"), [pair], positions=True).items():
        assert maps[name] == pytest.approx(shares)
    (tmp_path / "pairs.tsv").write_text(f"{pair[0]}\t{pair[1]}\n1 May 2000\tMay 1, 2000\n")
    assert "Line 2 is left out" in run(
        "sweep", "date-transformer", "--file", tmp_path / "pairs.tsv"
    )
    assert "no attention heads" in run("sweep", "date-gru", *pair, status=2)
    assert "1879 (" in run("trace", "date-gru", pair[0], "--read-outs")
    report = run("trace", "date-transformer", pair[0], "--lens", "--contrast", "7", "6")
    assert "L1 cross-attention" in report and "output_share" in report


def test_numbers_are_rounded_once_and_never_to_all_or_none():
    shares = (1, 0.99949, 0.994, 0.004, 0, -0.001, -0.25)
    assert list(map(percent, shares)) == ["100%", ">99%", "99%", "<1%", "0%", "0%", "−25%"]
    assert [signed(0.5), signed(-0.004), signed(-1.26, 1)] == ["+0.50", "0.00", "−1.3"]
