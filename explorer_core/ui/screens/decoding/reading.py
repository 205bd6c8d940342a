"""How to read the player, for each way in which a model may be wired."""

from explorer_core.trace import Wiring

_CELLS = "A row of boxes is one cell, drawn again for each token. Click a box to see its circuit."
_STEPS = "Click a step of the decoder to follow its token through the layers."
_KEYS = "**←** and **→** step, and **space** plays."
_TRANSFORMER = (
    "The encoder reads all tokens at once, and leaves a key and a value for each. To write a "
    "token, the decoder matches its query against the keys, and takes a mix of the values. The "
    "lines show that mix, and each step adds it to the map as a row.",
    r"Q = s_t W^Q, \quad K = h W^K, \quad V = h W^V",
)
_RECURRENT = {
    "attention": (
        "The encoder keeps a state for each token. Before each token that it writes, the decoder "
        "mixes those states into a new c. The lines show that mix, and each step adds it to the "
        "map as a row.",
        r"p(y_t \mid y_{<t}, x) = g(s_t, c_t), \qquad c_t = \sum_j \alpha_{tj}\, h_j",
    ),
    "first step": (
        "The encoder's last states become the decoder's first, and that is all that it ever gets "
        "of the source. The source is read backwards, which puts its first token nearest to the "
        "output's first.",
        r"p(y_t \mid y_{<t}, x) = g(s_t), \qquad s_0 = c",
    ),
    "every step": (
        "All that the decoder knows of the source is one vector, the encoder's last state. So "
        "every row of the map is the same, and only the decoder's gates and state move.",
        r"p(y_t \mid y_{<t}, x) = g(s_t, y_{t-1}, c), \qquad c = h_T",
    ),
}


def guide(wiring: Wiring) -> tuple[str, str]:
    """The text, and its equation."""
    text, equation = _RECURRENT[wiring.context] if wiring.cell else _TRANSFORMER
    return f"{text} {_CELLS if wiring.cell else _STEPS} {_KEYS}", equation
