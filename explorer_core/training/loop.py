"""The training loop: seeded, and resumable to the exact step."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import torch
from tqdm import tqdm

from explorer_core.catalog.loading import ARCHITECTURES
from explorer_core.models.base import Trainable
from explorer_core.models.model import Model
from explorer_core.training.batches import Batch, make_batches, summed_loss
from explorer_core.training.checkpoint import Checkpoint, TrainingState
from explorer_core.training.muon import Muon
from explorer_core.training.recipe import Data, Recipe
from explorer_core.training.warm_start import carry_over

CHECKPOINT_SECONDS = 20
CURVE_POINTS = 40


def fit(
    data: Data, recipe: Recipe, checkpoint_file: Path, device: str, start: Model | None = None
) -> tuple[Model, TrainingState]:
    """Train until the budget is spent: from ``checkpoint_file``, or ``start``, or scratch."""
    torch.manual_seed(recipe.seed)
    architecture = ARCHITECTURES[recipe.architecture]
    sizes = architecture.Sizes(len(data.tokenizer), **architecture.presets[recipe.size])
    network = architecture(sizes).to(device)
    if start:
        carry_over(start, network, data.tokenizer)
    optimizers = _optimizers(network, recipe)
    # The budget is left out: a run that has not begun to decay can be given a larger one.
    settings = asdict(recipe) | {"budget": None}
    # So is the precision, which depends on the processor that resumes the run.
    bfloat16 = bool(settings.pop("mixed_precision")) and _has_bfloat16(device)
    identity = json.dumps([data.fingerprint, asdict(sizes), settings])
    checkpoint = Checkpoint(checkpoint_file, identity, network, optimizers)
    progress = checkpoint.restore()
    batches = _batches(data, recipe, progress)
    dev = make_batches(data.dev, data.tokenizer, recipe.batch_tokens, seed=0)

    def share_spent() -> float:
        return min(recipe.budget.share_spent(progress.tokens, progress.steps, progress.seconds), 1)

    losses: list[float] = []
    saved = time.monotonic()
    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1.0, initial=share_spent(), bar_format=layout, mininterval=1) as bar:
        while (spent := share_spent()) < 1:
            began = time.monotonic()
            step = list(islice(batches, recipe.batches_per_step))
            torch.manual_seed(recipe.seed * 1_000_003 + progress.steps)
            negatives = recipe.negatives if spent < 1 - recipe.exact_share else 0
            rate = recipe.rate(progress.steps, spent)
            losses.append(_update(network, optimizers, step, rate, negatives, bfloat16))
            progress.steps += 1
            progress.tokens += sum(batch.tokens for batch in step)
            progress.seconds += time.monotonic() - began
            if int(share_spent() * CURVE_POINTS) > int(spent * CURVE_POINTS):
                point = {"train_loss": sum(losses) / len(losses)} | _dev_loss(network, dev)
                point = {name: round(loss, 4) for name, loss in point.items()}
                progress.curve.append({"tokens": progress.tokens} | point)
                bar.set_postfix(point, refresh=False)
                losses.clear()
            if time.monotonic() - saved > CHECKPOINT_SECONDS or share_spent() == 1:
                checkpoint.save(progress)
                saved = time.monotonic()
            bar.update(min(share_spent(), bar.total) - bar.n)
    same_pieces = start and start.tokenizer.labels == data.tokenizer.labels
    tokens = max(progress.longest_source, start.longest_source if start and same_pieces else 0)
    length = max(progress.longest_length, start.longest_length if start else 0)
    model = Model(data.task, data.task, network, data.tokenizer, tokens, length, data.output_slack)
    return model, progress


def _has_bfloat16(device: str) -> bool:
    """Whether it is a CPU that multiplies in bfloat16. Others emulate that, many times slower."""
    # PyTorch 2.6 has no public name for this.
    return torch.device(device).type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _optimizers(network: Trainable, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Muon for the weight matrices; AdamW for the embedding table and the vectors."""
    table = network.embedding.weight
    matrices = [p for p in network.parameters() if p.ndim == 2 and p is not table]
    vectors = [p for p in network.parameters() if p.ndim == 1]
    groups = [
        {"params": [table], "weight_decay": recipe.weight_decay},
        {"params": vectors, "weight_decay": 0.0},
    ]
    return [
        Muon(matrices, recipe.learning_rate, recipe.weight_decay),
        torch.optim.AdamW(groups, recipe.learning_rate, betas=(0.9, 0.98), fused=True),
    ]


def _batches(data: Data, recipe: Recipe, progress: TrainingState) -> Iterator[Batch]:
    """Pass after pass, from where ``progress`` stands, keeping it up to date."""
    while True:
        seed = recipe.seed * 1_000_003 + progress.passes
        pairs = data.draw(seed)
        longest = max(data.tokenizer.length(source) for source, _ in pairs)
        progress.longest_length = max(progress.longest_length, longest)
        batches = make_batches(pairs, data.tokenizer, recipe.batch_tokens, seed)
        for batch in batches[progress.batch :]:
            progress.batch += 1
            progress.longest_source = max(progress.longest_source, batch.source.size(1))
            yield batch
        progress.passes, progress.batch = progress.passes + 1, 0


def _update(
    network: Trainable,
    optimizers: list[torch.optim.Optimizer],
    batches: list[Batch],
    rate: float,
    negatives: int,
    bfloat16: bool,
) -> float:
    """One optimizer step. Returns the loss per target token."""
    network.zero_grad()
    tokens = sum(batch.tokens for batch in batches)
    total = 0.0
    for batch in batches:
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            loss = summed_loss(network, batch, negatives) / tokens
        loss.backward()
        total += loss.item()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.step()
    return total


@torch.no_grad()
def _dev_loss(network: Trainable, batches: list[Batch]) -> dict[str, float]:
    if not batches:
        return {}
    total = sum(summed_loss(network, batch).item() for batch in batches)
    return {"dev_loss": total / sum(batch.tokens for batch in batches)}
