"""Exercise 4: the causal mask, in the decoder of ``date-transformer``."""

import torch
from torch import Tensor

from explorer_core.course.programming.exercise import Exercise, Function, Mistakes
from explorer_core.models.base import State
from explorer_core.models.transformer import Transformer
from explorer_core.probe import PASS_THROUGH, Probe

MISTAKES = {
    "off by one, too strict": "Your mask hides the diagonal. A step must see the token that it has "
    "just read, and the first step would have no key at all.",
    "off by one, too loose": "Each step sees one later token, the very one that it must predict.",
    "the past hidden": "Your mask hides the earlier tokens and shows the later ones. Rows are "
    "queries, and columns are keys.",
    "inverted": "Your mask hides just what it should show.",
    "nothing hidden": "Every step sees every token.",
    "ones for -inf": "The mask is added to the scores, so 1 or True hides nothing. Use -inf.",
    "ones for allowed": "Your 1 or True marks what a step may see. This mask is added to the "
    "scores, so it needs 0 there, and -inf elsewhere.",
    "0 times -inf": "You multiply by -inf, and 0 times -inf is NaN. Fill the hidden places "
    "instead, with masked_fill or torch.where.",
}
_HIDDEN = -1e4  # a softmax gives a score this low no weight, as it does -inf


def equations(mistakes: Mistakes, length: int) -> tuple[Tensor, ...]:
    """Give the mask [query, key], which is 0 where a query may look and -inf elsewhere."""
    first = 1 - ("off by one, too strict" in mistakes) + ("off by one, too loose" in mistakes)
    hidden = torch.ones(length, length, dtype=torch.bool).triu(first)
    hidden = hidden.T if "the past hidden" in mistakes else hidden
    hidden = ~hidden if "inverted" in mistakes else hidden
    hidden = torch.zeros_like(hidden) if "nothing hidden" in mistakes else hidden
    if "ones for allowed" in mistakes:
        return ((~hidden).float(),)
    if "0 times -inf" in mistakes:
        return (hidden * -torch.inf,)
    return (torch.where(hidden, 1.0 if "ones for -inf" in mistakes else -torch.inf, 0.0),)


def _standard(mask: Tensor) -> Tensor:
    return mask.detach().masked_fill(mask <= _HIDDEN, -torch.inf)


class _StudentTransformer(Transformer):
    """Reads its whole output again at each step. With a cache, the mask would have no work."""

    function: Function

    def advance(self, state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        so_far = torch.cat([state["read"], tokens], dim=1) if state.position else tokens
        _, again = super().advance(State(state.tensors), so_far, PASS_THROUGH)
        cache = {
            name: values[:, :, : state.position] if name.startswith("decoder.") else values
            for name, values in again.tensors.items()
        }
        return super().advance(State(cache | {"read": so_far}, state.position), tokens, probe)

    def causal_mask(self, steps: int, at: int) -> Tensor:
        (mask,) = self.function(f"step {at + steps - 1}", at + steps)
        return mask[at:]


def _install(network: Transformer, function: Function) -> Transformer:
    network.__class__ = _StudentTransformer
    vars(network).update(function=function)
    return network


EXERCISE = Exercise(
    "date-transformer", ("mask",), equations, MISTAKES, lambda: [(5,), (1,)], _install, _standard
)
