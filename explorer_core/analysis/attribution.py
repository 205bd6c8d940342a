"""Which tokens each output token depends on, asked of the model itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from explorer_core.analysis import typed_tokens
from explorer_core.analysis.cases import two_tokens
from explorer_core.analysis.progress import Progress, part_of, unreported
from explorer_core.decoding.scoring import Ids, pair_of
from explorer_core.errors import InputError
from explorer_core.models.base import pad, shifted_right
from explorer_core.models.model import Model
from explorer_core.probe import PASS_THROUGH, Probe
from explorer_core.trace import Array, Trace

# For each step, a token and its foil. What is explained is then logit(token) - logit(foil).
Contrasts = Sequence[tuple[int, int]]
UNEDITED = "The trace has edits, but its attributions are those of the unedited model."


def attribute(
    model: Model, trace: Trace, contrast: str | tuple[str, str] | None = None
) -> dict[str, Array]:
    """Map name -> [step, source]: of each token's log p or, with a ``contrast``, of its lead."""
    contrasts = None if contrast is None else _read_contrast(model, trace, contrast)
    maps = {"gradient_times_input": gradient_times_input(model, trace, contrasts=contrasts)}
    if contrasts is None:
        return maps | {"leave_one_out": leave_one_out(model, trace)}
    why = explain(model, trace, contrasts)
    return maps | {
        "leave_one_out": why.source,
        "output_so_far": why.output,
        "output_share": why.output_share,
    }


def _read_contrast(model: Model, trace: Trace, contrast: object) -> Contrasts:
    _, target = pair_of(model, trace)

    def at_each_step(typed: str) -> list[int]:
        typed_tokens.check_single(model, typed)
        return [
            typed_tokens.at_step(model, typed, target[:step], written, trace.candidates[step])
            for step, written in enumerate(target)
        ]

    if isinstance(contrast, str):
        return list(zip(target, at_each_step(contrast), strict=True))
    tokens, foils = map(at_each_step, two_tokens(contrast))
    if tokens == foils:
        raise InputError("The two tokens of a contrast must differ.")
    return list(zip(tokens, foils, strict=True))


@dataclass(frozen=True)
class _ScaleEmbeddings:
    """The gradient with respect to ``scale`` [row, source], at 1, is gradient × input."""

    scale: Tensor

    def apply(self, site: str, value: Tensor, at: int) -> Tensor:
        return value * self.scale[..., None].to(value) if site == "encoder.embedding" else value


def _chunks(model: Model, count: int, tokens_each: int, progress: Progress) -> Iterable[range]:
    size = max(model.network.batch_tokens // 2 // tokens_each, 1)
    for first in range(0, count, size):
        progress(first / count)
        yield range(first, min(first + size, count))


def _explained(
    model: Model,
    sources: Sequence[Ids],
    targets: Sequence[Ids],
    contrasts: Sequence[Contrasts] | None,
    probe: Probe = PASS_THROUGH,
) -> Tensor:
    """[row, step]: log p of each target's tokens, or each contrast's logit difference."""
    network, target = model.network, pad(targets)
    logits, _ = network.step(network.start(pad(sources), probe), shifted_right(target), probe)
    if contrasts is None:
        return logits.log_softmax(dim=-1).gather(-1, target[..., None])[..., 0]
    token, foil = logits.gather(-1, torch.tensor(contrasts)).unbind(-1)
    return token - foil


@torch.enable_grad()
def gradient_times_input(
    model: Model, trace: Trace, progress: Progress = unreported, contrasts: Contrasts | None = None
) -> Array:
    """[step, source]: ∂ log p(output token) / ∂ embedding · embedding."""
    source, target = pair_of(model, trace)
    rows = []
    # One copy of the source for each step, so that one backward pass gives all their gradients.
    for steps in _chunks(model, len(target), len(source) + len(target), progress):
        copies, scale = len(steps), torch.ones(len(steps), len(source), requires_grad=True)
        explained = _explained(
            model,
            [source] * copies,
            [target[: steps.stop]] * copies,
            [contrasts[: steps.stop]] * copies if contrasts else None,
            Probe([_ScaleEmbeddings(scale)]),
        )
        rows.append(torch.autograd.grad(explained.diagonal(steps.start).sum(), scale)[0])
    return torch.cat(rows).numpy()


@torch.inference_mode()
def leave_one_out(
    model: Model, trace: Trace, progress: Progress = unreported, contrasts: Contrasts | None = None
) -> Array:
    """[step, source]: how far log p falls when that token is deleted. The end token stays: 0."""
    source, target = pair_of(model, trace)

    def explained(sources: list[Ids]) -> Tensor:
        copies = len(sources)
        return _explained(
            model, sources, [target] * copies, [contrasts] * copies if contrasts else None
        )

    whole, drops = explained([source]), np.zeros((len(target), len(source)), np.float32)
    for positions in _chunks(model, len(source) - 1, len(source) + len(target), progress):
        shorter = explained([[*source[:at], *source[at + 1 :]] for at in positions])
        drops[:, positions] = (whole - shorter).T.numpy()
    return drops


@dataclass(frozen=True)
class Why:
    """How far each step's logit difference falls when one token is deleted."""

    margins: Array  # [step]: that difference, with nothing deleted
    source: Array  # [step, source]
    output: Array  # [step, earlier step]

    @property
    def output_share(self) -> Array:
        """[step]: of the total size of those falls, the share that the output so far has."""
        source, output = (np.abs(side).sum(axis=1) for side in (self.source, self.output))
        share: Array = output / np.maximum(source + output, 1e-30)
        return share


@torch.inference_mode()
def explain(
    model: Model, trace: Trace, contrasts: Contrasts, progress: Progress = unreported
) -> Why:
    source, target = pair_of(model, trace)
    from_source = leave_one_out(model, trace, part_of(progress, 0, 2), contrasts)
    (whole,) = _explained(model, [source], [target], [contrasts]).numpy()
    steps = len(target)
    drops = np.zeros((steps, steps), np.float32)
    for deleted in _chunks(model, steps - 1, len(source) + steps, part_of(progress, 1, 2)):
        shorter = _explained(
            model,
            [source] * len(deleted),
            [[*target[:at], *target[at + 1 :]] for at in deleted],
            [[*contrasts[:at], *contrasts[at + 1 :]] for at in deleted],
        )
        for at, margins in zip(deleted, shorter.numpy(), strict=True):
            drops[at + 1 :, at] = whole[at + 1 :] - margins[at:]
    return Why(whole, from_source, drops)


def explain_step(
    model: Model, trace: Trace, step: int, foil: int, progress: Progress = unreported
) -> Why:
    """Why the token at ``step`` and not ``foil``. The later steps are never computed."""
    written = tuple(pair_of(model, trace)[1][: step + 1])
    so_far = replace(trace, model=model.name, _output_ids=written)
    return explain(model, so_far, [(written[-1], foil)] * len(written), progress)
