"""Our float32 Muon against PyTorch's."""

import pytest
import torch

from explorer_core.training import muon

pytestmark = pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="needs PyTorch 2.9")
SHAPES = [(12, 30), (30, 12), (16, 16)]


def movements(shape, steps):
    """How far each optimiser moves the same matrix, given the same gradients."""
    generator = torch.Generator().manual_seed(0)
    start, *gradients = torch.randn(steps + 1, *shape, generator=generator)
    ours, theirs = start.clone(), start.clone()
    optimisers = {
        ours: muon.Muon([ours], lr=0.02, weight_decay=0.1),
        theirs: torch.optim.Muon([theirs], 0.02, 0.1, adjust_lr_fn="match_rms_adamw"),
    }
    for gradient in gradients:
        for matrix, optimiser in optimisers.items():
            matrix.grad = gradient.clone()
            optimiser.step()
    return ours - start, theirs - start


@pytest.mark.parametrize("shape", SHAPES)
def test_momentum_scale_and_decay_are_pytorchs(shape, monkeypatch):
    def exactly(matrix, *_, **__):
        left, _, right = torch.linalg.svd(matrix, full_matrices=False)
        return left @ right

    monkeypatch.setattr(muon, "orthogonalize", exactly)
    monkeypatch.setattr("torch.optim._muon._zeropower_via_newtonschulz", exactly)
    torch.testing.assert_close(*movements(shape, 5), atol=1e-5, rtol=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_whole_step_is_close_to_pytorchs(shape):
    """Both iterations leave singular values only near 1, so they agree only roughly."""
    ours, theirs = (moved.flatten() for moved in movements(shape, 1))
    assert torch.cosine_similarity(ours, theirs, dim=0) > 0.95
    assert ours.norm() / theirs.norm() == pytest.approx(1, abs=0.15)
