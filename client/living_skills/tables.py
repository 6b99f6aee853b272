"""The named columns of a CSV, TSV, XLSX or JSONL file, as text. Pure."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import islice
from typing import Any

from living_skills.errors import InvalidInput, Refusal
from living_skills.excerpts import excerpt
from living_skills.jsonvalues import mend_text, parse_json
from living_skills.limits import Limits
from living_skills.packages.text import text_or_none, with_unix_newlines

# A title and notes may stand above the header.
_HEADER_WITHIN = 20
_SEPARATORS = "\t;,|"
_JSON = re.compile(r'^[ \t]*(\[\s*)?\{\s*"', re.MULTILINE)

# The default, 128 KiB, is less than a task may be.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Omission:
    """A row or run that was left out."""

    place: str
    reason: str


@dataclass
class Table:
    """Blank rows are in neither list."""

    # Where each row is, and its cells in the order of the columns that were asked for.
    rows: list[tuple[str, list[str]]] = field(default_factory=list)
    skipped: list[Omission] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # A formula with no result is read as an empty cell.
    may_have_formulas: bool = False


def read_table(content: bytes, columns: Sequence[str], limits: Limits, optional: Sequence[str] = ()) -> Table:
    """The cells of the `optional` columns follow the others, and are empty where the table lacks the column."""
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content, columns, optional, limits)
    if (text := text_or_none(content)) is None:
        raise InvalidInput("The file is not CSV, TSV, XLSX or JSONL. Save it as one of those, without a password.")
    text = with_unix_newlines(text)
    # The separator is the one that gives a header with the columns.
    tops = {one: list(islice(csv.reader(io.StringIO(text), delimiter=one), _HEADER_WITHIN)) for one in _SEPARATORS}
    if separator := next((one for one, top in tops.items() if _header_in(top, columns) is not None), None):
        return _separated(text, separator, columns, optional)
    if _JSON.search(text[:1000]):
        return _records(text, columns, optional, limits)
    raise _missing(columns, [row for rows in zip(*tops.values(), strict=False) for row in rows])


def _separated(text: str, separator: str, columns: Sequence[str], optional: Sequence[str]) -> Table:
    # Strict, or one stray quote would swallow the rows after it.
    reader, rows = csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True), []
    try:
        for row in reader:
            rows.append(row)
    except csv.Error:
        if separator != "\t":
            raise InvalidInput(
                f"Row {len(rows) + 1} has a quote that is not closed, or text after the closing one. Put the whole "
                "cell in quotes, and double each quote inside it."
            ) from None
        # Many programs write tab-separated text with no quoting at all.
        rows = [line.split("\t") for line in text.split("\n")]
    table = Table()
    if not _add_rows(table, rows, columns, optional, "row", may_spill=True):
        raise _missing(columns, rows[:_HEADER_WITHIN])
    return table


def _workbook(content: bytes, columns: Sequence[str], optional: Sequence[str], limits: Limits) -> Table:
    try:
        sheets = dict(_sheets(content, limits))
    except Refusal:
        raise
    except Exception:  # A damaged file raises whatever its XML or zip reader does.
        raise InvalidInput("The file cannot be read as XLSX. Save it again, as XLSX or CSV.") from None
    table = Table(may_have_formulas=True)
    for name, rows in sheets.items():
        noun = f"{name} row" if len(sheets) > 1 else "row"
        if not _add_rows(table, rows, columns, optional, noun) and any(map(any, rows)):
            table.warnings.append(f"The sheet {name!r} does not have the columns, so it was not read.")
    if len(table.warnings) == sum(any(map(any, rows)) for rows in sheets.values()):
        raise _missing(columns, [row for rows in sheets.values() for row in rows[:_HEADER_WITHIN]])
    return table


def _sheets(content: bytes, limits: Limits) -> Iterator[tuple[str, list[list[str]]]]:
    import openpyxl  # Slow to import, and seldom needed.

    unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist())
    limits.check("max_request_bytes", unpacked, "The workbook's unpacked size")
    # It warns of styles and extensions that it would lose on saving.
    with warnings.catch_warnings(action="ignore"):
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            # The size that a file states is often wrong.
            sheet.reset_dimensions()
            rows = (list(map(_cell_text, row)) for row in sheet.iter_rows())
            yield sheet.title, [row if any(row) else [] for row in rows]


def _cell_text(cell: Any) -> str:
    """Of the formats of a number, only a percentage and leading zeros change what it says."""
    if cell.data_type == "n" and cell.value is not None:
        if percent := re.fullmatch(r"[#,0]+(?:\.([0#]+))? ?%", cell.number_format):
            return f"{_text(round(100.0 * cell.value, len(percent[1] or '')))}%"
        if re.fullmatch("0+", cell.number_format):
            return _text(cell.value).zfill(len(cell.number_format))
    return "" if cell.data_type == "e" else _text(cell.value)


def _add_rows(
    table: Table,
    rows: Sequence[Sequence[str]],
    columns: Sequence[str],
    optional: Sequence[str],
    noun: str,
    *,
    may_spill: bool = False,
) -> bool:
    """Whether they have a header with the columns. In text, an unquoted separator makes a cell spill into the next."""
    if (start := _header_in(rows, columns)) is None:
        return False
    header = [_name(cell) for cell in rows[start]]
    if twice := [column for column in (*columns, *optional) if header.count(_name(column)) > 1]:
        raise InvalidInput(f"The table has two columns called {excerpt(twice[0])!r}. Rename one.")
    names = [_name(column) for column in (*columns, *optional)]
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if may_spill and "".join(row[len(header) :]).strip():
            table.skipped.append(Omission(f"{noun} {number}", "It has more cells than the header. Check its quotes."))
        elif [_name(cell) for cell in row[: len(header)]] == header:
            table.skipped.append(Omission(f"{noun} {number}", "It repeats the header."))
        elif "".join(row).strip():
            cells = dict(zip(header, row, strict=False))
            table.rows.append((f"{noun} {number}", [_text(cells.get(name)) for name in names]))
    return True


def _records(text: str, columns: Sequence[str], optional: Sequence[str], limits: Limits) -> Table:
    """One object on each line, or one array of them."""
    table, keys = Table(), dict[str, None]()
    if re.match(r"\s*\[\s*\{", text):
        records = [(f"item {number}", item) for number, item in enumerate(parse_json(text, limits), 1)]
    else:
        lines = enumerate(text.split("\n"), 1)
        records = [(f"line {number}", _parsed(line, limits)) for number, line in lines if line.strip()]
    for place, record in records:
        if isinstance(record, dict):
            keys |= dict.fromkeys(record)
            cells = {_name(key): value for key, value in record.items()}
            table.rows.append((place, [_text(cells.get(_name(column))) for column in (*columns, *optional)]))
        else:
            table.skipped.append(Omission(place, "It is not a JSON object."))
    if _header_in([list(keys)], columns) is None:
        raise _missing(columns, [list(keys)])
    return table


def _parsed(line: str, limits: Limits) -> Any:
    try:
        return parse_json(line.removeprefix("\ufeff"), limits)
    except Refusal:
        return None


def _header_in(rows: Iterable[Sequence[str]], columns: Sequence[str]) -> int | None:
    wanted = set(map(_name, columns))
    return next((at for at, row in enumerate(islice(rows, _HEADER_WITHIN)) if wanted <= set(map(_name, row))), None)


def _missing(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> InvalidInput:
    """It takes for the header the first row with most of the columns, or else with several cells."""
    wanted = set(map(_name, columns))
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    header = max(filled, key=lambda row: (len(wanted & set(map(_name, row))), min(len(row), 2)), default=[])
    if not header:
        return InvalidInput("The table is empty. It needs a header that names its columns, and rows below it.")
    absent = " or ".join(repr(excerpt(one)) for one in columns if _name(one) not in map(_name, header))
    found = ", ".join(repr(excerpt(cell, 40)) for cell in header[:30])
    return InvalidInput(f"The table has no column {absent}. Its columns are {found}.")


def _name(heading: str) -> str:
    return re.sub(r"[\s_\ufeff-]+", " ", unicodedata.normalize("NFKC", heading)).strip().casefold()


def _text(value: Any) -> str:
    """As a spreadsheet shows it: 3 and not 3.0, and a date without midnight."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bool | dict | list):
        value = json.dumps(value, ensure_ascii=False)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else mend_text(str(value)).strip()
