"""``record``, and the run that it gives."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import torch
from torch import Tensor, nn

from explorer_core.errors import InputError, expect
from explorer_core.recording import assembly, attention, tokens
from explorer_core.recording.hooks import Hooks
from explorer_core.trace import Array, Trace

_GIVEN = "the tensor given to run.attention"


def record(module: nn.Module, *others: nn.Module) -> "Run":
    """Record what ``module`` does to one example inside a ``with`` block.

    Give several modules where the encoder and the decoder have none in common. The block may hold
    one teacher-forced pass or one decoding loop. The modules compute what they would without it.
    """
    modules = [
        expect(one, nn.Module, "record takes a torch.nn.Module") for one in (module, *others)
    ]
    if any(isinstance(part, torch.jit.ScriptModule) for one in modules for part in one.modules()):
        raise InputError("TorchScript allows no hooks. Record the module from before scripting.")
    return Run(modules)


class Run:
    """One recording. Its hooks are on the modules only while its ``with`` block lasts."""

    def __init__(self, modules: Sequence[nn.Module]) -> None:
        self._name = " + ".join(type(module).__name__ for module in modules)
        self._hooks = Hooks(modules)
        self._entered = False

    def __enter__(self) -> Self:
        if self._entered:
            raise InputError("A run records once. Call record again for another.")
        self._entered = True
        self._hooks.attach()
        return self

    def __exit__(self, *_: object) -> None:
        self._hooks.detach()

    def attention(self, *places: nn.Module | type[nn.Module] | Tensor) -> None:
        """Point at hand-written attention.

        A module, or a class for all of its modules, must be named before the model runs. Its
        weights are found among what it returns or keeps as an attribute. A tensor is taken as
        cross-attention's weights: those of one step, or of all steps as [step, source].
        """
        hooks = self._hooks
        for place in places:
            if isinstance(place, Tensor):
                hooks.calls.attention[_GIVEN].append(attention.of_weights(_GIVEN, place))
                hooks.calls.hand_written = True
                continue
            expect(place, nn.Module | type, "run.attention takes a module, its class or a tensor")
            if isinstance(place, type):
                found = [module for module in hooks.names if isinstance(module, place)]
            else:
                found = [place] if place in hooks.names else []
            if not found:
                name = getattr(place, "__name__", type(place).__name__)
                raise InputError(
                    f"No such {name} is part of {self._name}. If its class was defined again, as "
                    "when a notebook's cell is run twice, build the model again."
                )
            hooks.hand_written.update(found)

    def trace(
        self,
        source_tokens: Iterable[str],
        output_tokens: Iterable[str],
        logits: Tensor | Array | Sequence[Tensor],
        vocabulary: Iterable[str] | Mapping[int, str] | Mapping[str, int],
    ) -> Trace:
        """Make the trace, with a notice for each fault that the recording shows.

        ``source_tokens`` name each position that the encoder read, and ``output_tokens`` what the
        steps predict, without the start token. ``logits`` are [step, vocabulary] with or without a
        batch axis of 1, or a list with each step's. ``vocabulary`` names their last axis.
        """
        source = tokens.read_tokens("source_tokens", source_tokens)
        output = tokens.read_tokens("output_tokens", output_tokens)
        labels = tokens.read_vocabulary(vocabulary)
        log_probs = tokens.read_log_probs(logits, len(labels))
        if self._hooks.calls.problem:
            raise self._hooks.calls.problem
        return assembly.as_trace(self._name, self._hooks.calls, source, output, log_probs, labels)
