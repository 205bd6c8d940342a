"""See inside encoder-decoder models. The names in ``__all__`` are the public surface."""

from explorer_core.analysis.attribution import attribute
from explorer_core.analysis.patching import sweep
from explorer_core.catalog.loading import load
from explorer_core.decoding.edits import (
    AblateHead,
    BlendContext,
    ClampGate,
    PositionsOff,
    RedirectAttention,
    ShiftContext,
    StopEncoder,
)
from explorer_core.decoding.generation import decode, stream, translate
from explorer_core.decoding.scoring import score
from explorer_core.errors import InputError
from explorer_core.player.saving import load_trace, save_trace
from explorer_core.trace import Step, Trace

__all__ = [
    "AblateHead",
    "BlendContext",
    "ClampGate",
    "InputError",
    "PositionsOff",
    "RedirectAttention",
    "ShiftContext",
    "Step",
    "StopEncoder",
    "Trace",
    "attribute",
    "decode",
    "load",
    "load_trace",
    "save_trace",
    "score",
    "stream",
    "sweep",
    "translate",
]
