import io
from datetime import datetime

import openpyxl
import pytest

from living_skills.errors import InvalidInput
from living_skills.limits import Limits
from living_skills.tables import read_table

ROWS = [["Où est ma carte, s'il vous plaît?", "carte"], ['Say "3"\nplease', "3"]]
CSV = 'task,answer\n"Où est ma carte, s\'il vous plaît?",carte\n"Say ""3""\nplease",3\n'
SEMICOLONS = CSV.replace(",a", ";a").replace('",', '";')
JSONL = '{"Task": "Où est ma carte, s\'il vous plaît?", "answer": "carte"}\n\n'
JSONL += '{"task": "Say \\"3\\"\\nplease", "answer": 3.0}'


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def read(content):
    return read_table(content if isinstance(content, bytes) else content.encode(), ["task", "answer"], Limits())


SAVED = {
    "csv": CSV,
    "mark and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CSV.replace("\n", "\r"),
    "Windows-1252": CSV.encode("cp1252"),
    "semicolons": "sep=;\n" + SEMICOLONS,
    "UTF-16 with tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "title and blank rows": "Export of May\n\n" + CSV.replace("task,answer", " TASK , Answer\n,") + ",\n\n",
    "jsonl": JSONL,
    "json": "[" + JSONL.replace("\n\n", ",") + "]",
    "xlsx": workbook(Sheet=[["Export"], [], ["Task", "Answer"], ROWS[0], [], [ROWS[1][0], 3.0]]),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(how):
    table = read(SAVED[how])
    assert ([cells for _, cells in table.rows], table.skipped, table.warnings) == (ROWS, [], [])


def test_every_sheet_is_read_or_named():
    header = ["task", "answer"]
    table = read(workbook(Notes=[["hello"]], A=[header, ["When?", datetime(2026, 5, 1)]], B=[header, [True, "#N/A"]]))  # noqa: DTZ001
    assert table.rows == [("A row 2", ["When?", "2026-05-01"]), ("B row 2", ["true", ""])]
    assert "'Notes'" in table.warnings[0]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [(0.15, "0%", "15%"), (0.15678, "0.0%", "15.7%"), (501, "00000", "00501"), (1234.5, "#,##0.00", "1234.5")],
)
def test_a_number_keeps_the_format_that_gives_it_its_meaning(value, number_format, text):
    book, saved = openpyxl.load_workbook(io.BytesIO(workbook(A=[["task", "answer"], ["How?", value]]))), io.BytesIO()
    book["A"]["B2"].number_format = number_format
    book.save(saved)
    assert read(saved.getvalue()).rows == [("row 2", ["How?", text])]


def test_a_row_that_cannot_be_read_is_named():
    assert [one.place for one in read("task,answer\nHello, you,a\nb,c\ntask,answer\n").skipped] == ["row 2", "row 4"]
    assert [one.place for one in read(f"# Notes\n{JSONL}").skipped] == ["line 1"]
    assert [one.place for one in read(JSONL + '\n{"task": \n[]').skipped] == ["line 4", "line 5"]


def test_tabs_need_no_quoting():
    assert read('task\tanswer\n"Hi" she said\ta\n').rows == [("row 2", ['"Hi" she said', "a"])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\ntask;queue\na;b", "no column 'answer'. Its columns are 'task', 'queue'"),
        ("x,y\na,b", "no column 'task' or 'answer'. Its columns are 'x', 'y'"),
        ('{"task": "a"}', "no column 'answer'"),
        (workbook(Sheet=[["task", "queue"]]), "no column 'answer'"),
        ("task,answer,Task\na,b,c", "two columns called 'task'"),
        ('task,answer\na,b\n"c,d\ne,f\n', "Row 3 has a quote"),
        ("", "empty"),
        (b"PK\x03\x04 broken", "cannot be read as XLSX"),
        (b"%PDF-1.7", "not CSV"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_table_that_cannot_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(InvalidInput, match=message):
        read(content)
