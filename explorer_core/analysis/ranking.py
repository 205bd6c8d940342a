"""Files and lists of pairs, scored and ranked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sacrebleu.metrics.chrf import CHRF

from explorer_core.decoding.generation import translate_ids
from explorer_core.decoding.inputs import read_source, read_target
from explorer_core.decoding.scoring import replay
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.tables.table import Row, Table

CHUNK = 32


def usable_rows(table: Table, models: Sequence[Model]) -> Table:
    """The rows that every model can read. The others join the problems."""
    usable = replace(table, rows=[], left_out=list(table.left_out))
    for row in table.rows:
        try:
            for model in models:
                read_source(model, row.source)
                read_target(model, row.target)
            usable.rows.append(row)
        except InputError as error:
            usable.leave_out(row.line, str(error))
    return usable


def combined(log_prob: float, other: float | None, weight: float) -> float:
    """Cho et al. added the network's score to a phrase-based system's, as one more feature."""
    return (1 - weight) * log_prob + weight * (other or 0.0)


def check_weight(rows: Sequence[Row], weight: float) -> None:
    if not 0 <= weight <= 1:
        raise InputError("The weight lies between 0 and 1.")
    if weight and (unscored := next((row for row in rows if row.score is None), None)):
        raise InputError(f"Line {unscored.line} has no score from another system to weigh in.")


@dataclass(frozen=True)
class Result:
    output: str
    confidence: float  # the mean log p of the output's tokens
    chrf: float | None  # against all the targets that its source has, if any


def run_rows(
    model: Model,
    table: Table,
    beam: int,
    length_penalty: float,
    progress: Callable[[float], object],
) -> list[Result]:
    rows, references = table.rows, table.references()
    sources = [read_source(model, row.source).ids for row in rows]
    order = sorted(range(len(rows)), key=lambda index: len(sources[index]))
    chrf, results = CHRF(), {}
    for first in range(0, len(rows), CHUNK):
        progress(first / len(rows))
        chunk = order[first : first + CHUNK]
        inputs = [sources[index] for index in chunk]
        outputs = translate_ids(model, inputs, beam, length_penalty=length_penalty)
        replays = replay(model.network, list(zip(inputs, outputs, strict=True)))
        for index, ids, forced in zip(chunk, outputs, replays, strict=True):
            text, written = model.tokenizer.text(ids), references.get(rows[index].source, ())
            targets = list(map(model.tokenizer.normalize, written))
            quality = chrf.sentence_score(text, targets).score if targets else None
            results[index] = Result(text, float(forced.log_probs.mean()), quality)
    return [results[index] for index in range(len(rows))]
