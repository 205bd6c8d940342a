"""Live decoding: the three outputs side by side, and a player for the chosen model."""

from explorer_core.ui import frame, markup
from explorer_core.ui.screens.decoding import outputs, reading
from explorer_core.ui.widgets import player

run = frame.current()
player.show(run)
outputs.cards(run)  # they stand above the player, which should not wait for the other models
markup.how_to_read(*reading.guide(run.trace.wiring))
