"""An uploaded file through every model, as a sortable table."""

from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from explorer_core.analysis import ranking
from explorer_core.errors import InputError
from explorer_core.limits import MAX_UPLOAD_BYTES, MAX_UPLOAD_ROWS, UPLOAD_LIMITS
from explorer_core.models.model import Model
from explorer_core.text.tables import files
from explorer_core.text.tables.columns import find_layout
from explorer_core.text.tables.sheets import open_sheet
from explorer_core.text.tables.spreadsheet import to_csv
from explorer_core.text.tables.table import Row, Table
from explorer_core.ui import frame, markup
from explorer_core.ui.state import library, view


@dataclass
class Upload:
    """Kept by the visitor, not the widget, so that it is still here after a look at the player."""

    name: str
    content: bytes
    results: dict[tuple[Model, int], list[ranking.Result]] = field(default_factory=dict)
    _read: tuple[list[Model], Table] | None = None

    def table(self, models: list[Model]) -> Table:
        if not self._read or self._read[0] != models:
            self._read = models, self._parse(models)
        return self._read[1]

    def _parse(self, models: list[Model]) -> Table:
        if len(self.content) > MAX_UPLOAD_BYTES:
            raise InputError(f"{self.name} is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB.")
        sheet = open_sheet(self.content, self.name, expect_table=False, limits=UPLOAD_LIMITS)
        layout = find_layout(sheet, "any")
        if layout.doubt:
            raise InputError(f"Head two columns “source” and “target”: {layout.doubt}.")
        table = files.read_rows(sheet, layout, need_target=False, most_rows=MAX_UPLOAD_ROWS)
        return ranking.usable_rows(table, models)


def _keep_upload() -> None:
    file = st.session_state["file"]
    st.session_state["upload"] = file and Upload(file.name, file.getvalue())


def show() -> None:
    model, family = frame.chosen()
    st.file_uploader(
        "Inputs, one a line, or a TSV or CSV of inputs and their right outputs. Up to "
        f"{MAX_UPLOAD_ROWS:,} rows.",
        key="file",
        on_change=_keep_upload,
    )
    if upload := st.session_state.get("upload"):
        try:
            table = upload.table(family)
            markup.notices(table.problems, "notice list")
            if table.rows:
                _results(upload, table.rows, model, family)
        except InputError as error:
            markup.notices([str(error)], "problem")
    markup.how_to_read(
        "Every model translates every row, without edits. A row with a right output is scored "
        "against it by chrF, from 0 to 100. Every row also gets the model's own confidence, the "
        "mean log-probability of the tokens that it wrote: a model can be sure and wrong.",
        r"\text{confidence} = \frac{1}{|y|} \sum_t \log p(y_t \mid y_{<t}, x)",
    )


def _results(upload: Upload, rows: list[Row], chosen: Model, family: list[Model]) -> None:
    beam, judged = view.get().beam, any(row.target for row in rows)
    upload.results = {
        key: done for key, done in upload.results.items() if key[0] in family and key[1] == beam
    }
    with markup.progress("Translating the file.") as report:
        for index, model in enumerate(family):
            if (model, beam) not in upload.results:
                upload.results[model, beam] = ranking.run_rows(
                    model,
                    Table(rows=rows),
                    beam,
                    1.0,
                    lambda share, index=index: report((index + share) / len(family)),  # type: ignore[misc]
                )
    own = upload.results[chosen, beam]
    records = []
    for index in sorted(
        range(len(rows)), key=lambda i: (own[i].chrf is None, own[i].chrf, own[i].confidence)
    ):
        record: dict[str, object] = {"line": rows[index].line, "source": rows[index].source}
        record |= {"target": rows[index].target} if judged else {}
        for model in sorted(family, key=lambda model: model is not chosen):
            result, name = upload.results[model, beam][index], library.title(model)
            record[f"{name} output"] = result.output
            if judged:
                record[f"{name} chrF"] = None if result.chrf is None else round(result.chrf, 1)
            record[f"{name} confidence"] = round(result.confidence, 3)
        records.append(record)
    with st.container(horizontal=True, vertical_alignment="center"):
        markup.caption(
            f"{upload.name}: {len(rows):,} rows, worst first for {chosen.name}.",
            "Click a heading to sort, or a row to open it in the player.",
        )
        st.download_button(
            "Download CSV",
            to_csv(records).encode("utf-8-sig"),
            "results.csv",
            "text/csv",
            size="small",
            on_click="ignore",
        )
    # The table has an export of its own, which would not keep a formula from running.
    with st.container(key="file-table"):
        picked = st.dataframe(
            pd.DataFrame(records),
            hide_index=True,
            height=min(340, 40 + 35 * len(rows)),
            on_select="rerun",
            selection_mode=("single-row", "single-cell"),
        ).selection
    if clicked := [*picked["rows"], *(row for row, _ in picked["cells"])]:
        frame.open_page("decoding", text=records[clicked[0]]["source"], prefix="")
        st.rerun()
