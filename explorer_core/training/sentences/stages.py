"""The stages that the three English to French models share."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from explorer_core.text.tokenizer import Tokenizer, fold_case, learn_pieces
from explorer_core.training.recipe import Budget, Data, Recipe, Stage, fingerprint
from explorer_core.training.sentences import augment, corpora, filters
from explorer_core.training.sentences.glosses import derive_glossary
from explorer_core.training.sentences.mixture import Mixture

SENTENCE_TOKENS = 15_000_000
PIECES = 12_000
START_SHARE = 0.4  # on dev sentences, anything from 0.3 to 0.5 does as well
TOKENS_FOR_EACH_TAUGHT = 50  # the teachers are slow, so a short trial asks less of them

# SentencePiece never joins a letter to an apostrophe, and would spend a token on each one.
_CLITICS = (
    *(f"'{ending}" for ending in ("s", "t", "m", "d", "re", "ve", "ll")),
    *(f" {word}'" for word in "l d n j c s m t qu L J C N Qu".split()),
)


def sentence_recipe(architecture: str) -> Recipe:
    budget = Budget(tokens=SENTENCE_TOKENS)
    return Recipe(
        architecture, "base", budget, batches_per_step=3, negatives=900, mixed_precision=True
    )


def sentence_stages(
    folder: Path, recipe: Recipe, work: Path, start: Tokenizer | None = None
) -> list[Stage]:
    """One cycle of the learning rate; then a gentle finish, rich in names, to practise copying.

    The teacher keeps its translations in ``work``, for all three models. If ``start``, the
    tokenizer of the weights to carry on from, has all its pieces already, they are kept, and
    the finished weights are averaged with the starting ones.
    """
    budget, step_tokens = recipe.budget, recipe.batch_tokens * recipe.batches_per_step
    tokens = budget.tokens or (budget.steps or 0) * step_tokens or (budget.minutes or 0) * 100_000
    mixture = Mixture(folder, int(tokens / TOKENS_FOR_EACH_TAUGHT), work)
    kept = start.pieces if start and len(start) == PIECES else None
    data = _data(mixture, folder, kept or _pieces(mixture))
    data = replace(data, start_share=START_SHARE if kept else 0.0)
    main = replace(
        recipe,
        budget=budget.part(19, 20),
        learning_rate=1.2e-3 if kept else 2e-3,  # new pieces have further to go
        warmup_steps=30,
        decay_share=0.85,
        exact_share=0,
    )
    finish = replace(
        recipe,
        budget=budget.part(1, 20),
        learning_rate=2e-4,
        warmup_steps=10,
        decay_share=1.0,
        negatives=0,
        mixed_precision=False,
        seed=recipe.seed + 1,
    )
    return [(data, main), (replace(data, draw=partial(mixture.draw, name_practice=0.6)), finish)]


def _pieces(mixture: Mixture) -> bytes:
    """Learnt from a pass, so that they follow its proportions; but not from its names."""
    lexicon = mixture.lexicon
    texts = [text for x, y in mixture.sample() for text in (fold_case(x, "usual", lexicon), y)]
    return learn_pieces([*texts, " ".join(filters.ALPHABET)], "piece", PIECES, _CLITICS)


def _data(mixture: Mixture, folder: Path, pieces: bytes) -> Data:
    lexicon = mixture.lexicon
    dev = corpora.typed(folder, "dev")[::2] + corpora.tatoeba(folder, "dev")[::4]
    return Data(
        task="en-fr",
        tokenizer=Tokenizer(pieces, "piece", "usual", lexicon),
        draw=partial(mixture.draw, name_practice=0.15),
        dev=[(s.english, corpora.french_spacing(s.translations[0])) for s in dev],
        description=(
            f"{len(mixture.pairs):,} English sentences with their French translations, and "
            f"{len(mixture.words):,} dictionary words, alone and in sentences. Names and numbers "
            "are varied, and a fifth of the pairs are joined in runs of up to "
            f"{augment.LONGEST_JOINED_WORDS} words."
        ),
        terms=(
            f"Trained on: {'; '.join(mixture.credits)}. Some of these are for non-commercial "
            "research and education only; so, therefore, is this model."
        ),
        fingerprint=fingerprint(mixture.originals),
        glossary=partial(derive_glossary, mixture.originals, lexicon),
    )
