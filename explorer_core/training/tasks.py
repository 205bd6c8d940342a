"""The training data and the recipes of the bundled models."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from explorer_core.tasks import Task
from explorer_core.text.lexicon import Lexicon
from explorer_core.text.tokenizer import SourceCase, Tokenizer, Unit, fold_case, learn_pieces
from explorer_core.training import augment, corpora
from explorer_core.training.recipe import Budget, Data, Pair, Recipe, Stage

GENERATED_TOKENS = 4_000_000
SENTENCE_TOKENS = 20_000_000

# SentencePiece never joins a letter to an apostrophe, and would spend a token on each one.
_CLITICS = (
    *(f"'{ending}" for ending in ("s", "t", "m", "d", "re", "ve", "ll")),
    *(f" {word}'" for word in "l d n j c s m t qu L J C N Qu".split()),
)


def learn_tokenizer(
    pairs: list[Pair], unit: Unit, case: SourceCase, size: int, whole: Sequence[str] = ()
) -> Tokenizer:
    lexicon = Lexicon.count(source for source, _ in pairs) if unit == "piece" else None
    texts = (text for x, y in pairs for text in (fold_case(x, case, lexicon), y))
    return Tokenizer(learn_pieces(texts, unit, size, whole), unit, case, lexicon)


def fingerprint(pairs: Iterable[Pair]) -> str:
    return hashlib.sha256(repr(list(pairs)).encode()).hexdigest()


def generated_recipe(architecture: str) -> Recipe:
    budget = Budget(tokens=GENERATED_TOKENS)
    return Recipe(architecture, "small", budget, batch_tokens=700, batches_per_step=3)


def generated_data(task: Task) -> Data:
    sample = task.generate(20_000, "train", -1)
    return Data(
        task=task.name,
        tokenizer=learn_tokenizer(sample, "character", "lower", 100),
        draw=lambda seed: task.generate(20_000, "train", seed),
        dev=task.generate(500, "dev"),
        description=task.data_description,
        terms=task.data_terms,
        fingerprint=fingerprint(sample),
    )


def sentence_stages(folder: Path, recipe: Recipe) -> list[Stage]:
    """Two cycles of the learning rate; then a gentle finish, rich in names, to practise copying."""
    data, rich_in_names = sentence_data(folder)
    first = replace(recipe, budget=recipe.budget.part(10, 20))
    second = replace(
        recipe,
        budget=recipe.budget.part(9, 20),
        learning_rate=2e-3,
        decay_share=0.85,
        exact_share=0.05,
        seed=recipe.seed + 2,
    )
    finish = replace(
        recipe,
        budget=recipe.budget.part(1, 20),
        learning_rate=5e-4,
        warmup_steps=20,
        decay_share=1.0,
        negatives=0,
        seed=recipe.seed + 1,
    )
    return [(data, first), (data, second), (rich_in_names, finish)]


def sentence_recipe(architecture: str) -> Recipe:
    return Recipe(architecture, "base", Budget(tokens=SENTENCE_TOKENS))


def sentence_data(folder: Path) -> tuple[Data, Data]:
    """The usual mixture, and one with more names."""
    everyday, captions = corpora.tatoeba(folder, "train"), corpora.multi30k(folder, "train")
    originals = [sentence.pair for sentence in everyday + captions]
    tokenizer = learn_tokenizer(originals, "piece", "usual", 4000, _CLITICS)
    assert tokenizer.lexicon
    names, held_out = augment.first_names(tokenizer.lexicon)
    spliced = augment.spliced_names(names, set(held_out), random.Random(0))
    many_names = names + [name for name in spliced if name not in tokenizer.lexicon]

    def draw(seed: int, more_names: bool = False) -> list[Pair]:
        rng = random.Random(seed)
        pairs = []
        for sentence in everyday + captions + rng.sample(captions, len(captions) // 3):
            # One translation a pass, or sentences with dozens of them would crowd out the rest.
            # Favouring the first gives the models one habit (tu or vous) to settle on.
            french = rng.choice(sentence.translations[: rng.choice((1, None))])
            pair = sentence.english, corpora.french_spacing(french)
            pairs += _variations(pair, names, rng)
            if more_names:
                pairs += _named_copies(pair, many_names, rng)
        pairs = augment.join_runs(pairs, 0.25, rng)
        return [augment.drop_final_stop(pair) if rng.random() < 0.1 else pair for pair in pairs]

    dev = corpora.tatoeba(folder, "dev")[::2] + corpora.multi30k(folder, "dev")[::4]
    data = Data(
        task="en-fr",
        tokenizer=tokenizer,
        draw=draw,
        dev=[(s.english, corpora.french_spacing(s.translations[0])) for s in dev],
        description=(
            f"{len(everyday):,} English sentences from Tatoeba and {len(captions):,} image "
            "captions from Multi30k with their French translations. Names and numbers are "
            "varied, and a quarter of the pairs are joined in runs of up to "
            f"{augment.LONGEST_JOINED_WORDS} words."
        ),
        terms=(
            "Tatoeba: by the contributors of tatoeba.org, CC BY 2.0. Multi30k: Elliott et al., "
            "2016 and 2017, for non-commercial research and education only; so, therefore, is "
            "this model."
        ),
        fingerprint=fingerprint(originals),
    )
    return data, replace(data, draw=partial(draw, more_names=True))


def _named_copies(pair: Pair, names: list[str], rng: random.Random) -> list[Pair]:
    copies = [augment.rename(pair, names, rng, others=True) for _ in range(2)]
    copies.append(augment.name_the_subject(pair, names, rng))
    return [copy for copy in copies if copy != pair and augment.keeps_digits(copy)]


def _variations(pair: Pair, names: list[str], rng: random.Random) -> list[Pair]:
    """What one pair contributes to one pass."""
    if not augment.keeps_digits(pair):
        return []
    if rng.random() < 0.65:
        pair = augment.rename(pair, names, rng, others=rng.random() < 0.3)
    if rng.random() < 0.04:
        pair = pair[0].lower(), pair[1]
    renumbered = augment.renumber(pair, rng)
    if renumbered == pair:
        return [pair]
    if any(map(str.isdigit, pair[0])):
        return [pair, renumbered, augment.renumber(pair, rng)]
    return [pair, renumbered] if rng.random() < 0.35 else [pair]
