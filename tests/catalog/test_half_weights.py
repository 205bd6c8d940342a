"""The server's quicker products give what PyTorch's own layers give."""

import numpy as np
import pytest
import torch

import explorer_core as ex
from explorer_core.analysis import gradients
from explorer_core.catalog import half_weights

TEXT = "The old doctor walks to the station in the rain."


def packed(name):
    model = ex.load(name)
    half_weights.pack(model.network)
    return model


@pytest.mark.parametrize("name", ["en-fr-gru", "en-fr-attention", "en-fr-transformer"])
def test_every_site_and_gradient_is_as_it_was(load, name):
    quick = packed(name)
    found, wanted = ex.decode(quick, TEXT), ex.decode(load(name), TEXT)
    assert found.output_tokens == wanted.output_tokens
    for site, values in wanted._sites.items():
        np.testing.assert_allclose(found._sites[site], values, 1e-3, 1e-3)
    for method, values in ex.attribute(load(name), wanted).items():
        np.testing.assert_allclose(ex.attribute(quick, found)[method], values, 1e-2, 1e-3)


def test_the_gradient_s_reach_is_still_in_double_precision(load):
    found = gradients.by_distance(packed("en-fr-gru"), TEXT)
    np.testing.assert_array_equal(found, gradients.by_distance(load("en-fr-gru"), TEXT))


def test_weights_that_half_precision_would_round_are_left_alone():
    network = ex.load("en-fr-gru").network
    network.V.weight += 1e-5
    x = torch.ones(2, network.V.in_features)
    wanted = network.V(x)
    half_weights.pack(network)
    assert torch.equal(network.V(x), wanted)
