import numpy as np
import pytest
from scipy.spatial.distance import cosine

import explorer_core as ex
from explorer_core.analysis import growing, similarity
from explorer_core.tasks.sentences import Sentences

MODELS = ("en-fr-gru", "en-fr-attention", "en-fr-transformer")


@pytest.mark.parametrize("name", MODELS)
def test_twins_are_compared_at_the_step_where_their_traces_differ_most(load, name):
    model, pair = load(name), ("His coat is wet.", "His hat is wet.")
    found = similarity.of_twins(model, pair[:1], pair[1:], added=2)
    (target,) = ex.translate(model, pair[:1])
    a, b = (ex.decode(model, growing.all_grown([x], 2)[0], target=target).contexts for x in pair)
    assert found.mean == pytest.approx(min(map(lambda x, y: 1 - cosine(x, y), a, b)), abs=1e-4)


def test_only_the_grus_vectors_grow_alike_on_the_built_in_texts(load):
    means = [
        [similarity.of_texts(load(name), Sentences.lines, n).mean for n in (0, growing.TELLING)]
        for name in MODELS
    ]
    gru, *others = np.diff(means).ravel()
    assert gru > 0.2 and max(others) < 0.1
