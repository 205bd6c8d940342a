"""The ``phrases`` command."""

import json
import tempfile
from argparse import Namespace
from pathlib import Path

from explorer_core.analysis.phrases import TABLE_FILE
from explorer_core.catalog import loading
from explorer_core.cli.common import Commands, command, say
from explorer_core.text.phrases import packed
from explorer_core.training.sentences import corpora, phrase_table
from explorer_core.training.sentences.mixture import Mixture


def register(commands: Commands) -> None:
    parser = command(commands, "phrases", phrases)
    parser.add_argument(
        "--data", type=Path, required=True, metavar="DIR", help="the corpora (docs/training.md)"
    )
    parser.add_argument(
        "--out", type=Path, default=TABLE_FILE, metavar="FILE", help="default: the bundled table"
    )


def phrases(options: Namespace) -> None:
    """Derive the phrase table, and print how well the GRU reranks it on dev data."""
    model = loading.load("en-fr-gru")
    say("Reading and filtering the training pairs.")
    with tempfile.TemporaryDirectory() as work:
        mixture = Mixture(options.data, 0, Path(work))
    dev = [
        (sentence.english, corpora.french_spacing(sentence.translations[0]))
        for corpus in (corpora.tatoeba, corpora.multi30k, corpora.typed)
        for sentence in corpus(options.data, "dev")
    ]
    say(f"Aligning {len(mixture.pairs):,} pairs.")
    counts, held_out = phrase_table.phrase_pairs(mixture.pairs, dev)
    table = phrase_table.table_of(counts)
    size = options.out.write_bytes(packed(table))
    say(f"Wrote {len(table):,} phrases to {options.out} ({size / 1e6:.2f} MB). Measuring.")
    print(json.dumps(phrase_table.measure(model, table, held_out), indent=2))
