"""Several texts decoded greedily in one batch, which reads each weight once for all of them."""

from collections.abc import Sequence

from explorer_core.decoding import recordings
from explorer_core.decoding.generation import as_trace
from explorer_core.decoding.inputs import read_source
from explorer_core.decoding.search import Search
from explorer_core.models.model import Model
from explorer_core.text.tokenizer import Tokens
from explorer_core.trace import Array, Trace


class Batch:
    """A text's results are those of decoding it alone, to the rounding of a float."""

    def __init__(self, model: Model, texts: Sequence[str], record: bool) -> None:
        self._model, self._rows = model, {text: row for row, text in enumerate(texts)}
        self._sources = [read_source(model, text) for text in texts]
        self._search = Search(model, [source.ids for source in self._sources], record=record)
        self._rounds = list(self._search)
        probes = [self._search.encoder_probe, *(done.probe for done in self._rounds)]
        self._passes = list(map(recordings.arrays, probes))

    def translation(self, text: str) -> str:
        (winner,) = self._search.beams[self._rows[text]].finished
        return self._model.tokenizer.text(winner.ids())

    def first_context(self, text: str) -> Array:
        """[dim]: ``trace.contexts[0]``, even if the batch did not record."""
        found = recordings.of_rows(self._passes[1:2], [self._rows[text]])
        first: Array = recordings.contexts(found)[0]
        return first

    def trace(self, text: str) -> Trace:
        """Only of a batch that recorded."""
        row = self._rows[text]
        source, (winner,) = self._sources[row], self._search.beams[row].finished
        # A row moves up as the rows before it finish.
        rows = [row, *(node.row for node in winner.path())]
        padded = recordings.of_rows(self._passes, rows)
        found = recordings.without_padding(padded, self._model.sites, len(source.ids))
        return as_trace(self._model, text, source, Tokens((), ()), (), winner, self._rounds, found)
