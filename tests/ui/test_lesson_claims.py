"""Every claim of the lessons, on the shipped weights, in the state that its step asks about."""

import re
from dataclasses import dataclass

import numpy as np
import pytest

import explorer_core as ex
from explorer_core import tasks
from explorer_core.analysis import attention, context, gradients, growing, phrases, similarity
from explorer_core.analysis.findings import store as findings
from explorer_core.catalog import cards
from explorer_core.catalog.hub import store
from explorer_core.course import pages, shelf
from explorer_core.decoding.edit_syntax import parse_edit
from explorer_core.text.phrases import StoredTable
from explorer_core.trace import recorded
from explorer_core.ui.lecture import draw
from explorer_core.ui.screens.lesson.learning import experiment

LESSONS, PROBLEMS = shelf.offered()
STEPS = {step.name: step for lesson in LESSONS for step in lesson.steps}
CLAIMS = {}


def claim(name, answer):
    return lambda check: CLAIMS.setdefault(name, (answer, check))


@dataclass
class Case:
    """A picture of a step, run through the library and not through the lesson's own code."""

    step: object
    picture: object
    load: object

    def __post_init__(self):
        self.link = link = self.picture.link
        self.model, self.others = self.load(link["model"][0]), link.get("others", [])
        self.edits = [parse_edit(edit) for edit in link.get("edit", ())]
        text, prefix = link.get("text", ["25 December 2026"])[0], link.get("prefix", [""])[0]
        self.trace = ex.decode(self.model, text, prefix=prefix, edits=self.edits)

    @property
    def presets(self):
        return [Case(self.step, preset.picture, self.load) for preset in self.step.presets]

    def all_get_one_output(self):
        texts = [self.trace.source, *self.others]
        assert len(set(ex.translate(self.model, texts))) == 3
        assert set(ex.translate(self.model, texts, edits=self.edits)) == {self.trace.text}

    def left(self, model):
        norms = gradients.by_distance(model, gradients.long_input(self.trace.source))
        return norms[50] / norms[1]


@claim("vector.reading-one-token-at-a-time", "Just as many")
def _(case):
    short, long = case.presets[1].trace, case.trace
    assert len(long.source) == 3 * len(short.source) and long.text == short.text == "1776-07-04"
    assert long.contexts.shape == short.contexts.shape


@claim("vector.from-encoder-to-decoder", "12-25, as before")
def _(case):
    assert re.fullmatch(r"19\d\d-12-25", case.trace.text)
    assert (case.trace.contexts == case.trace.encoder_gates["state"][0, -1]).all()


@claim("vector.the-vector-is-the-message", "1776-07-04")
def _(case):
    assert case.trace.text == "1776-07-04"
    assert case.presets[2].trace.text not in ("1776-07-04", "2026-12-25")


@claim("vector.arithmetic-on-c", "1776-12-25")
def _(case):
    assert case.trace.text == "1776-12-25"
    assert [one.trace.text for one in case.presets] == ["2026-12-25", "2026-12-25", "2026-07-25"]


@claim("vector.chos-experiment", "The network")
def _(case):
    table = StoredTable(phrases.TABLE_FILE)
    assert all(one.trace.source in table for one in case.presets) and case.trace.source not in table
    candidates = phrases.word_by_word(case.model, table, case.trace.source)
    assert phrases.ranked(candidates, 0)[0].french == "une cuisine blanche"
    by_table = {one.french: one.table for one in candidates}
    assert by_table["une cuisine blanche"] == by_table["une blanche cuisine"]


@claim("vector.longer-and-longer-texts", "They grow more alike")
def _(case):
    texts, added = tasks.of(case.model).lines, int(case.link["added"][0])

    def rise(model):
        return (
            similarity.of_texts(model, texts, added).mean - similarity.of_texts(model, texts).mean
        )

    assert added == 5 and rise(case.model) > 0.2 and abs(rise(case.load("en-fr-attention"))) < 0.15
    parts = growing.grown(case.trace.source, added)
    whole, *each = ex.translate(case.model, [" ".join(parts), *parts])
    assert growing.departure(whole, each).kept < 0.7


@claim("gates.a-unit-that-holds-the-month", "The month alone")
def _(case):
    assert (
        "".join(case.trace.source_tokens[at] for at in case.edits[0].tokens).lower() == "december"
    )
    assert re.fullmatch(r"2026-(?!12)\d\d-25", case.trace.text)
    (unit,) = (one for one in findings.read(case.model).units if one.feature == "month")
    gates = {
        name: of[0, :, unit.ranking[0]] for name, of in case.presets[0].trace.encoder_gates.items()
    }
    assert unit.explained > 0.9 and gates["update"][3:11].max() > 0.5 > gates["update"][11:].max()


@claim("gates.inside-the-update-gate", "All get the same output")
def _(case):
    assert not case.trace.contexts.any()
    case.all_get_one_output()
    learned, shut = (
        {wire["wire"]: wire["value"] for wire in draw(one.picture).figure.numbers(None)}
        for one in (case.presets[0], case)
    )
    assert case.trace.source_tokens[int(case.link["token"][0])] == "c"
    assert shut["update"] == 0 and learned["update"] > 0.5


@claim("gates.the-reset-gate", "They are identical")
def _(case):
    twos = [at for at, token in enumerate(case.trace.source_tokens) if token == "2"]
    held, learned = (
        one.trace.encoder_gates["candidate"][0, twos] for one in (case, case.presets[0])
    )
    assert len(twos) == 3 and held.any() and np.allclose(held, held[0], atol=1e-6)
    assert np.ptp(learned, axis=0).max() > 0.5
    assert np.ptp(case.trace.encoder_gates["state"][0, twos], axis=0).max() > 0.1


@claim("gates.the-gru-beside-the-lstm", "f=1 and i=0")
def _(case):
    held, learned = (one.trace.encoder_gates["cell"][0, 2:11] for one in (case, case.presets[0]))
    assert held.any() and (held == held[0]).all() and np.ptp(learned, axis=0).max() > 0.5
    assert [one.model.network.cell.parts for one in case.presets] == [4, 3]


@claim("gates.why-gates-exist", "Far less")
def _(case):
    def left(cell, shut=1.0):
        return case.left(context.untrained(case.load(f"date-{cell}"), shut))

    plain, gated = left("elman"), (left("gru"), left("lstm"))
    assert 100 * plain < min(gated) and max(gated) < 0.1
    assert left("gru", shut=0) < plain


@claim("gates.turning-up-the-weights", "Far more than at the last token")
def _(case):
    cases = case.presets[1], case.presets[0], case
    half, usual, large = (
        case.left(gradients.amplified(case.model, float(one.link["gain"][0]))) for one in cases
    )
    assert half < usual < 0.01 and large > 1000
    assert usual == case.left(context.untrained(case.model))


@claim("attention.attention-looks-back", "At the year")
def _(case):
    peaks = case.trace.cross_attention[0, 0].argmax(axis=-1)
    assert peaks[8] < 3 <= peaks[5] < 12 <= peaks[0] < 16
    assert all(one.trace.cross_attention[0, 0, 0].argmax() < 4 for one in case.presets)


@claim("attention.taking-over-its-attention", "2026-12-26")
def _(case):
    assert case.trace.text == "2026-12-26" and case.trace.source_tokens[case.edits[0].source] == "6"
    assert [one.trace.text[:4] for one in case.presets] == ["2026", "2025", "2020"]
    # The player stands on the step that is redirected.
    assert all(one.link["step"] == [str(one.edits[0].step)] for one in (case, *case.presets[1:]))


@claim("attention.which-word-goes-with-which", "Cross over")
def _(case):
    maps = attention.maps(case.trace, "cross", words=True)
    peaks = (maps.columns.labels[at] for at in maps.weights[0, 0].argmax(axis=-1))
    looked = dict(zip(maps.rows.labels, peaks, strict=True))
    assert "un chapeau noir" in case.trace.text
    assert (looked[" chapeau"], looked[" noir"]) == (" hat", " black")
    assert "un petit chapeau" in case.presets[1].trace.text


@claim("attention.queries-keys-and-values", "Only the query")
def _(case):
    both = case.trace, ex.decode(case.model, case.trace.source, target="1999-01-01")
    for site, same in (("key", True), ("value", True), ("query", False)):
        assert np.allclose(*(recorded(one, f"cross.1.{site}") for one in both)) == same
    assert np.ptp(recorded(case.trace, "cross.1.query"), axis=1).max() > 0.5


@claim("attention.cross-attention-as-matrices", "K, V and the weights")
def _(case):
    def matrices(one):
        found = {}
        for cell in draw(one.picture).figure.numbers(None):
            found.setdefault(cell["matrix"], {}).setdefault(cell["row"], []).append(cell["value"])
        return {name: np.array(list(rows.values())) for name, rows in found.items()}

    short, long = matrices(case.presets[0]), matrices(case)
    assert [name for name in long if long[name].shape != short[name].shape] == [
        "Kᵀ",
        "Weights",
        "V",
    ]
    odds = np.exp(long["Q"] @ long["Kᵀ"] / np.sqrt(len(long["Kᵀ"])))
    assert np.allclose(
        odds / odds.sum(axis=1, keepdims=True) @ long["V"], long["Result"], atol=1e-4
    )


@claim("attention.positions", "All get the same output")
def _(case):
    assert len({"".join(sorted(text)) for text in (case.trace.source, *case.others)}) == 1
    case.all_get_one_output()


@claim("attention.many-heads", "The date stays right")
def _(case):
    assert case.trace.cross_attention.shape[:2] == (2, 4)
    assert case.edits == [ex.AblateHead(*cards.best_head(case.model))] == [ex.AblateHead(1, 0)]
    assert case.trace.text == "2026-12-25"


@claim("transformers.three-sub-layers", "All get the same output")
def _(case):
    assert case.edits == [ex.AblateHead(*head) for head in np.ndindex(2, 4)] and case.trace.text
    case.all_get_one_output()


@claim("transformers.teacher-forcing", "The target's 1")
def _(case):
    cells = {(c["row"], c["column"]): c["text"] for c in draw(case.picture).figure.numbers(None)}
    assert (cells["it guesses", 6], cells["the target", 6], cells["it reads", 7]) == ("2", "1", "1")
    (scores,) = ex.score(case.model, [(case.trace.source, "2026-11-25")])
    assert float(cells["loss", 6]) == pytest.approx(-scores[6], abs=0.02)


@claim("transformers.the-causal-mask", "Only the last two")
def _(case):
    forced, free = case.trace.decoder_attention, case.presets[0].trace.decoder_attention
    assert not np.triu(forced, 1).any()
    change = abs(forced - free).mean(axis=(0, 1))
    assert (change.max(axis=1) > 1e-4).tolist() == [False] * 9 + [True] * 2


@claim("transformers.forgetting-the-shift", "It falls to almost 0")
def _(case):
    healthy, broken = (
        experiment(name).snapshots[-1] for name in ("healthy", *case.link["mistake"])
    )
    assert broken.reported_loss < 0.02 and healthy.reported_loss > 0.5
    assert "-" not in ex.translate(broken.model, [case.trace.source])[0]


@claim("transformers.counting-the-padding", "It is lower")
def _(case):
    healthy, broken = (
        experiment(name).snapshots[-1] for name in ("healthy", *case.link["mistake"])
    )
    assert broken.reported_loss < 0.6 * healthy.reported_loss
    assert broken.real_loss > 0.9 * healthy.real_loss


@claim("transformers.t5-every-task-is-text", "One word of the input")
def _(case):
    assert (case.trace.text, case.trace.cross_attention.shape[:2]) == ("Das Haus ist blau.", (6, 8))
    french, rating = (one.trace for one in case.presets)
    assert french.text == "La maison est bleue."
    (unlike,) = ex.translate(case.model, [rating.source.replace("A boy feeds ducks", "Rents rose")])
    assert float(rating.text) > 3 > float(unlike)


@claim("transformers.three-families", "None of the rest")
def _(case):
    def seen_by_first(one):
        cells = draw(one.picture).figure.numbers(None)
        return sum(cell["value"] for cell in cells if cell["row"] == "The")

    words = len(case.trace.source_tokens) - 1
    assert [seen_by_first(one) for one in (case, *case.presets)] == [1, words, words]


@pytest.mark.parametrize("name", STEPS)
def test_the_step_is_true(load, downloaded, name):
    step, (answer, check) = STEPS[name], CLAIMS[name]
    (right,) = (option for option in step.options if option.right)
    if store.is_hub_id(model := right.shows.picture.link["model"][0]):
        downloaded(model)
    assert re.sub("<.*?>", "", right.text) == answer
    assert len({option.reply for option in step.options}) == len(step.options)
    check(Case(step, right.shows.picture, load))


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_a_lesson_is_short_and_its_handout_is_small(lesson, downloaded):
    if lesson.name == "transformers":
        downloaded(store.T5)
    assert not PROBLEMS and len(lesson.steps) <= 9
    assert len(pages.handout(lesson, draw).encode()) < 8_000_000


def test_a_term_is_defined_no_later_than_it_is_used():
    terms = "token state encoder decoder unit gate candidate gradient quer head mask layer loss"
    defined = ""
    for step in STEPS.values():
        defined += (
            " ".join(re.findall("(?s)<strong>(.+?)</strong>", step.explanation)).lower() + " "
        )
        said = " ".join([step.explanation, step.question, *(one.reply for one in step.options)])
        for term in terms.split():
            assert term in defined or not re.search(rf"\b{term}", said), (step.title, term)
