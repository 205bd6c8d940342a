"""An uploaded file through every model, as a sortable table."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from explorer_core.analysis import ranking
from explorer_core.errors import InputError
from explorer_core.limits import MAX_UPLOAD_ROWS
from explorer_core.models.model import Model
from explorer_core.text.tables.spreadsheet import to_csv
from explorer_core.text.tables.table import Table
from explorer_core.ui import frame, markup, widgets
from explorer_core.ui.screens.search.upload import WHOLE_LINES, Upload
from explorer_core.ui.state import library, view

NO_COLUMN = -2
ENCODINGS = {
    "": "Automatic",
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16, unmarked",
    "windows-1252": "Western (1252)",
    "mac-roman": "Western (Mac)",
    "cp1250": "Central European (1250)",
    "cp1257": "Baltic (1257)",
    "cp1251": "Cyrillic (1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp1258": "Vietnamese (1258)",
    "cp874": "Thai (874)",
    "gb18030": "Chinese (GBK)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
}


def _keep_upload() -> None:
    if file := st.session_state["file"]:
        st.session_state["upload"] = Upload(file.name, file.getvalue())


def show() -> None:
    model, family = frame.chosen()
    if upload := st.session_state.get("upload"):
        _controls(upload)
        try:
            _account_and_results(upload, model, family)
        except InputError as error:
            markup.notices([str(error)], "problem")
    else:
        st.file_uploader(
            "Inputs, one a line, or a table of inputs and their right outputs: CSV, TSV, .xlsx or "
            f"JSON Lines. Up to {MAX_UPLOAD_ROWS:,} rows.",
            key="file",
            on_change=_keep_upload,
        )
    markup.how_to_read(
        "Every model translates every row, without edits. A row with a right output is scored "
        "against it by chrF, from 0 to 100. Every row also gets the model's own confidence, the "
        "mean log-probability of the tokens that it wrote: a model can be sure and wrong.",
        r"\text{confidence} = \frac{1}{|y|} \sum_t \log p(y_t \mid y_{<t}, x)",
    )


def _controls(upload: Upload) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Remove {markup.literal(upload.name, 28)}",
            key="remove-file",
            icon=":material/close:",
            on_click=lambda: st.session_state.pop("upload", None),
        )
        is_text = True
        with suppress(InputError):  # shown below; another encoding may mend it
            is_text = upload.sheet().text is not None
            if upload.layout().top.cells:
                _column_controls(upload)
        if is_text:
            titles = {name: f"Encoding: {title}" for name, title in ENCODINGS.items()}
            widgets.menu("Encoding", titles, "file-encoding", upload.encoding, upload.set_encoding)


def _column_controls(upload: Upload) -> None:
    sheet, layout = upload.sheet(), upload.layout()
    columns = {column: layout.label(column) for column in layout.filled}
    sources = {NO_COLUMN: "choose a column"} if layout.source is None else {}
    sources |= columns | ({WHOLE_LINES: "whole lines"} if sheet.separator else {})
    widgets.menu(
        "Input column",
        {column: f"Input: {title}" for column, title in sources.items()},
        "file-source",
        NO_COLUMN if layout.source is None else layout.source,
        lambda column: upload.choose(source=None if column == NO_COLUMN else column),
    )
    if layout.source == WHOLE_LINES:
        return
    widgets.menu(
        "Right output column",
        {at: f"Right output: {title}" for at, title in ({NO_COLUMN: "none"} | columns).items()},
        "file-target",
        layout.targets[0] if layout.targets else NO_COLUMN,
        lambda column: upload.choose(targets=() if column == NO_COLUMN else (column,)),
    )
    if not sheet.has_keys:
        st.checkbox(
            f"Line {layout.top.line} is a header",
            **widgets.bound(
                "file-header", layout.has_header, lambda on: upload.choose(has_header=on)
            ),
        )


def _account_and_results(upload: Upload, chosen: Model, family: list[Model]) -> None:
    if (layout := upload.layout()).source is None:
        markup.notices([f"Choose the columns of {upload.name} above: {layout.doubt}."])
        st.html(markup.table(upload.preview()))
        return
    table = upload.table(family)
    kind = "notice" if table.encoding_guessed else "hint"
    markup.notices(table.account("choose another encoding above"), f"{kind} account")
    markup.notices(table.problems, "notice list")
    if table.rows:
        _results(upload, table, chosen, family)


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
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download CSV",
            to_csv(records).encode("utf-8-sig"),
            "results.csv",
            "text/csv",
            size="small",
            on_click="ignore",
        )
        markup.caption(
            f"Worst first for {chosen.name} ({search}).",
            "Click a heading to sort, or a cell to play it"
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
        frame.open_page("decoding", model=played, text=records[row]["source"], prefix="")
        st.rerun()
