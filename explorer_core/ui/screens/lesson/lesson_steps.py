"""The lesson's words. ``tests/ui/test_lesson.py`` checks each claim on the shipped weights."""

from dataclasses import dataclass

from explorer_core.catalog.hub.store import T5

DATE, HOUSE = "25 December 2026", "The house is blue."
OTHER_DATES = ("4 July 1776", "1/2/1999")
CLAUSES_ADDED = 4
GERMAN = f"translate English to German: {HOUSE}"


@dataclass(frozen=True)
class LessonStep:
    title: str
    setup: str  # Markdown, as is the answer
    question: str
    options: tuple[str, ...]
    right: int
    answer: str
    page: str
    link: dict[str, str]  # the state that is revealed, and that the full page opens in


STEPS = {
    "vector": LessonStep(
        "One fixed vector",
        "Cho's model has two halves. The **encoder** reads the source and sums it up as a vector, "
        "$c$. The **decoder** then writes the output, one token at a time.",
        "What does the decoder get from the source as it moves from the year to the day?",
        ("A new vector for each field", "The very same vector", "The source's characters"),
        1,
        "Every row is identical. The decoder writes the right date from that one vector, and keeps "
        "its place in a state of its own.",
        "decoding",
        {"model": "date-gru", "text": DATE},
    ),
    "swap": LessonStep(
        "The vector is the message",
        f"Let the encoder read *{DATE}*, but hand the decoder the $c$ of *{OTHER_DATES[0]}*.",
        "What does the decoder write?",
        ("2026-12-25", "A mixture of the two dates", "1776-07-04"),
        2,
        "It writes the other date, whole. Nothing of the source reaches the decoder except $c$.",
        "decoding",
        {"model": "date-gru", "text": DATE, "edit": f"blend other='{OTHER_DATES[0]}' share=1"},
    ),
    "gates": LessonStep(
        "Gates decide what is kept",
        "At each token, a GRU unit mixes its old state with a new candidate: "
        r"$h' = (1 - z)\,h + z\,\tilde h$. Hold the encoder's **update gate** $z$ at 0.",
        "What happens to three different dates?",
        ("All get the same output", "Only their last characters survive", "Nothing changes"),
        0,
        "With $z = 0$ the state never leaves its start, so $c$ is all zeros for any input, and the "
        "decoder writes the same thing every time.",
        "gates",
        {"model": "date-gru", "text": DATE, "edit": "clamp side=encoder gate=update value=0"},
    ),
    "gradient": LessonStep(
        "Why gates exist",
        "To learn from a token, a network needs a gradient to travel back to it. Take a plain "
        "(Elman) cell, a GRU and an LSTM, all untrained.",
        "In which does the gradient fade most over 50 tokens?",
        ("The plain cell", "The GRU", "The LSTM", "All fade alike"),
        0,
        "It fades in all three, but in the plain cell over a hundred times more. A gate that "
        "stays nearly shut carries a value forward, and its gradient back, almost unchanged.",
        "gates",
        {"model": "date-gru", "text": DATE, "tab": "gradient"},
    ),
    "bottleneck": LessonStep(
        "The bottleneck",
        "Three English → French models of about the same size trained on the same data, long "
        "inputs included. Give each five sentences at once.",
        "Which loses most of what it gets right one sentence at a time?",
        ("The GRU encoder–decoder", "The GRU with attention", "The Transformer"),
        0,
        "The vector $c$ is the same size for five sentences as for one. The GRU encoder–decoder "
        "keeps under half of its words; the two models that can look back keep most of theirs.",
        "context",
        {"model": "en-fr-gru", "text": HOUSE, "tab": "length", "added": str(CLAUSES_ADDED)},
    ),
    "attention": LessonStep(
        "Attention looks back",
        "Bahdanau's decoder makes a new $c$ at every step: a weighted mean of the encoder's "
        "states. Nobody tells it which weights to use.",
        f"Given *{DATE}*, where does it look to write its first token?",
        ("At the start of the source", "Everywhere equally", "At the year"),
        2,
        "It looks at the year, then the month, then the day: the order of the output, not of the "
        "source. It learned that from right answers alone.",
        "attention",
        {"model": "date-attention", "text": DATE, "step": "0"},
    ),
    "order": LessonStep(
        "Alignment is not a diagonal",
        "French puts a colour after its noun: *a black hat* is *un chapeau noir*.",
        "What does the attention map do at those two words?",
        ("It stays on the diagonal", "It crosses over", "It rests on the end token"),
        1,
        "To write *chapeau* it skips ahead to *hat*, and for *noir* it comes back to *black*.",
        "attention",
        {"model": "en-fr-attention", "text": "My uncle wears a black hat.", "words": "1"},
    ),
    "mask": LessonStep(
        "The Transformer's mask",
        "A Transformer has no recurrent state. To know what it has written, its decoder attends to "
        "its own output, and in training it is given all of that at once.",
        "How much weight can a step put on later tokens?",
        ("Exactly none", "A little", "As much as it likes"),
        0,
        "Above the diagonal every weight is exactly 0. Without this **causal mask** a step could "
        "read its own answer. You can try that in the Training lab.",
        "attention",
        {"model": "date-transformer", "text": DATE, "kind": "decoder", "head": "mean"},
    ),
    "heads": LessonStep(
        "Many heads",
        "This Transformer has eight cross-attention heads. L1 H0 lines up best with the date's "
        "fields. Switch it off.",
        "What happens to the output?",
        ("It turns to nonsense", "The fields change places", "It stays right"),
        2,
        "The other heads cover for it. A clear attention map shows where a head looked, not that "
        "the model needs it.",
        "attention",
        {
            "model": "date-transformer",
            "text": DATE,
            "edit": "ablate layer=1 head=0",
            "tab": "report",
        },
    ),
    "t5": LessonStep(
        "T5: every task is text",
        "T5 is the same design with 48 cross-attention heads, trained on many tasks at once. It "
        f"turns *translate English to French: {HOUSE}* into French.",
        "What must change for it to write German?",
        ("Its output layer", "One word of the input", "Its weights"),
        1,
        "The task is part of the text. The same weights translate, and also rate how "
        "alike two sentences are.",
        "decoding",
        {"model": T5, "text": GERMAN},
    ),
}
