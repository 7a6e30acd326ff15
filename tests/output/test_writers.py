import csv
import io
import tempfile
from datetime import datetime

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from daemon.output import workbook, writers

FORMULAS = ["=1+1", "+81", "-x", "@SUM(A1)", "\t=1", " =1", "＝1", '=HYPERLINK("x","y")']
TEXTS = ["00123", "画像処理装置", 'a,"b"\nc', "#N/A", "form\x0cfeed", "_x0041_", "<r>a</r>"]


def written(form, values):
    out = io.BytesIO()
    writers.write_table(out, form, ["value"], ({"value": each} for each in values))
    return out.getvalue()


def sheets(values):
    book = load_workbook(io.BytesIO(written("xlsx", values)))
    return [[row[0] for row in sheet.iter_rows()] for sheet in book]


def test_csv_marks_its_encoding_once_and_keeps_formulas_as_text():
    raw = written("csv", [*FORMULAS, *TEXTS, -0.5, ["A", "B"]])
    assert raw.startswith(b"\xef\xbb\xbfvalue\r\n")
    _, *rows = csv.reader(io.StringIO(raw.decode("utf-8-sig"), newline=""))
    assert [row[0] for row in rows] == [*(f"'{each}" for each in FORMULAS), *TEXTS, "-0.5", "A; B"]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers():
    ((_, *texts, number),) = sheets([*FORMULAS, *TEXTS, -0.5])
    assert [unescape(cell.value) for cell in texts] == [*FORMULAS, *TEXTS]
    assert {cell.data_type for cell in texts} == {"s"}
    assert number.value == -0.5


@pytest.mark.parametrize(
    ("rows", "expected"), [(0, [[]]), (2, [[0, 1]]), (5, [[0, 1], [2, 3], [4]])]
)
def test_rows_past_a_sheets_limit_go_on_the_next(monkeypatch, rows, expected):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    found = [[cell.value for cell in sheet] for sheet in sheets(range(rows))]
    assert found == [["value", *each] for each in expected]


def test_text_that_looks_guarded_is_guarded_and_a_negative_number_is_not():
    assert written("csv", ["'=1", "'tis", "-5"]).split()[1:] == [b"''=1", b"'tis", b"-5"]


def test_xlsx_keeps_times_truth_values_and_wide_rows():
    values = [datetime(2020, 1, 14), datetime(2020, 1, 14, 9, 30), True, None, "a\r\nb", *range(60)]
    out = io.BytesIO()
    writers.write_cells(out, "xlsx", ["header"], [values])
    _, row = load_workbook(out).active.values
    assert list(row) == values


def test_a_workbook_under_way_has_no_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    seen = []

    def texts():
        yield from ["an abstract " * 100] * 100
        seen.extend(tmp_path.iterdir())

    assert len(sheets(texts())[0]) == 101
    assert seen == []
