"""Running a model on an accelerator.

Only the network lives there. It takes tokens from the CPU and gives its logits back to it, and a
probe records on the CPU, so the decoding loop and the analyses know of no device.
"""

import torch
from torch import Tensor

from explorer_core.errors import InputError
from explorer_core.models.base import Network, State
from explorer_core.probe import Probe

CPU = torch.device("cpu")


def usable(name: str | torch.device) -> torch.device:
    """The device of that name, once a number has been there and back."""
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # each backend fails in its own way
        cause = str(error).partition("\n")[0][:200].rstrip(".")
        raise InputError(f"The device {name!r} cannot be used here: {cause}.") from error
    return CPU if device.type == "cpu" else device


def move(network: Network, device: torch.device) -> None:
    """Put one of our own networks on ``device``, for good."""
    network.to(device)
    start, step, read_out = network.start, network.step, network.read_out

    def step_there(state: State, tokens: Tensor, probe: Probe) -> tuple[Tensor, State]:
        logits, state = step(state, tokens.to(device), probe)
        return logits.cpu(), state

    vars(network).update(
        start=lambda source, probe: start(source.to(device), probe),
        step=step_there,
        read_out=lambda residual: read_out(residual.to(device)).cpu(),
    )
