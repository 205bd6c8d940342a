"""Data, a recipe and a tokenizer for a generated task."""

from explorer_core.tasks import Task
from explorer_core.text.lexicon import Lexicon
from explorer_core.text.tokenizer import SourceCase, Tokenizer, Unit, fold_case, learn_pieces
from explorer_core.training.recipe import Budget, Data, Pair, Recipe, fingerprint

GENERATED_TOKENS = 4_000_000


def learn_tokenizer(pairs: list[Pair], unit: Unit, case: SourceCase, size: int) -> Tokenizer:
    lexicon = Lexicon.count(source for source, _ in pairs) if unit == "piece" else None
    texts = (text for x, y in pairs for text in (fold_case(x, case, lexicon), y))
    return Tokenizer(learn_pieces(texts, unit, size), unit, case, lexicon)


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
