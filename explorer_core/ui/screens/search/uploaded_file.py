"""An uploaded file through every model, as a sortable table."""

from collections.abc import Sequence
from math import isclose

import pandas as pd
import streamlit as st

from explorer_core import tasks
from explorer_core.analysis import ranking
from explorer_core.errors import InputError
from explorer_core.limits import MAX_UPLOAD_ROWS
from explorer_core.models.model import Model
from explorer_core.text.tables.spreadsheet import to_csv
from explorer_core.text.tables.table import Table
from explorer_core.text.words import shortened
from explorer_core.ui import frame, markup
from explorer_core.ui.glue import files
from explorer_core.ui.state import library, view
from explorer_core.ui.state.site import Tab
from explorer_core.ui.widgets import upload_control
from explorer_core.ui.widgets.row import row as control_row
from explorer_core.ui.widgets.upload import Purpose, Upload

EXAMPLE, EXAMPLE_ROWS = "the built-in example.csv", 8
_PURPOSE = Purpose(
    "upload",
    "Inputs, one a line, or a table of inputs and their right outputs.",
    "any",
    MAX_UPLOAD_ROWS,
    ("Input", "Right output"),
)


def _example(model: Model) -> Upload | None:
    """Make a file of the task's first hard cases, which stands in until one is uploaded."""
    if not (cases := tasks.of(model).hard_cases[:EXAMPLE_ROWS]):
        return None
    rows = [{"source": case.source, "target": case.wanted} for case in cases]
    example = Upload(EXAMPLE, to_csv(rows).encode(), _PURPOSE)
    kept: Upload = st.session_state.setdefault(f"example of {tasks.of(model).name}", example)
    return kept


def _finding(model: Model, table: Table, results: Sequence[ranking.Result]) -> str:
    judged = [result.chrf for result in results if result.chrf is not None]
    if judged:
        right = sum(isclose(chrf, 100) for chrf in judged)
        return f"{model.name} writes the right output for {right} of {len(judged)} rows."
    least = min(range(len(results)), key=lambda index: results[index].confidence)
    return f"{model.name} is least sure of “{shortened(table.rows[least].source, 50)}”."


def _draw() -> None:
    model, family = frame.chosen()
    try:
        if found := upload_control.show(_PURPOSE, family):
            upload, table = found
            upload_control.account(table)
            if table.rows:
                _results(upload, table, model, family)
        elif _PURPOSE.key not in st.session_state and (example := _example(model)):
            _results(example, example.table(family), model, family)
    except InputError as error:
        markup.notices([str(error)], "problem")
    markup.how_to_read(
        "Every model translates every row, without edits. A row with a right output is scored "
        "against it by chrF, from 0 to 100. Every row also gets the model's own confidence, the "
        "mean log-probability of the tokens that it wrote: a model can be sure and wrong.",
        r"\text{confidence} = \frac{1}{|y|} \sum_t \log p(y_t \mid y_{<t}, x)",
    )


def _translate(
    upload: Upload, table: Table, family: list[Model]
) -> dict[Model, list[ranking.Result]]:
    search = view.get().beam, view.get().length_penalty
    upload.results = {key: done for key, done in upload.results.items() if key[1:] == search}
    with markup.progress("Translating the file.") as report:
        for index, model in enumerate(family):
            if (model, *search) not in upload.results:
                upload.results[model, *search] = ranking.run_rows(
                    model,
                    table,
                    *search,
                    lambda share, index=index: report((index + share) / len(family)),  # type: ignore[misc]
                )
    return {model: upload.results[model, *search] for model in family}


def _results(upload: Upload, table: Table, chosen: Model, family: list[Model]) -> None:
    now, rows, results = view.get(), table.rows, _translate(upload, table, family)
    own, judged = results[chosen], any(row.target for row in rows)
    records, model_of = [], dict[str, Model]()
    for index in sorted(
        range(len(rows)), key=lambda i: (own[i].chrf is None, own[i].chrf, own[i].confidence)
    ):
        record: dict[str, object] = {"line": rows[index].line, "source": rows[index].source}
        record |= {"target": rows[index].target} if judged else {}
        for model in sorted(family, key=lambda model: model is not chosen):
            result, name = results[model][index], library.title(model)
            cells: dict[str, object] = {f"{name} output": result.output}
            if judged:
                cells[f"{name} chrF"] = None if result.chrf is None else round(result.chrf, 1)
            cells[f"{name} confidence"] = round(result.confidence, 3)
            record |= cells
            model_of |= dict.fromkeys(cells, model)
        records.append(record)
    search = f"beam {now.beam}, length penalty {now.length_penalty:g}" if now.beam > 1 else "greedy"
    # The button stands on the left, clear of the toolbar over the table's right corner.
    with control_row("file-results") as line:
        line.button("Download CSV", lambda: files.save_csv("results", records))
        line.caption(
            _finding(chosen, table, own),
            ("Until you upload a file, these are hard cases. " if upload.name == EXAMPLE else "")
            + f"Worst first ({search}). Click a heading to sort, or a cell to play it"
            + (": the player applies your edits, and this table does not." if now.edits else "."),
        )
    # The table has an export of its own, which would not keep a formula from running.
    with st.container(key="file-table"):
        picked = st.dataframe(
            pd.DataFrame(records),
            hide_index=True,
            height=min(320, 40 + 35 * len(rows)),
            on_select="rerun",
            selection_mode=("single-row", "single-cell"),
        ).selection
    if clicked := [*picked["cells"], *((row, "") for row in picked["rows"])]:
        row, column = clicked[0]
        played = model_of.get(column, chosen).name
        view.change(model=played)
        # On its own, so that it counts as typed and the next page's example leaves it alone.
        view.change(text=records[row]["source"], prefix="")
        view.go_to("decoding")
        st.rerun()


TAB = Tab("file", "Run a file", _draw)
