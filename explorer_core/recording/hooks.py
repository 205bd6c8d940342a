"""Forward hooks that copy what a module's parts do, and change nothing."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from explorer_core.errors import InputError
from explorer_core.recording import attention, recurrent
from explorer_core.recording.attention import AttentionCall
from explorer_core.recording.recurrent import RecurrentCall
from explorer_core.trace import Norm

Arguments = tuple[Any, ...]
Keywords = dict[str, Any]
_DROPOUTS = (nn.Dropout, nn.Dropout1d, nn.Dropout2d, nn.AlphaDropout)
_STOCK_ARGUMENTS = inspect.signature(nn.MultiheadAttention.forward)


class Lookup(NamedTuple):
    """One call of an embedding."""

    table: nn.Embedding
    ids: list[int]


@dataclass
class Calls:
    """All that was seen. A module's calls stand under its name, in the order of first calls."""

    attention: dict[str, list[AttentionCall]] = field(default_factory=lambda: defaultdict(list))
    recurrent: dict[str, list[RecurrentCall]] = field(default_factory=lambda: defaultdict(list))
    lookups: list[Lookup] = field(default_factory=list)
    linear_weights: set[Tensor] = field(default_factory=set)
    dropouts: set[str] = field(default_factory=set)  # the modules that dropped values
    norms: dict[str, Norm] = field(default_factory=dict)  # of each nn.TransformerDecoderLayer
    hand_written: bool = False  # some attention was not PyTorch's
    problem: InputError | None = None  # why it cannot become a trace


@dataclass
class _Frame:
    """A call that is under way."""

    given: Sequence[Any]
    rng: Tensor | None
    attended: bool = False  # an attention has already run inside it


class Hooks:
    """Fills ``calls`` while it is attached."""

    def __init__(self, roots: Sequence[nn.Module]) -> None:
        self.calls = Calls()
        self.names = _names(roots)
        self.hand_written: set[nn.Module] = set()
        self._frames: list[_Frame] = []
        self._handles = ExitStack()
        self._last_head: tuple[str, nn.Module, list[Tensor]] | None = None

    def attach(self) -> None:
        with ExitStack() as handles:
            for module in self.names:
                # The last pre-hook and the first hook see what forward itself takes and gives.
                before = module.register_forward_pre_hook(self._before, with_kwargs=True)
                handles.enter_context(before)
                after = module.register_forward_hook(
                    self._after, with_kwargs=True, prepend=True, always_call=True
                )
                handles.enter_context(after)
            self._handles = handles.pop_all()

    def detach(self) -> None:
        self._handles.close()
        self._frames, self._last_head = [], None

    def guarded(self, name: str, read: Callable[[], None]) -> None:
        """Keep a failure for when the trace is asked for, so that the user's code runs on."""
        if self.calls.problem:
            return
        try:
            with torch.no_grad():
                read()
        except InputError as error:
            self.calls.problem = error
        except Exception as error:
            self.calls.problem = InputError(f"{name} cannot be recorded: {error}")
            self.calls.problem.__cause__ = error

    def _before(self, module: nn.Module, args: Arguments, kwargs: Keywords) -> None:
        rng = torch.get_rng_state() if isinstance(module, recurrent.Recurrent) else None
        self._frames.append(_Frame([*args, *kwargs.values()], rng))

    def _after(
        self, module: nn.Module, args: Arguments, kwargs: Keywords, output: Any = None
    ) -> None:
        if not self._frames:  # a pre-hook of the user's raised before ours ran
            return
        frame = self._frames.pop()
        if output is not None and (name := self.names.get(module)):
            self.guarded(name, lambda: self._read(module, frame, args, kwargs, output))

    def _read(
        self, module: nn.Module, frame: _Frame, args: Arguments, kwargs: Keywords, output: Any
    ) -> None:
        name, calls = self.names[module], self.calls
        if _drops(module):
            calls.dropouts.add(name)
        if attention.is_stock(module):
            assert isinstance(module, nn.MultiheadAttention)
            bound = _STOCK_ARGUMENTS.bind(module, *args, **kwargs)
            bound.apply_defaults()
            call = attention.of_stock(name, module, bound.arguments)
            calls.attention[name].append(self._in_its_layer(call, bound.arguments["key"]))
        elif module in self.hand_written:
            self._read_hand_written(module, frame, output)
        elif isinstance(module, recurrent.Recurrent):
            assert frame.rng is not None
            given = list(inspect.signature(module.forward).bind(*args, **kwargs).args)
            calls.recurrent[name].append(recurrent.of_call(name, module, given, output, frame.rng))
        elif isinstance(module, nn.Embedding):
            ids = frame.given[0]
            if ids.numel() == max(ids.shape, default=1):  # not a batch, nor a table of distances
                calls.lookups.append(Lookup(module, ids.flatten().tolist()))
        elif isinstance(module, nn.Linear):
            calls.linear_weights.update(module.parameters())
        elif type(module).forward is nn.TransformerDecoderLayer.forward:
            calls.norms[name] = "pre" if module.norm_first else "post"

    def _read_hand_written(self, module: nn.Module, frame: _Frame, output: Any) -> None:
        name, vectors = self.names[module], attention.vectors_among(frame.given)
        # A softmax sees only scores, and an inner module only Q, K and V once projected. Where
        # they came from shows in the calls around it.
        around = list(self._frames)
        if around and isinstance(module, (nn.Softmax, *_DROPOUTS)):
            vectors = attention.vectors_among(around.pop().given)
        while around and len(vectors) > 2:
            vectors = attention.vectors_among(around.pop().given)
        call = attention.of_hand_written(name, module, output, one_input=len(vectors) == 1)
        self.calls.hand_written = True
        if layer := self._layer_of_head(module, vectors):
            heads = self.calls.attention[layer][-1]
            self.calls.attention[layer][-1] = replace(
                heads,
                weights=np.concatenate([heads.weights, call.weights]),
                totals=np.concatenate([heads.totals, call.totals]),
                output=None,
            )
        else:
            self._last_head = (name, module, vectors) if len(call.weights) == 1 else None
            call = self._in_its_layer(call, vectors[0]) if vectors else call
            self.calls.attention[name].append(call)

    def _layer_of_head(self, module: nn.Module, vectors: list[Tensor]) -> str:
        """Name the layer that ``module`` adds a head to, where each head is a module of its own."""
        if self._last_head is None or not vectors:
            return ""
        layer, first, read = self._last_head
        alike = len(read) == len(vectors) and all(map(attention.equal, read, vectors))
        return layer if alike and module is not first else ""

    def _in_its_layer(self, call: AttentionCall, keys: Tensor) -> AttentionCall:
        """Mark a layer's second attention if it reads nothing but the layer's second input."""
        reads_memory = False
        for frame in reversed(self._frames if call.one_input and not keys.is_nested else []):
            if len(vectors := attention.vectors_among(frame.given)) == 2:
                reads_memory = frame.attended and attention.equal(keys, vectors[1])
                break
        for frame in self._frames:
            frame.attended = True
        return replace(call, reads_memory=reads_memory)


def _names(roots: Sequence[nn.Module]) -> dict[nn.Module, str]:
    """Name each module by its path, after its root's class."""
    names: dict[nn.Module, str] = {}
    for index, root in enumerate(roots):
        prefix = type(root).__name__
        prefix += f" {index + 1}" if prefix in names.values() else ""
        for name, module in root.named_modules(prefix=prefix):
            names.setdefault(module, name)
    return names


def _drops(module: nn.Module) -> bool:
    if not module.training:
        return False
    if isinstance(module, nn.RNNBase):
        return module.dropout > 0 and module.num_layers > 1
    if isinstance(module, nn.MultiheadAttention):
        return module.dropout > 0
    return isinstance(module, _DROPOUTS) and module.p > 0
