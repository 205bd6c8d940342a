"""The numbers behind the pages."""

from itertools import product

import numpy as np
import pytest
import sacrebleu
from numpy.testing import assert_allclose
from scipy.spatial.distance import cosine
from scipy.special import expit
from scipy.stats import entropy

import explorer_core as ex
from explorer_core import tasks
from explorer_core.analysis import attention, context, gates, growing
from explorer_core.analysis.findings import lengths
from explorer_core.models.gru import GRUCell
from explorer_core.models.lstm import LSTMCell
from explorer_core.tasks import clauses, sentences
from explorer_core.text.dates.reading import read_date
from explorer_core.text.links import error_rate
from explorer_core.training import alignment, measures


@pytest.mark.parametrize("kind", ["cross", "encoder", "decoder"])
def test_merged_rows_sum_to_one_with_what_is_hidden(load, kind):
    trace = ex.decode(load("en-fr-transformer"), "That is unbelievably good.")
    merged, hidden = (attention.maps(trace, kind, True, hide) for hide in (False, True))
    assert_allclose(merged.weights.sum(axis=-1), 1, atol=1e-5)
    assert_allclose(hidden.weights.sum(axis=-1).mean(axis=-1) + hidden.hidden, 1, atol=1e-5)
    assert not any("⟨" in label for label in hidden.columns.labels + hidden.rows.labels)


def test_source_pieces_add_and_output_pieces_average(load):
    trace = ex.decode(
        load("en-fr-transformer"), "That is unbelievably good.", target="incroyablement"
    )
    maps = attention.maps(trace, "cross", words=True)
    assert maps.columns.labels == [" That", " is", " unbelievably", " good", ".", "⟨end⟩"]
    assert len(maps.columns.groups[2]) > 1 < len(maps.rows.groups[0])
    expected = trace.cross_attention[:, :, :-1, 2:-3].sum(axis=-1).mean(axis=-1)
    assert_allclose(maps.weights[:, :, 0, 2], expected, atol=1e-6)


@pytest.mark.parametrize("architecture", ["attention", "transformer"])
def test_a_worked_cell_adds_up(build, architecture):
    model = build(architecture)
    trace = ex.decode(model, "faded", target="cab")
    for kind, (layers, heads) in model.sites.attention.items():
        weights = getattr(trace, f"{kind}_attention")[-1, -1, 2]
        cells = [
            attention.work_cell(model, trace, kind, layers - 1, heads - 1, 2, k)
            for k in range(len(weights))
        ]
        assert_allclose([cell.softmax for cell in cells], weights, atol=1e-5)
        assert cells[1].terms.sum() * cells[1].scale == pytest.approx(cells[1].score, abs=1e-4)
        assert_allclose(sum(cell.weight * cell.value for cell in cells), cells[0].output, atol=1e-5)
        assert attention.entropy(weights[None]) == pytest.approx(entropy(weights, base=2), abs=1e-5)


@pytest.mark.parametrize("architecture", ["elman", "lstm", "sutskever", "attention"])
def test_a_worked_unit_adds_up_to_every_gate_shown(build, architecture):
    sites, trace = (
        build(architecture).sites,
        ex.decode(build(architecture), "faded", target="cabbed"),
    )
    for side, cells in sites.cells.items():
        for (index, cell), token in product(enumerate(cells), (0, 2, 5)):
            unit = gates.work_unit(sites.cell, trace, f"{side}.{cell}", token, 4)
            shown = {
                name: all_[index, token, 4]
                for name, all_ in getattr(trace, f"{side}_gates").items()
            }
            assert unit.by_formula == pytest.approx(shown, abs=1e-5)
            for name, gate in sites.gates.items():  # the printed sum, read back
                printed = gate.terms.format(**unit.recorded).replace("×", "*").replace("−", "-")
                assert eval(printed, {"σ": expit, "tanh": np.tanh}) == pytest.approx(
                    shown[name], abs=1e-5
                )


def test_unit_orders():
    values = {
        "update": np.array([[0.9, 0.1, 0.5]] * 2),
        "state": np.array([[0.5, -1, 0.5], [0.5, 1, 0.4]]),
    }
    assert gates.unit_order(GRUCell, values, "memory") == [1, 2, 0]
    assert gates.unit_order(LSTMCell, {"forget": values["update"]}, "memory") == [0, 2, 1]
    assert gates.unit_order(GRUCell, values, "variance") == [1, 2, 0]
    assert gates.unit_order(GRUCell, values, "similarity")[1] != 1


@pytest.mark.parametrize("name", ["date-gru", "en-fr-gru"])
def test_the_graded_inputs_are_thirty_different_inputs_a_length(load, name):
    groups = tasks.of(load(name)).graded_inputs(load(name).tokenizer)
    assert all(len({item.text for item in group}) >= 30 for group in groups)
    if name == "en-fr-gru":
        words = [{len(item.text.split()) for item in group} for group in groups]
        assert words == [{length} for length in sentences.LENGTHS]
        assert len(set(clauses.sentences(clauses.SHORT + clauses.LONG.lstrip()))) == 120


def test_the_grus_long_sentences_crowd_together(load):
    model = load("en-fr-gru")
    groups = tasks.of(model).graded_inputs(model.tokenizer)
    short, long = (lengths.crowding(model, groups, index) for index in (0, -1))
    assert long.mean > short.mean + 0.15
    own, *samples = (
        ex.decode(model, text, target="a").contexts[0]
        for text in ("Rents rose again.", *(item.text for item in groups[0]))
    )
    wanted = np.mean([1 - cosine(own, sample) for sample in samples])
    assert lengths.place(3, own, [short, long]) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("name", ["date-gru", "date-attention", "date-transformer"])
def test_a_shift_is_the_largest_change_in_what_the_decoder_read(load, name):
    model, text = load(name), "Friday, March 3rd, 2026"
    before, shifts = ex.decode(model, text), context.shifts(model, [text], [])
    assert {shift.part for shift in shifts} == {"day", "month", "year"}
    for shift in shifts:
        days = read_date(text).day, read_date(shift.variant).day
        assert [
            f for f in ("day", "month", "year") if getattr(days[0], f) != getattr(days[1], f)
        ] == [shift.part]
        after = ex.decode(model, shift.variant, target=before.text)
        assert shift.context == pytest.approx(
            max(map(cosine, before.contexts, after.contexts)), abs=1e-4
        )
        assert shift.log_prob == pytest.approx(
            after.log_probs.sum() - before.log_probs.sum(), abs=1e-2
        )


def test_one_word_is_changed_at_each_place(load):
    model = load("en-fr-gru")
    found = tasks.of(model).variants(model.tokenizer, "The big house is blue.", ["Two cats sleep."])
    assert list(found.values()) == [
        "Two big house is blue.",
        "The big cats is blue.",
        "The big house is sleep.",
    ]


def test_a_summary_ends_on_itself(tiny):
    for name, curve in context.formation(tiny, ex.decode(tiny, "faded")).items():
        assert curve[0 if "←" in name else 5] == pytest.approx(1, abs=1e-5)
        assert min(curve.values()) < 0.999


def test_degenerate_vectors_give_no_nan():
    assert context.cosines(np.zeros((1, 3)), np.ones((2, 3))).tolist() == [[0, 0]]
    for vectors in (np.ones((1, 4)), np.ones((3, 4)), np.zeros((2, 4))):
        assert context.plane(vectors) is None
    points, kept = context.plane(np.eye(2, 4))
    assert (np.linalg.norm(points[0] - points[1]), kept) == pytest.approx((2**0.5, 1))


def test_a_departure_counts_the_words_that_survive():
    assert growing.grown("Mr. Lee left. It rained", 1)[:2] == ("Mr. Lee left.", "It rained.")
    assert growing.sentences("I like it. come with us! So do I. Ask J. Lee at 9 a.m. today") == [
        *("I like it.", "come with us!", "So do I.", "Ask J. Lee at 9 a.m. today")
    ]
    longer = growing.all_grown(["One.", "Two.", "Three."], growing.MOST_ADDED)
    assert len({part for text in longer for part in growing.sentences(text)}) == 21
    assert growing.departure("Le chat dort.", ("Il pleut.", "Le chat dort.")).missing == [
        "il",
        "pleut",
    ]
    assert growing.departure("a b c d", ("a b", "c d")).kept == 1
    assert growing.departure("a b x", ("a b", "c d")).kept == 0.5


def test_bleu_is_sacrebleus_and_lies_in_its_interval():
    references = clauses.sentences(clauses.LONG)
    outputs = [text.replace("the", "a").replace(" in ", " ") for text in references]
    found = measures.bleu(outputs, references)
    assert found["value"] == round(sacrebleu.corpus_bleu(outputs, [references]).score, 6)
    assert found["low"] < found["value"] < found["high"]


def test_alignment_error_rate(tmp_path):
    (tmp_path / "hansards").mkdir()
    (tmp_path / "hansards" / "alignments.tsv").write_text("a b c\tx y z\t1-1 3-2 2p2 2-3\n")
    (sentence,) = alignment.hansards(tmp_path)
    assert error_rate([sentence.gold], [[(0, 0), (2, 1), (1, 2)]]) == 0
    # The diagonal hits one of three sure links and two possible ones: 1 - (1 + 2) / (3 + 3).
    assert error_rate([sentence.gold], [alignment.diagonal(sentence)]) == 50
