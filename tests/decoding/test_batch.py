"""A text in a batch gets the trace that it gets alone."""

import numpy as np
import pytest

import explorer_core as ex
from explorer_core.catalog.loading import BUNDLED
from explorer_core.decoding.batch import Batch

# Of unequal lengths, with the first to finish at the front, so that the other rows move.
TEXTS = {
    "dates": ["1/2/2003", "Friday, December 25, 2026", "7", "4 July 1776"],
    "en-fr": ["Hi.", "The old doctor walks to the station in the rain.", "I like tea 🙂"],
}


@pytest.mark.parametrize("name", BUNDLED)
def test_every_site_is_as_it_is_alone(load, name):
    model = load(name)
    texts = TEXTS[model.task]
    batch, unrecorded = (Batch(model, texts, record) for record in (True, False))
    for text in texts:
        alone, together = ex.decode(model, text), batch.trace(text)
        assert batch.translation(text) == together.text == alone.text
        assert (together.output_tokens, together.notices) == (alone.output_tokens, alone.notices)
        np.testing.assert_allclose(together.log_probs, alone.log_probs, atol=1e-4)
        assert [step[0][0] for step in together.candidates] == [s[0][0] for s in alone.candidates]
        np.testing.assert_allclose(unrecorded.first_context(text), alone.contexts[0], 1e-3, 1e-3)
        assert together._sites.keys() == alone._sites.keys()
        for site, values in alone._sites.items():
            assert not together._sites[site].flags.writeable
            np.testing.assert_allclose(together._sites[site], values, 1e-3, 1e-3, strict=True)
