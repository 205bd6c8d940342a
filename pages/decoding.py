"""Live decoding: the three outputs side by side, and a player for the chosen model."""

from explorer_core.ui import frame, markup
from explorer_core.ui.screens.decoding import outputs
from explorer_core.ui.widgets import player

run = frame.current()
player.show(run)
outputs.cards(run)  # they stand above the player, which should not wait for the other models

if run.model.sites.attention:
    markup.how_to_read(
        "The decoder writes one token at a time, from the source and from what it has written so "
        "far. Each step adds a row to the map: the brighter a cell, the more of that source token "
        "went into writing the row's token. **←** and **→** step, and **space** plays.",
        r"p(y_t \mid y_{<t}, x) = g(s_t, c_t), \qquad c_t = \sum_j \alpha_{tj}\, h_j",
    )
elif run.model.sites.context == "first step":
    markup.how_to_read(
        "The encoder's last states become the decoder's first, and that is all that it ever gets "
        "of the source: so only the first row of the map is filled. The source is read backwards, "
        "which puts its first token nearest to the output's first. The gates are the top layer's.",
        r"p(y_t \mid y_{<t}, x) = g(s_t), \qquad s_0 = c",
    )
else:
    markup.how_to_read(
        "The decoder writes one token at a time, and all that it knows of the source is one "
        "vector, the encoder's last state. So every row of the map is the same, and only the "
        "decoder's gates and state move. **←** and **→** step, and **space** plays.",
        r"p(y_t \mid y_{<t}, x) = g(s_t, y_{t-1}, c), \qquad c = h_T",
    )
