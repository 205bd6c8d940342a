"""The logit lens: what a Transformer would write if it stopped after each sub-layer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch

from explorer_core.decoding.edits import ModelEdit, bind_all, listed
from explorer_core.decoding.recordings import forced_pass
from explorer_core.decoding.scoring import pair_of
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.models.sites import Stage
from explorer_core.probe import RESIDUAL, Probe
from explorer_core.trace import Array, Candidates, Trace

GUESSES = 3


@dataclass(frozen=True)
class Stream:
    """The decoder's residual stream along one output."""

    stages: list[Stage]
    values: Array  # [stage, step, width]
    guesses: list[list[Candidates]]  # [stage][step], likeliest first
    chosen: Array  # [stage, step]: the probability of the token that was really written
    written: list[str]  # [step]: that token
    edits: list[str]  # in words


@torch.inference_mode()
def logit_lens(model: Model, trace: Trace, edits: Iterable[ModelEdit] = ()) -> Stream:
    """Replay ``trace`` under ``edits`` or, given none, under those that it was made with."""
    if not (stages := model.sites.stages("decoder")):
        raise InputError(f"{model.name} has no residual stream. Only Transformers have one.")
    if not (edits := listed(edits) or trace._edits) and trace.edits:
        raise InputError(
            f"This trace was saved with edits ({'; '.join(trace.edits)}), and keeps them only in "
            "words. Give them again, as in logit_lens(model, trace, edits=[...])."
        )
    source, target = pair_of(model, trace)
    probe = Probe(bind_all(edits, model, len(source)), record=True, only=f"{RESIDUAL}decoder")
    forced_pass(model.network, source, target, probe)
    values = torch.cat([probe.whole(stage.site) for stage in stages])
    labels, guesses, chosen = model.tokenizer.labels, [], []
    for residual in values:  # a stage at a time, since logits are large
        probabilities = model.network.read_out(residual).softmax(dim=-1)
        best = probabilities.topk(GUESSES)
        steps = zip(best.indices.tolist(), best.values.tolist(), strict=True)
        guesses.append([tuple(zip([labels[i] for i in ids], p, strict=True)) for ids, p in steps])
        chosen.append(probabilities[range(len(target)), target].numpy())
    described = [edit.describe() for edit in edits]
    return Stream(stages, values.numpy(), guesses, np.stack(chosen), trace.output_tokens, described)
