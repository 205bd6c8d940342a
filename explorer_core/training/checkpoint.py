"""A training run's whole state in one safetensors file."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from explorer_core.catalog.loading import reading
from explorer_core.errors import InputError


@dataclass
class TrainingState:
    steps: int = 0
    tokens: int = 0
    seconds: float = 0.0
    passes: int = 0
    batch: int = 0  # the next one, within the current pass
    longest_source: int = 0
    longest_length: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    identity: str  # of the data and the settings
    network: torch.nn.Module
    optimizers: Sequence[torch.optim.Optimizer]

    def save(self, progress: TrainingState) -> None:
        """Replace the file in one move, so that a kill leaves the old state or the new."""
        tensors = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        for number, optimizer in enumerate(self.optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
        metadata = {"identity": self.identity, "progress": json.dumps(asdict(progress))}
        draft = self.path.with_suffix(".draft")
        with draft.open("wb") as file:
            file.write(safetensors.torch.save(tensors, metadata))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)

    def restore(self) -> TrainingState:
        """Load the network and the optimizers, if there is a file, and say how far it had come."""
        if not self.path.exists():
            return TrainingState()
        with reading(self.path), safetensors.safe_open(self.path, "pt") as file:
            if file.metadata()["identity"] != self.identity:
                raise InputError(
                    f"{self.path.parent} holds an unfinished run with other data or settings. "
                    "Repeat its command to resume it, or delete that folder to start afresh."
                )
            weights = {}
            states: list[dict[int, dict[str, torch.Tensor]]] = [{} for _ in self.optimizers]
            for key in file.keys():  # noqa: SIM118 (not a dict)
                owner, *name = key.split("/")
                if owner == "network":
                    weights[name[0]] = file.get_tensor(key)
                else:
                    # A copy: Windows cannot replace a file that a tensor still maps.
                    value = file.get_tensor(key).clone()
                    states[int(owner)].setdefault(int(name[0]), {})[name[1]] = value
            self.network.load_state_dict(weights)
            for optimizer, state in zip(self.optimizers, states, strict=True):
                optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
            return TrainingState(**json.loads(file.metadata()["progress"]))
