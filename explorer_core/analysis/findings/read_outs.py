"""Linear read-outs: what can be read from the encoder's state, whether or not it gets written."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from explorer_core import tasks
from explorer_core.analysis.context import context_vectors
from explorer_core.analysis.findings import states
from explorer_core.analysis.findings.store import ReadOut, Recall, probabilities
from explorer_core.decoding.generation import translate
from explorer_core.decoding.inputs import read_source
from explorer_core.models.model import Model
from explorer_core.trace import Array

FITTED, CHECKED = 4000, 1000
PLANTED_FITTED, PLANTED_CHECKED, PLANTED_WORDS = 1500, 200, (8, 56)


@torch.enable_grad()
def fit(inputs: Tensor, classes: Tensor, steps: int = 600) -> Array:
    """Logistic regression of ``classes`` [n] on ``inputs`` [n, unit] -> [unit + 1, class]."""
    mean, spread = inputs.mean(dim=0), inputs.std(dim=0) + 0.02
    weights = torch.zeros(inputs.size(1), int(classes.max()) + 1, requires_grad=True)
    bias = torch.zeros(weights.size(1), requires_grad=True)
    optimizer = torch.optim.AdamW([weights, bias], 0.05, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    generator = torch.Generator().manual_seed(0)
    for rows in torch.randint(len(inputs), (steps, 1024), generator=generator):
        optimizer.zero_grad()
        F.cross_entropy((inputs[rows] - mean) / spread @ weights + bias, classes[rows]).backward()
        optimizer.step()
        schedule.step()
    scaled = weights.detach() / spread[:, None]
    return torch.cat([scaled, (bias.detach() - mean @ scaled)[None]]).numpy()


def _along(model: Model, texts: Sequence[str]) -> list[Tensor]:
    """For each text, [token, unit], in the order of reading."""
    found = states.running(model, [read_source(model, text).ids for text in texts])
    cells = states.cells_of(model)
    backward, chosen = states.is_backward(cells[0]), states.reading_cells(cells)
    return [(one.flip(0) if backward else one)[:, chosen].flatten(1) for one in found]


def fit_fields(model: Model) -> tuple[list[ReadOut], dict[str, Array]]:
    """Fitted on the state after every token, so that they guess until a field has been read."""
    task = tasks.of(model)
    if not (model.sites.cell and task.read_out_fields):
        return [], {}
    find, check = task.generate(FITTED, "train"), task.generate(CHECKED, "dev")
    along = _along(model, [source for source, _ in find])
    inputs, lengths = torch.cat(along), torch.tensor(list(map(len, along)))
    ends = np.stack([one[-1] for one in _along(model, [source for source, _ in check])])
    read_outs, weights = [], {}
    for field, places in task.read_out_fields.items():
        symbols, right = [], np.ones(len(check), bool)
        for index, place in enumerate(places):
            names, classes = np.unique([target[place] for _, target in find], return_inverse=True)
            fitted = fit(inputs, torch.tensor(classes).repeat_interleave(lengths))
            guesses = names[probabilities(fitted, ends).argmax(axis=-1)]
            right &= guesses == np.array([target[place] for _, target in check])
            symbols.append(names.tolist())
            weights[f"{field}.{index}"] = fitted
        read_outs.append(ReadOut(field, symbols, round(float(right.mean()), 3), len(check)))
    return read_outs, weights


def recall(model: Model) -> list[Recall]:
    task, found = tasks.of(model), []
    for words in PLANTED_WORDS if model.sites.fixed_context else ():
        if not (find := task.planted(PLANTED_FITTED, words, "train")):
            break
        check = task.planted(PLANTED_CHECKED, words, "dev")
        nouns, classes = np.unique([noun for _, noun in find], return_inverse=True)
        vectors = context_vectors(model, [text for text, _ in find])
        weights = fit(torch.tensor(vectors), torch.tensor(classes), steps=300)
        texts = [text for text, _ in check]
        guesses = nouns[probabilities(weights, context_vectors(model, texts)).argmax(axis=-1)]
        read = np.mean(guesses == np.array([noun for _, noun in check]))
        outputs = zip(texts, translate(model, texts), strict=True)
        written = np.mean([bool(task.links(*pair)) for pair in outputs])
        found.append(Recall(words, len(nouns), len(check), float(read), float(written)))
    return found
