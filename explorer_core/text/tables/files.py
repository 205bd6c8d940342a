"""The one reader of users' files, for training, evaluation, scoring, translation and uploads."""

import re
from collections.abc import Sequence
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.limits import FILE_LIMITS, MAX_CHARACTERS, FileLimits
from explorer_core.text.normalize import as_written
from explorer_core.text.progress import counted
from explorer_core.text.tables.cells import ONE_COLUMN, Record
from explorer_core.text.tables.columns import Layout, Want, find_layout
from explorer_core.text.tables.lines import Sheet, read_file, read_text, unpack
from explorer_core.text.tables.sheets import FORMS, aligned, open_sheet
from explorer_core.text.tables.table import Row, Table, number, quoted

_BAD_BYTE = re.compile("[\ud800-\udfff]")
NEED_TARGETS = ("pairs", "candidates")


def _plain(path: Path, encoding: str = "", limits: FileLimits = FILE_LIMITS) -> Sheet:
    return read_text(unpack(read_file(path), path.name, limits), path.name, encoding, limits)


def read_lines(path: Path) -> list[str]:
    return _plain(path).lines


def read_files(
    paths: Sequence[Path],
    want: Want,
    columns: Sequence[str] = (),
    encoding: str = "",
    limits: FileLimits = FILE_LIMITS,
) -> Table:
    """One table, or two line-aligned files."""
    if len(paths) == 1:
        return read_table(read_file(paths[0]), paths[0].name, want, columns, encoding, limits)
    if len(paths) > 2 or columns:
        raise InputError("Give one table, or two line-aligned files, which have no columns.")
    if paths[0].resolve() == paths[1].resolve():
        raise InputError(f"{paths[0].name} is given as both the sources and the targets.")
    sheet = aligned(*(_plain(path, encoding, limits) for path in paths))
    return read_rows(sheet, Layout(Record(1, []), False, (0, 1), 0, (1,)), need_target=True)


def read_table(
    content: bytes,
    name: str,
    want: Want,
    columns: Sequence[str] = (),
    encoding: str = "",
    limits: FileLimits = FILE_LIMITS,
) -> Table:
    """For the commands, whose user settles a doubt with ``--columns``."""
    sheet = open_sheet(content, name, bool(columns) or want in NEED_TARGETS, encoding, limits)
    layout = find_layout(sheet, want, columns)
    if layout.doubt:
        how = "by heading if the first row is a header, or else by number"
        raise InputError(
            f"Which columns of {name} are to be read? They are {layout.listing()}, and "
            f"{layout.doubt}. Give --columns SOURCE{'' if want == 'sources' else ',TARGET'}, "
            f"{'by heading or by number' if layout.has_header else how}."
        )
    if want in NEED_TARGETS and layout.chosen and not layout.targets:
        raise InputError("Give two columns, as in --columns SOURCE,TARGET.")
    return read_rows(sheet, layout, want in NEED_TARGETS)


def read_rows(
    sheet: Sheet, layout: Layout, need_target: bool, most_rows: int = FILE_LIMITS.lines
) -> Table:
    if need_target and layout.top.cells and not layout.targets:
        advice = " ".join([*sheet.notes, FORMS])
        raise InputError(f"No second column was found in {sheet.name}. {advice}")
    if layout.source in layout.targets:
        both = layout.label(layout.source)
        raise InputError(f"Column {both} is both the source and the target. Choose two columns.")
    table = Table(_form(sheet, layout), notes=[*sheet.notes], encoding_guessed=sheet.guessed)
    taken = {layout.source, *layout.targets, layout.score}
    if unused := [column for column in layout.filled if column not in taken]:
        table.notes.append(f"Not used: column {layout.listing(unused)}.")
    notes: dict[str, int] = {}  # each with the first line that it is about
    header: list[str] = []
    for record in counted(sheet.records(), "Reading", len(sheet.lines) or None):
        if layout.has_header and record.line <= layout.top.line:
            header = record.cells
            if record.line < layout.top.line and not record.is_empty():
                notes.setdefault("What stands above the header is skipped", record.line)
        elif record.is_empty():
            table.empty_lines.append(record.line)
        elif record.cells == header and len(header) > 1:
            notes.setdefault("A repeat of the header is skipped", record.line)
        else:
            _add(table, record, sheet.separator, layout, need_target)
            if len(table.rows) + len(table.left_out) > most_rows:
                raise InputError(f"{sheet.name} is over the limit of {most_rows:,} rows.")
    table.notes += [f"{note} (line {line:,})." for note, line in notes.items()]
    if not table.rows:
        raise InputError(" ".join([f"{sheet.name} has no usable rows.", *table.problems[:1]]))
    return table


def _form(sheet: Sheet, layout: Layout) -> str:
    opening = f"Read {sheet.name} as {sheet.form}"
    opening += f", in {sheet.encoding}" if sheet.encoding else ""
    if not layout.top.cells:
        return f"{opening}."
    if not sheet.has_keys:
        under = f", under the header on line {layout.top.line}"
        opening += under if layout.has_header else ", with no header"
    roles = [("source", layout.source), *(("target", at) for at in layout.targets)]
    columns = [
        f"{role} {layout.label(at) if layout.has_header else at + 1}"
        for role, at in [*roles, ("score", layout.score)]
        if at is not None
    ]
    return f"{opening}. Columns: {', '.join(columns)}."


def _add(table: Table, record: Record, separator: str, layout: Layout, need_target: bool) -> None:
    line, cells, fault = record
    source = record.cell(layout.source)
    written = "" if layout.score is None else as_written(record.cell(layout.score)[:100])
    score = number(written) if written else None
    targets = [record.cell(at) for at in layout.targets]
    # Someone who picks columns of a TSV file knows that it has more; a comma may always be text.
    may_overflow = separator in ("", ONE_COLUMN) or (separator == "\t" and layout.chosen)
    if fault:
        table.leave_out(line, fault)
    elif not may_overflow and "".join(cells[layout.filled[-1] + 1 :]).strip():
        inside = "a tab" if separator == "\t" else f"“{separator}”"
        table.leave_out(line, f"it has too many cells. Put text with {inside} in quotes")
    elif max(map(len, [source, *targets])) > MAX_CHARACTERS:
        table.leave_out(line, f"it is over the limit of {MAX_CHARACTERS:,} characters")
    elif _BAD_BYTE.search(source + "".join(targets)):
        table.leave_out(line, "it has a byte that does not fit the encoding")
    elif written and score is None:
        table.leave_out(line, f"its score, {quoted(written, 20)}, is not a number")
    elif not as_written(source):
        table.leave_out(line, "it has no source")
    elif not (targets := list(filter(as_written, targets))) and need_target:
        table.leave_out(line, "it has no target")
    else:
        table.rows += [Row(line, source, y, score) for y in targets or [""]]
