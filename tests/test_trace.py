"""A trace whose parts do not fit together is refused, with the reason."""

from dataclasses import replace

import numpy as np
import pytest

import explorer_core as ex
from explorer_core.trace import UNDECLARED


@pytest.mark.parametrize(
    ("architecture", "change", "reason"),
    [
        ("gru", lambda t: {"output_tokens": t.output_tokens[1:]}, r"log_probs .* \[step=3\]"),
        ("gru", lambda t: {"source_tokens": []}, "source_tokens must be one string or more"),
        ("gru", lambda t: {"log_probs": [0.0] * 4}, "log_probs is a list"),
        ("gru", lambda t: {"candidates": t.candidates[1:]}, "candidates does not match"),
        ("gru", lambda t: {"contexts": t.contexts[:, :5]}, "contexts does not match"),
        ("gru", lambda t: {"forced": 9}, "forced is 9"),
        ("gru", lambda t: {"decoder_gates": {}}, "name different gates"),
        ("gru", lambda t: {"first_state": {"state": np.zeros((1, 2))}}, "first state"),
        ("gru", lambda t: {"wiring": UNDECLARED}, "cross_attention is missing"),
        ("gru", lambda t: {"wiring": replace(t.wiring, cell="LSTM")}, "lacks cell, forget"),
        ("gru", lambda t: {"wiring": replace(t.wiring, cells={})}, "must list the cells"),
        ("attention", lambda t: {"wiring": UNDECLARED}, "names no cell"),
        ("attention", lambda t: {"encoder_gates": t.decoder_gates}, "encoder_gates does not"),
        ("transformer", lambda t: {"cross_attention": t.cross_attention[0]}, "layer, head, query"),
        ("transformer", lambda t: {"cross_attention": t.cross_attention[:1]}, "1 layers"),
        ("transformer", lambda t: {"encoder_attention": t.decoder_attention}, "query=6"),
    ],
)
def test_parts_that_do_not_fit_are_refused(build, architecture, change, reason):
    trace = ex.decode(build(architecture), "faded", target="bed")
    with pytest.raises(ex.InputError, match=f"do not fit together: .*{reason}"):
        replace(trace, **change(trace))
