"""The one reader of users' files, for training, evaluation, scoring, translation and uploads."""

from collections.abc import Sequence
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.limits import FILE_LIMITS
from explorer_core.text.normalize import as_written
from explorer_core.text.progress import counted
from explorer_core.text.tables.cells import ONE_COLUMN, Record
from explorer_core.text.tables.columns import Layout, Want, find_layout, listing, number, quoted
from explorer_core.text.tables.lines import Text, read_bytes, read_text, unpack
from explorer_core.text.tables.sheets import FORMS, Sheet, open_sheet
from explorer_core.text.tables.table import Table


def _text_of(path: Path, encoding: str = "") -> Text:
    return read_text(unpack(read_bytes(path), path.name), path.name, encoding)


def read_lines(path: Path) -> list[str]:
    return _text_of(path).lines


def read_files(
    paths: Sequence[Path], want: Want, columns: Sequence[str] = (), encoding: str = ""
) -> Table:
    """One table, or two line-aligned files."""
    if len(paths) > 2:
        raise InputError("Give one table, or two line-aligned files.")
    if len(paths) == 1:
        return read_table(read_bytes(paths[0]), paths[0].name, want, columns, encoding)
    if columns:
        raise InputError("Line-aligned files have no columns. Give the sources' file first.")
    return read_aligned(paths[0], paths[1], encoding)


def read_aligned(source_file: Path, target_file: Path, encoding: str = "") -> Table:
    sources, targets = _text_of(source_file, encoding), _text_of(target_file, encoding)
    for lines in (sources.lines, targets.lines):
        while lines and not as_written(lines[-1]):
            lines.pop()
    notes = sources.notes + targets.notes
    if len(sources.lines) != len(targets.lines):
        raise InputError(
            f"{source_file.name} has {len(sources.lines):,} lines and {target_file.name} has "
            f"{len(targets.lines):,}. Line-aligned files need the same number. {' '.join(notes)}"
        )
    table = Table(
        f"Read as line-aligned files: sources from {source_file.name}, in {sources.encoding}, "
        f"and targets from {target_file.name}, in {targets.encoding}.",
        notes=notes,
        encoding_guessed=sources.guessed or targets.guessed,
    )
    pairs = zip(sources.lines, targets.lines, strict=True)
    for line, (source, target) in enumerate(counted(pairs, "Reading", len(sources.lines)), 1):
        if source.strip() or target.strip():
            table.add(line, source, target, None, need_target=True)
        else:
            table.empty_lines.append(line)
    return _not_empty(table, source_file.name)


def read_table(
    content: bytes, name: str, want: Want, columns: Sequence[str] = (), encoding: str = ""
) -> Table:
    """For the commands, whose user settles a doubt with ``--columns``."""
    sheet = open_sheet(content, name, bool(columns) or _needs_target(want), encoding)
    layout = find_layout(sheet, want, columns)
    if layout.doubt:
        how = "by heading if the first row is a header, or else by number"
        raise InputError(
            f"Which columns of {name} are to be read? They are {listing(layout)}, and "
            f"{layout.doubt}. Give --columns SOURCE{'' if want == 'sources' else ',TARGET'}, "
            f"{'by heading or by number' if layout.has_header else how}."
        )
    if _needs_target(want) and not layout.targets and layout.top.cells:
        if layout.chosen:
            raise InputError("Give two columns, as in --columns SOURCE,TARGET.")
        advice = " ".join([*sheet.notes, FORMS])
        raise InputError(f"No second column was found in {name}, so it has no targets. {advice}")
    return read_rows(sheet, layout, _needs_target(want))


def _needs_target(want: Want) -> bool:
    return want in ("pairs", "candidates")


def read_rows(
    sheet: Sheet, layout: Layout, need_target: bool, most_rows: int = FILE_LIMITS.lines
) -> Table:
    text = sheet.text
    table = Table(
        _form(sheet, layout),
        notes=[*sheet.notes, *(text.notes if text else ())],
        encoding_guessed=bool(text and text.guessed),
    )
    taken = {layout.source, *layout.targets, layout.score}
    if unused := [column for column in layout.filled if column not in taken]:
        table.notes.append(f"Not used: column {listing(layout, unused)}.")
    notes: dict[str, int] = {}  # each with the first line that it is about
    header: list[str] = []
    for record in counted(sheet.records(), "Reading", len(text.lines) if text else None):
        if layout.has_header and record.line <= layout.top.line:
            header = record.cells
            if record.line < layout.top.line and not record.is_empty():
                notes.setdefault("What stands above the header is skipped", record.line)
        elif record.is_empty():
            table.empty_lines.append(record.line)
        elif record.cells == header and len(header) > 1:
            notes.setdefault("A repeat of the header is skipped", record.line)
        else:
            if "\n" in "".join(record.cells):
                notes.setdefault("A line break inside a cell is read as a space", record.line)
            _add(table, record, sheet.separator, layout, need_target)
            if len(table.rows) + len(table.left_out) > most_rows:
                raise InputError(f"{sheet.name} is over the limit of {most_rows:,} rows.")
    table.notes += [f"{note} (line {line:,})." for note, line in notes.items()]
    return _not_empty(table, sheet.name)


def _form(sheet: Sheet, layout: Layout) -> str:
    opening = f"Read {sheet.name} as {sheet.form}"
    opening += f", in {sheet.text.encoding}" if sheet.text else ""
    if sheet.is_plain:
        return f"{opening}."
    if not sheet.has_keys:
        opening += (
            f", under the header on line {layout.top.line}"
            if layout.has_header
            else ", with no header"
        )
    roles = [("source", layout.source), *(("target", at) for at in layout.targets)]
    columns = [
        f"{role} {layout.label(at) if layout.has_header else at + 1}"
        for role, at in [*roles, ("score", layout.score)]
        if at is not None
    ]
    return f"{opening}. Columns: {', '.join(columns)}."


def _add(table: Table, record: Record, separator: str, layout: Layout, need_target: bool) -> None:
    line, cells, fault = record

    def cell(column: int | None) -> str:
        return cells[column] if column is not None and column < len(cells) else ""

    # Someone who picks columns of a TSV file knows that it has more; a comma may always be text.
    may_overflow = separator in ("", ONE_COLUMN) or (separator == "\t" and layout.chosen)
    written_score = as_written(cell(layout.score)[:100])
    score = number(written_score) if written_score else None
    if fault:
        table.leave_out(line, fault)
    elif not may_overflow and "".join(cells[layout.filled[-1] + 1 :]).strip():
        inside = "a tab" if separator == "\t" else f"“{separator}”"
        table.leave_out(line, f"it has too many cells. Put text with {inside} in quotes")
    elif written_score and score is None:
        table.leave_out(line, f"its score, {quoted(written_score, 20)}, is not a number")
    else:
        for target in [text for text in map(cell, layout.targets) if text.strip()] or [""]:
            table.add(line, cell(layout.source), target, score, need_target)


def _not_empty(table: Table, name: str) -> Table:
    if not table.rows:
        raise InputError(f"{name} has no usable rows. {' '.join(table.problems[:1])}".strip())
    return table
