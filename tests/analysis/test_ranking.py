"""A file's rows, as the page runs them."""

import explorer_core as ex
from explorer_core.analysis import ranking
from explorer_core.text.tables.table import Row, Table


def test_a_row_shows_the_output_that_it_plays(build):
    model, texts = build("transformer"), ["abc", "fed", "a bed", "cafe", "dd", "b", "ace fad"]
    table = Table(rows=[Row(line, text) for line, text in enumerate(texts)])
    shown = {
        penalty: [row.output for row in ranking.run_rows(model, table, 6, penalty, float)]
        for penalty in (0.0, 3.0)
    }
    assert shown[0.0] != shown[3.0]
    for penalty, outputs in shown.items():
        assert outputs == [ex.decode(model, x, 6, length_penalty=penalty).text for x in texts]
