"""See inside encoder-decoder models. The names in ``__all__`` are the public surface."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorer_core.api import (
        attribute,
        decode,
        findings,
        load,
        load_trace,
        logit_lens,
        save_trace,
        score,
        separate,
        stream,
        sweep,
        translate,
    )
    from explorer_core.decoding.edits import (
        AblateHead,
        BlendContext,
        ClampGate,
        PositionsOff,
        RedirectAttention,
        ShiftContext,
        StopEncoder,
    )
    from explorer_core.errors import InputError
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
    "findings",
    "load",
    "load_trace",
    "logit_lens",
    "save_trace",
    "score",
    "separate",
    "stream",
    "sweep",
    "translate",
]

# Imported on first use, so that the command is ready for Ctrl-C before PyTorch starts to load.
_HOMES = {
    "api": "attribute decode findings load load_trace logit_lens save_trace score separate "
    "stream sweep translate",
    "decoding.edits": "AblateHead BlendContext ClampGate PositionsOff "
    "RedirectAttention ShiftContext StopEncoder",
    "errors": "InputError",
    "trace": "Step Trace",
}

if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
