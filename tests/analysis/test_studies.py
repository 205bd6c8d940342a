"""Word links, the heads' costs, and two models side by side, each against a plain loop."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import sacrebleu
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.analysis import alignment, head_costs
from explorer_core.analysis.findings import store
from explorer_core.catalog.hub.store import T5
from explorer_core.text.links import error_rate, parse_gold

PAIRS = [("dad a cafe bed", "fa de"), ("a", "faded cab"), ("be ad", "e f a")]
PREFIX = "translate English to French:"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def by_hand(model, source, target, head):
    """For a model of characters, in which a space belongs to the word after it."""
    weights = ex.decode(model, source, target=target).cross_attention[head][:-1, :-1]
    rows, columns = (np.cumsum([c == " " for c in text]) for text in (target, source))
    links = []
    for j in range(rows[-1] + 1):
        sums = [weights[rows == j][:, columns == i].sum() for i in range(columns[-1] + 1)]
        links.append((int(np.argmax(sums)), j))
    return sorted(links)


@pytest.mark.parametrize(("kind", "head"), [("transformer", (1, 2)), ("attention", (0, 0))])
def test_links_equal_a_loop_over_decode(build, kind, head):
    assert ex.align(build(kind), PAIRS, head) == [by_hand(build(kind), *x, head) for x in PAIRS]


def test_gold_links_rank_the_heads(build):
    model = build("transformer")
    gold = [by_hand(model, *pair, (0, 3)) for pair in PAIRS]
    found = ex.align(model, PAIRS, gold=gold)
    assert found == gold and found.error_rates[0, 3] == 0 and found.head == found.ranking[0]
    links = ex.align(model, PAIRS, (1, 0))
    shared = sum(len({*a} & {*b}) for a, b in zip(links, gold, strict=True))
    assert found.error_rates[1, 0] == pytest.approx(100 * (1 - shared / 7))
    with pytest.raises(ex.InputError, match=r"gold\[1\] has the link 1-1.*counted from 0"):
        ex.align(model, PAIRS, gold=["", "1-1", ""])


def test_the_error_rate_forgives_possible_links():
    gold = parse_gold("1-1 2-2 3p2 3?3", first=1)
    assert error_rate([gold], [[(0, 0), (2, 1), (0, 2)]]) == pytest.approx(100 * (1 - 3 / 5))


@pytest.mark.parametrize(
    ("labels", "text", "words"),
    [
        (["<s>", "Un", "able", " ", "to", ".", "⟨end⟩"], "Unable  to.", [-1, 0, 0, 1, 1, 1, -1]),
        ([" fi", "ne", " day", "⟨en_XX⟩"], "ﬁne \u200b day", [0, 0, 2, -1]),
        ([" a", " ⋯", "⋯", "🙂", " b"], "a 🙂 b", [0, 1, 1, 1, 2]),
        ([" a", " ̈", "b", " c"], "a¨b c", [0, 0, 0, 1]),
    ],
)
def test_tokens_find_their_words_whatever_the_tokenizer_respells(labels, text, words):
    assert alignment.words_of_tokens(labels, text) == words


def test_agreement_passes_over_heads_that_rest_or_are_a_word_off():
    right = np.arange(6)
    sources = np.array([[0 * right, 0 * right, 0 * right, np.roll(right, 1), right, right]])
    is_mutual = np.array([[right == 0] * 3 + [right >= 0] * 2 + [right < 4]])
    scores = alignment.agreement([alignment.Peaks(right, sources, is_mutual)])
    assert alignment.ranked(scores)[0] == (0, 4)


def test_t5_aligns_with_its_stored_head_and_never_links_its_prefix(downloaded, load):
    downloaded(T5)
    model, pair = load(T5), ("She wears a red hat .", "Elle porte un chapeau rouge .")
    found = ex.align(model, [pair], task_prefix=PREFIX)
    assert found == [[(0, 0), (1, 1), (2, 2), (3, 4), (4, 3), (5, 5)]]
    assert found.head == ex.findings(model).best_head == store.best_head(model)
    typed = ex.align(model, [(f"{PREFIX} {pair[0]}", pair[1])])
    assert typed == [[(i + 4, j) for i, j in found[0]]]


def test_a_source_that_has_the_task_prefix_gets_no_second_one(build):
    model, pair = build("transformer"), ("be a cafe", "fa de")
    assert alignment.read_pair(model, *pair, "be") == alignment.read_pair(model, *pair)


def test_gold_without_links_chooses_no_head(build):
    with pytest.raises(ex.InputError, match="no links"):
        ex.align(build("transformer"), PAIRS, gold=["", [], " "])


def test_an_item_that_cannot_be_read_is_named(build):
    model, long = build("transformer"), "a" * 600
    for call, place in [
        (lambda: ex.translate(model, ["a", ""]), "texts"),
        (lambda: ex.activations(model, ["a", long], "encoder.output"), "texts"),
        (lambda: ex.activations(model, ["a", "b"], "encoder.output", ["a", long]), "targets"),
        (lambda: ex.score(model, [PAIRS[0], ("a", long)]), "pairs"),
        (lambda: ex.align(model, [PAIRS[0], ("", "a")]), "pairs"),
        (lambda: ex.head_costs(model, [PAIRS[0], (None, "a")]), "pairs"),
    ]:
        with pytest.raises(ex.InputError, match=rf"^{place}\[1\]: "):
            call()


def test_an_empty_target_is_costed_as_the_models_own_output(load):
    model = load("date-transformer")
    own, given = (ex.head_costs(model, [("3 May 1901", target)]) for target in ("", "1901-05-03"))
    assert_allclose(own["cross"], given["cross"])


def test_what_cannot_be_aligned_says_why(build):
    assert ex.align(build("transformer"), [("a", "")]) == [[]]
    assert ex.align(build("transformer"), []) == []
    for kind, head, message in [
        ("gru", None, "no attention"),
        ("transformer", (2, 0), "no layer 2"),
        ("transformer", 1, "its layer and its number"),
    ]:
        with pytest.raises(ex.InputError, match=message):
            ex.align(build(kind), PAIRS, head)


@pytest.mark.parametrize("kind", ["transformer", "attention", "bart"])
@pytest.mark.parametrize("batch_tokens", [20, 200])
def test_costs_equal_scoring_with_each_head_off(any_tiny, kind, batch_tokens, monkeypatch):
    model, shares = any_tiny(kind), []
    plain = np.concatenate(ex.score(model, PAIRS))
    monkeypatch.setattr(model.network, "batch_tokens", batch_tokens)
    costs = ex.head_costs(model, PAIRS, progress=shares.append)
    assert {name: one.shape for name, one in costs.items()} == model.sites.attention
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)
    for head in head_costs.all_heads(model):
        lost = plain - np.concatenate(ex.score(model, PAIRS, edits=[head]))
        assert costs[head.kind][head.layer, head.head] == pytest.approx(lost.mean(), abs=1e-4)
    (cheapest,) = costs.cheapest(1)
    assert costs[cheapest.kind][cheapest.layer, cheapest.head] == min(map(np.min, costs.values()))


def test_the_curve_is_the_chrf_of_the_pruned_model(load):
    model, pairs = load("date-transformer"), [("3 May 1901", "1901-05-03"), ("July 9, 2750", "")]
    order = head_costs.all_heads(model)
    curve = head_costs.pruning_curve(model, pairs, order)
    assert [point.heads_off for point in curve] == list(range(0, 25, 3))
    for count, chrf, example in curve:
        outputs = ex.translate(model, [source for source, _ in pairs], edits=order[:count])
        wanted = sacrebleu.corpus_chrf(outputs, [["1901-05-03", "2750-07-09"]]).score
        assert (chrf, example) == (pytest.approx(wanted), outputs[0])


def test_a_comparison_finds_the_head_that_was_changed(tiny_oracle):
    oracle = tiny_oracle("t5")
    base = ex.load(oracle.module, tokenizer=oracle.tokenizer)
    oracle.module.decoder.block[1].layer[1].EncDecAttention.q.weight.data[8:12] *= -1
    tuned = ex.load(oracle.module, tokenizer=oracle.tokenizer)
    found = ex.compare(tuned, base, "a bed")
    assert [found.trace.text, found.other_trace.text] == [
        ex.decode(m, "a bed").text for m in (tuned, base)
    ]
    ours, theirs = (ex.score(m, [("a bed", found.trace.output_tokens)])[0] for m in (tuned, base))
    assert_allclose(found.change, (ours - theirs)[: len(found.change)], atol=1e-4)
    assert len(found.change) == len(found.trace.output_tokens) and abs(found.change).max() > 1e-3
    first, second = found.most_moved(2)
    assert first[:3] == ("cross", 1, 2) and first.share > 0.1 and second.share < 1e-5
    for count in (-1, 2.5):
        with pytest.raises(ex.InputError, match="whole number"):
            found.most_moved(count)


def test_unlike_models_are_compared_as_far_as_they_can_be(build, any_tiny):
    found = ex.compare(build("transformer"), build("gru"), "a bed")
    assert found.moved == {} and found.forced.output_tokens == found.trace.output_tokens
    with pytest.warns(UserWarning, match="only the outputs are compared"):
        found = ex.compare(build("transformer"), any_tiny("bart"), "a bed")
    assert (found.change, found.moved) == (None, {})


def test_results_draw_themselves_and_stay_plain_values(load):
    model, text = load("date-transformer"), "<b>3 May 1901"
    trace = ex.decode(model, text)
    found = [
        ex.attribute(model, trace),
        ex.sweep(model, [("3 May 1901", "4 May 1901")], positions=True),
        ex.head_costs(model, [(text, trace.text)]),
        ex.logit_lens(model, trace),
        ex.compare(replace(model, name="<b>"), load("date-attention"), text),
    ]
    for result in found:
        html = pickle.loads(pickle.dumps(result))._repr_html_()
        assert "<iframe" in html and "<b>" not in html
    assert all(isinstance(result, dict) for result in found[:3])
