"""The first lesson's words. ``tests/ui/test_lesson.py`` checks each claim on the real weights."""

from explorer_core.ui.screens.lesson import recurrent_pictures as pictures
from explorer_core.ui.screens.lesson.step import Lesson, LessonStep, Option, Settings

DATE, OTHER = "25 December 2026", "4 July 1776"
_GRU = {"model": "date-gru", "text": DATE}


def _held(gate: str, value: float, tokens: str = "") -> Settings:
    where = f" tokens={tokens}" if tokens else ""
    return {"edit": f"clamp side=encoder gate={gate} value={value}{where}"}


def _blend(share: float) -> Settings:
    return {"edit": f"blend other='{OTHER}' share={share}"}


def _shift(plus: str, minus: str, scale: float = 1) -> Settings:
    return {"edit": f"shift plus='{plus}' minus='{minus}' scale={scale}"}


TOKENS = LessonStep(
    11,
    "Reading, one token at a time",
    "This model rewrites any date as year-month-day. It reads **tokens**, small pieces of text: "
    "here, single characters. Its **encoder**, the top row, takes them in turn. After each one it "
    "rewrites its **state**, a list of numbers that is all it remembers. Each number is a "
    "**unit**, drawn as a coloured square. The boxes are one **cell**, used again at every token.",
    _GRU,
    pictures.reading,
    {OTHER: {"text": OTHER}, "1/2/1999": {"text": "1/2/1999"}},
    "Give it a date three times as long. How many numbers will its last state hold?",
    (
        Option(
            "Three times as many",
            "That is how a list of the tokens would grow. But each new state replaces the one "
            "before: nothing is added to it.",
        ),
        Option("Just as many", "The state has a fixed size, however much is read into it.", True),
        Option(
            "Fewer, since it forgets",
            "It may forget, but that changes the numbers' values. How many there are was fixed "
            "when the model was built.",
        ),
    ),
    ("A long date", {"text": "Thursday, the 4th of July of 1776"}),
    "decoding",
    own_text=True,
)
VECTOR = LessonStep(
    1,
    "One fixed vector",
    "The encoder's last state is the **context vector**, $c$. The **decoder**, the bottom row, is "
    "a second network with a state of its own. It writes one token at each **step**, reads that "
    "token back, and stops when it writes ⟨end⟩. Cho and his colleagues built this design in 2014.",
    _GRU,
    pictures.vector,
    {OTHER: {"text": OTHER}, "1/2/1999": {"text": "1/2/1999"}},
    "What does the decoder get from the input as it moves from the year to the day?",
    (
        Option(
            "A new vector for each field",
            "That would help, and the second lesson builds it. This encoder has finished before "
            "the decoder starts, and leaves only one.",
        ),
        Option(
            "The very same vector",
            "Every column is identical. The decoder keeps its place in its own state.",
            True,
        ),
        Option(
            "The input's characters",
            "No line runs from a character to the decoder. All that it learns of them is in $c$.",
        ),
    ),
    ("c at each step", {}),
    "decoding",
    own_text=True,
)
SWAP = LessonStep(
    2,
    "The vector is the message",
    f"We can change $c$ on its way over. The encoder still reads *{DATE}*, but the decoder gets a "
    f"blend: each unit moves part of the way to its value for *{OTHER}*. Try a small share, and a "
    "half.",
    _GRU,
    pictures.edited,
    {"0%": {}, "20%": _blend(0.2), "50%": _blend(0.5)},
    f"At 100%, with the encoder still reading *{DATE}*, what does the decoder write?",
    (
        Option(
            "2026-12-25",
            "That would need a second way from the input to the decoder, and there is none.",
        ),
        Option(
            "A mixture of the two dates",
            "That happens half-way. At 100%, nothing of the first date is left in $c$.",
        ),
        Option("1776-07-04", "Nothing of the input reaches the decoder except $c$.", True),
    ),
    ("100%", _blend(1)),
    "decoding",
)
UPDATE_GATE = LessonStep(
    3,
    "The update gate",
    "This cell is a **GRU**, a gated recurrent unit. From the token and the old state $h$ it "
    r"proposes a new state, the **candidate** $\tilde h$. A **gate** is a learned number from 0 "
    "(shut) to 1 (open), one for each unit. The **update gate** $z$ says how much of the candidate "
    r"gets in: $h' = (1 - z)\,h + z\,\tilde h$. Click a cell to see its numbers.",
    _GRU,
    pictures.update_gate,
    {"As learned": {}, "z = 1": _held("update", 1), "z = 0.5": _held("update", 0.5)},
    "Hold $z$ at 0. What happens to three different dates?",
    (
        Option(
            "All get the same output",
            "The state never leaves its start, so $c$ is all zeros for any input.",
            True,
        ),
        Option(
            "Only their ends survive",
            "That is nearer to $z = 1$, where each candidate overwrites all. At 0, none gets in.",
        ),
        Option(
            "Nothing changes",
            r"Put 0 in the formula: $h' = h$. No token can change the state, so none is read.",
        ),
    ),
    ("z = 0", _held("update", 0)),
    "gates",
)
RESET_GATE = LessonStep(
    12,
    "The reset gate",
    "The GRU's other gate acts earlier. The **reset gate** $r$ says how much of the old state the "
    r"candidate may consult: $\tilde h = \tanh(Wx + U(r \odot h))$. Here $x$ stands for the token, "
    r"$W$ and $U$ are learned tables of numbers, and $\odot$ multiplies unit by unit. With $r$ "
    "open, a 2 can mean one thing in a day and another in a year.",
    _GRU,
    pictures.reset_gate,
    {"As learned": {}, "r = 1": _held("reset", 1), "r = 0.5": _held("reset", 0.5)},
    f"Hold $r$ at 0. How do the candidates at the three 2s of *{DATE}* compare?",
    (
        Option(
            "All are zero",
            "Only the term with $h$ is wiped. $Wx$, from the token, is still there.",
        ),
        Option(
            "They still differ",
            "They could differ only through $h$, and $r = 0$ hides it from the candidate.",
        ),
        Option(
            "They are identical",
            "The candidate sees only the token. The state still remembers, through $z$.",
            True,
        ),
    ),
    ("r = 0", _held("reset", 0)),
    "gates",
)
MONTH_UNIT = LessonStep(
    13,
    "A unit that holds the month",
    "Nobody gave the units jobs, but training did. This one was found by comparing dates that "
    "differ only in the month. Its value and its gates are painted over the text. Try several "
    "months, and watch where the value is set and how it is then held.",
    _GRU,
    pictures.month_unit,
    {month: {"text": f"25 {month} 2026"} for month in ("December", "March", "July")},
    "Shut the update gate of every unit while *December* is read. What goes wrong?",
    (
        Option(
            "The month alone",
            "The day was stored before, and the year is read after. Only the month is missed.",
            True,
        ),
        Option(
            "The day and the month",
            "A shut gate keeps what is there, so the day is as safe as it can be.",
        ),
        Option(
            "The month and the year",
            "The gates open again after the month, so the year is read as usual.",
        ),
    ),
    ("Shut over December", _held("update", 0, "3-10")),
    "gates",
    own_text=True,
)
ARITHMETIC = LessonStep(
    14,
    "Arithmetic on c",
    "Take the $c$ of *3 July 1900* and subtract the $c$ of *3 December 1900*. What the two share "
    "cancels, and a direction is left: from December to July. Add a little of it, or all of it, to "
    f"the $c$ of *{DATE}*.",
    _GRU,
    pictures.edited,
    {
        "None": {},
        "A quarter": _shift("3 July 1900", "3 December 1900", 0.25),
        "All of it": _shift("3 July 1900", "3 December 1900"),
    },
    "Instead, add the $c$ of *3 July 1776* and subtract that of *3 July 2026*. What is written?",
    (
        Option("1776-07-03", "The day and the month are in both dates, so they cancel."),
        Option(
            "1776-12-25",
            "Only the year differs, so only the year moves. The fields lie in separate directions.",
            True,
        ),
        Option(
            "Nonsense", "A random direction would not help, but this one means a change of year."
        ),
    ),
    ("1776 − 2026", _shift("3 July 1776", "3 July 2026")),
    "decoding",
)
GRADIENT = LessonStep(
    4,
    "Why gates exist",
    "A network learns by its **gradient**: how much each number would have to change to lessen an "
    "error. To learn from an early token, the gradient must travel back through every step since, "
    "and it fades on the way. Compare a plain cell with no gates (**Elman**), the GRU, and the "
    "**LSTM**, an older cell with three gates. Ours start with their gates partly shut.",
    _GRU | {"tab": "gradient"},
    pictures.gradient,
    {"Before training": {}, "After training": {"trained": "1"}},
    "Start the untrained GRU's gates half open instead. How much gradient gets back 50 tokens?",
    (
        Option("More", "An open update gate overwrites the state, and the way back with it."),
        Option("The same", "Having gates is not enough. It matters where they stand."),
        Option(
            "Far less",
            "Less even than in the plain cell. It is a gate that stays nearly shut that carries a "
            "value forward, and its gradient back.",
            True,
        ),
    ),
    ("Gates half open", {"start": "open"}),
    "gates",
)
BOTTLENECK = LessonStep(
    5,
    "The bottleneck",
    "The same design can translate, with pieces of words as tokens. You need no French: we compare "
    "the model with itself. It translates a text whole, and then one sentence at a time, and we "
    "count the words that agree. It was trained on long texts too.",
    {"model": "en-fr-gru", "text": "The house is blue.", "tab": "length"},
    pictures.bottleneck,
    {"1 sentence": {"added": "0"}, "2 sentences": {"added": "1"}},
    "Give it five sentences at once. How many of its own words does it keep?",
    (
        Option(
            "Nearly all",
            "Practice on long texts cannot enlarge $c$. It is the same size for five sentences as "
            "for one.",
        ),
        Option(
            "Under half",
            "All must pass through one vector: the **bottleneck**. The other two models can look "
            "back at the input, and keep most of theirs. They are the next lesson.",
            True,
        ),
        Option("None", "Some survive: $c$ holds a part of the text, though not all of it."),
    ),
    ("5 sentences", {"added": "4"}),
    "context",
)

LESSON = Lesson(
    "Recurrent networks",
    (TOKENS, VECTOR, SWAP, UPDATE_GATE, RESET_GATE, MONTH_UNIT, ARITHMETIC, GRADIENT, BOTTLENECK),
)
