import os
from functools import cache

import pytest
import torch
from hypothesis import settings

import explorer_core as ex
from explorer_core.catalog.hub import store
from explorer_core.catalog.loading import ARCHITECTURES
from explorer_core.models.model import Model
from explorer_core.training.tasks import learn_tokenizer

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)

TINY = {
    "elman": {"width": 8, "units": 12},
    "lstm": {"width": 8, "units": 12},
    "sutskever": {"width": 8, "units": 10, "layers": 2},
    "gru": {"width": 8, "units": 12},
    "attention": {"width": 8, "encoder_units": 6, "decoder_units": 10, "attention": 7},
    "transformer": {
        "width": 16, "heads": 4, "feed_forward": 24, "encoder_layers": 2, "decoder_layers": 2,
    },
}  # fmt: skip


@cache
def tiny_model(architecture):
    """Random weights over the letters a to f. Nothing about it is trained."""
    tokenizer = learn_tokenizer([("abc def", "fed cba")], "character", "keep", 20)
    torch.manual_seed(3)
    kind = ARCHITECTURES[architecture]
    network = kind(kind.Sizes(len(tokenizer), **TINY[architecture])).requires_grad_(False)
    for parameter in network.parameters():
        parameter.add_(0.25 * torch.randn_like(parameter))
    return Model(f"tiny-{architecture}", "letters", network, tokenizer, 100, 100)


@pytest.fixture(scope="session", params=list(ARCHITECTURES))
def tiny(request):
    return tiny_model(request.param)


@pytest.fixture(scope="session")
def build():
    return tiny_model


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """A kind of ``tiny_pretrained`` -> the folder of one with random weights."""
    import tiny_pretrained  # transformers takes seconds to import

    return cache(lambda kind: tiny_pretrained.write(kind, tmp_path_factory.mktemp(kind)))


@pytest.fixture(scope="session")
def any_tiny(tiny_folder):
    return cache(lambda kind: tiny_model(kind) if kind in TINY else ex.load(tiny_folder(kind)))


@pytest.fixture(scope="session")
def tiny_oracle(tiny_folder):
    import tiny_pretrained

    return lambda kind: tiny_pretrained.Oracle(tiny_folder(kind))


@pytest.fixture(scope="session")
def load():
    return cache(ex.load)


def pytest_addoption(parser):
    parser.addoption("--every-input", action="store_true", help="the long check against generate()")


@pytest.fixture(scope="session")
def downloaded():
    """Tests never download. Only CI insists on a model, and only on those it fetches."""

    def folder(name):
        if found := store.on_disk(name):
            return found
        fetched = name in (store.T5, store.ENCODER, store.DECODER)
        give_up = pytest.fail if os.environ.get("CI") and fetched else pytest.skip
        give_up(f"needs: seq2seq-explorer models --download {name}")

    return folder
