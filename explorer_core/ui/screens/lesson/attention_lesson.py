"""The second lesson's words. ``tests/ui/test_lesson.py`` checks each claim on the real weights."""

from explorer_core.catalog.hub.store import T5
from explorer_core.ui.screens.lesson import attention_pictures as pictures
from explorer_core.ui.screens.lesson import recurrent_pictures
from explorer_core.ui.screens.lesson.step import Lesson, LessonStep, Option, Settings

DATE, HOUSE = "25 December 2026", "The house is blue."
_BAHDANAU = {"model": "date-attention", "text": DATE}
_TRANSFORMER = {"model": "date-transformer", "text": DATE}


def _off(*heads: tuple[int, int]) -> Settings:
    return {"edit": tuple(f"ablate layer={layer} head={head}" for layer, head in heads)}


def _texts(*texts: str) -> dict[str, Settings]:
    return {text: {"text": text} for text in texts}


ATTENTION = LessonStep(
    6,
    "Attention looks back",
    "An **encoder** (top) reads the input's **tokens**, here characters, and leaves a **state**, a "
    "list of numbers, at each. A **decoder** (bottom) writes one token a **step**. With "
    "**attention** it scores every state at every step. **Softmax** turns the scores into "
    "**weights** that sum to 1, drawn as lines, and it reads the states' weighted mean. Nobody "
    "tells it where to look.",
    _BAHDANAU,
    pictures.attention,
    _texts("2026/12/25", "1776, July 4"),
    f"Given *{DATE}*, where does it look to write its first token?",
    (
        Option(
            "At the start of the input",
            "It does so when the year comes first. It follows what it needs, not the position.",
        ),
        Option(
            "Everywhere equally",
            "It started so. Training sharpened the weights, since a mean of all is too blurred.",
        ),
        Option(
            "At the year",
            "The year, then the month, then the day: the order of the output. It learned that from "
            "right answers alone.",
            True,
        ),
    ),
    (DATE, {"step": "0"}),
    "attention",
    own_text=True,
)
REDIRECT = LessonStep(
    15,
    "It writes what it looks at",
    "A line in a picture might be mere decoration. To find out, take over: at one step, put all "
    "the weight on a character that we choose. Try it while it writes the year's last digit.",
    _BAHDANAU,
    recurrent_pictures.edited,
    {
        "As learned": {},
        "Year: look at the 5": {"edit": "redirect step=3 source=1"},
        "Year: look at the 0": {"edit": "redirect step=3 source=13"},
    },
    "Now make it look at the 6 while it writes the day's last digit. What comes out?",
    (
        Option(
            "2026-12-25",
            "The decoder has not learned the date by heart. It fetches each digit in its turn.",
        ),
        Option("2026-12-26", "One step reads one wrong state, so one digit is wrong.", True),
        Option("2026-12-06", "The day's first digit was written a step earlier, undisturbed."),
    ),
    ("Day: look at the 6", {"edit": "redirect step=9 source=15"}),
    "attention",
)
ORDER = LessonStep(
    7,
    "Alignment is not a diagonal",
    "Stack the weights of all steps, and you get a map: a row for each word written, a column for "
    "each word read. It shows the **alignment**, which word goes with which. This model writes "
    "French, and each row has its English beside it. Where the two languages share an order, the "
    "map is a diagonal.",
    {"model": "en-fr-attention", "words": "1"},
    pictures.alignment,
    _texts("My uncle wants a hat.", "My uncle wants a small hat."),
    "French puts a colour after its noun, as in *a hat black*. What will the map do there?",
    (
        Option(
            "Stay on the diagonal",
            "Then it would look at *black* while it writes the word for *hat*.",
        ),
        Option("Cross over", "It skips ahead to *hat*, and then comes back to *black*.", True),
        Option("Rest on the full stop", "That holds neither word, and it needs them both."),
    ),
    ("…a black hat.", {"text": "My uncle wants a black hat."}),
    "attention",
    own_text=True,
)
QUERIES = LessonStep(
    16,
    "Queries, keys and values",
    "The **Transformer** has no recurrence: only **layers** of attention, one above another. A "
    "token asks with a **query** vector, Q. Each token that it can see offers a **key**, K, to be "
    "scored against the query, and a **value**, V, to be passed on. In **self-attention** all "
    "three come from one sequence. In **cross-attention**, Q is the decoder's, and K and V are the "
    "encoder's.",
    _TRANSFORMER,
    pictures.inside,
    _texts(DATE, "4 July 1776"),
    "In cross-attention, which of the three change from one output step to the next?",
    (
        Option(
            "Only the queries",
            "The encoder runs once, so its keys and values stay. Each step asks a new question.",
            True,
        ),
        Option(
            "Only the keys and values",
            "They come from the input, which does not change while the decoder writes.",
        ),
        Option(
            "All three",
            "The decoder's self-attention does gain a key and a value at each step. But those of "
            "cross-attention are the encoder's, made once.",
        ),
    ),
    ("Q and K", {}),
    "decoding",
    own_text=True,
)
POSITIONS = LessonStep(
    17,
    "Order must be added",
    "Each token enters as its **embedding**, a learned vector that is the same wherever it stands. "
    "The encoder reads them all at once, and a weighted mean has no order. So a **position** "
    "vector, different for each place, is added to each embedding.",
    _TRANSFORMER,
    pictures.positions,
    _texts(*pictures.ANAGRAMS),
    "Take the positions away from the input. What becomes of these three dates?",
    (
        Option(
            "All stay right",
            "A recurrent network knows order from reading in turn. This one has only positions.",
        ),
        Option(
            "All get the same output",
            "They hold the same characters, and that is all that the encoder can now see.",
            True,
        ),
        Option(
            "Each goes wrong in its own way",
            "For that it would have to tell them apart, and they differ only in order.",
        ),
    ),
    ("No positions", {"text": pictures.ANAGRAMS[0], "edit": "positions-off"}),
    "decoding",
)
MASK = LessonStep(
    8,
    "The causal mask",
    "To know what it has written, the decoder attends to its own output. In training it is given "
    "the whole right output at once, so a step could read its own answer. The **causal mask** "
    "prevents that: it sets the weight of every later token to exactly 0.",
    _TRANSFORMER | {"kind": "decoder", "head": "mean"},
    pictures.mask,
    _texts(DATE, "4 July 1776"),
    "Force the output to end in 31 instead of 25. Which rows of the map change?",
    (
        Option("All of them", "Without the mask they would. With it, no step sees a later token."),
        Option(
            "Only the last two",
            "Only they have read a changed token. So one pass can train every step at once, just "
            "as if each ran in its turn.",
            True,
        ),
        Option("None", "The mask hides later tokens, not earlier ones. The last steps see the 3."),
    ),
    ("Ending in 31", {"prefix": "2026-12-31"}),
    "attention",
    own_text=True,
)
HEADS = LessonStep(
    9,
    "Many heads",
    "A layer runs several attentions side by side, each with its own queries, keys and values. "
    "Each is a **head**. This model has two layers of four cross-attention heads: L1 H0 is the "
    "first head of the second layer. Switching a head off replaces what it passes on with zeros.",
    _TRANSFORMER | {"tab": "report"},
    pictures.heads,
    {
        "All on": {},
        "L0 H0 and L0 H1 off": _off((0, 0), (0, 1)),
        "All off": _off(*((layer, head) for layer in range(2) for head in range(4))),
    },
    "L1 H0 lines up best with the date's fields. Switch only that one off. What happens?",
    (
        Option(
            "The output is nonsense",
            "The clearest map need not belong to the head that matters most.",
        ),
        Option("The fields change places", "Their order is the decoder's habit, not one head's."),
        Option(
            "The date stays right",
            "The other heads cover for it. A map shows where a head looked, not that the model "
            "needs it.",
            True,
        ),
    ),
    ("L1 H0 off", _off((1, 0))),
    "attention",
)
TEXT_TO_TEXT = LessonStep(
    10,
    "T5: every task is text",
    "**T5** is the same design, larger, with 48 cross-attention heads. It was **pretrained**: it "
    "first learned to fill gaps in a great deal of text, along with many other tasks. Here it "
    "translates into French, or rates from 0 to 5 how alike two sentences are.",
    {"model": T5},
    pictures.text_to_text,
    {
        "Translate": {"text": f"translate English to French: {HOUSE}"},
        "Rate": {"text": "stsb sentence1: A boy feeds the ducks. sentence2: A boy feeds ducks."},
    },
    "What must change for it to write German?",
    (
        Option(
            "Its output layer",
            "One vocabulary serves all its tasks, German words and digits included.",
        ),
        Option(
            "One word of the input",
            "The task is part of the text, and the same network does them all.",
            True,
        ),
        Option(
            "It must be trained again",
            "For a language that it never saw, yes. German was among its tasks.",
        ),
    ),
    ("German", {"text": f"translate English to German: {HOUSE}"}),
    "decoding",
)

LESSON = Lesson(
    "Attention and Transformers",
    (ATTENTION, REDIRECT, ORDER, QUERIES, POSITIONS, MASK, HEADS, TEXT_TO_TEXT),
)
