"""Invented files in the shapes of real exports, as written and as a spreadsheet saves them."""

import csv
import io
import json
import re
import shutil
import struct
from datetime import datetime
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

CASES = Path(__file__).parent / "cases"
EXPECTED = {
    str((path.parent / name).relative_to(CASES)): records
    for path in sorted(CASES.rglob("expected.json"))
    for name, records in json.loads(path.read_text()).items()
}
TABLES = [name for name in EXPECTED if name.endswith("sv")]


def assert_converts_as_expected(cli, path, name):
    records = [json.loads(line) for line in cli("convert", path).out.splitlines()]
    pairs = zip(records, EXPECTED[name], strict=True)
    assert [{key: got.get(key) for key in wanted} for got, wanted in pairs] == EXPECTED[name]


def typed_rows(name):
    """Return the rows with numbers and dates as a spreadsheet holds them."""
    text = (CASES / name).read_text()
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    return [list(map(typed, row)) for row in csv.reader(io.StringIO(text), delimiter=delimiter)]


def typed(cell):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", cell):
        return datetime.fromisoformat(cell)
    return int(cell) if cell.isdigit() else cell or None


def as_workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def as_text(delimiter, date_format):
    def save(rows):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter).writerows(
            [f"{cell:{date_format}}" if isinstance(cell, datetime) else cell for cell in row]
            for row in rows
        )
        return file.getvalue().encode("utf-8-sig")

    return save


def as_parquet(rows):
    header, *body = (row for row in rows if any(row[1:]))
    file = io.BytesIO()
    records = [{h: c and str(c) for h, c in zip(header, row, strict=True)} for row in body]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file)
    return file.getvalue()


SAVED = {
    "xlsx": as_workbook,
    "German CSV": as_text(";", "%d.%m.%Y"),
    "CSV with named months": as_text(",", "%d-%b-%y"),
    "TSV": as_text("\t", "%Y/%m/%d"),
    "Parquet": as_parquet,
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_gives_its_expected_fields(name, cli):
    assert_converts_as_expected(cli, CASES / name, name)


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", TABLES)
def test_a_table_reads_the_same_when_saved_again(name, way, cli, tmp_path):
    (tmp_path / "saved").write_bytes(SAVED[way](typed_rows(name)))
    assert_converts_as_expected(cli, tmp_path / "saved", name)


def test_an_xls_file_reads_the_same(cli):
    name = "patentscope-short-subgroups"
    assert_converts_as_expected(cli, CASES / f"{name}.xls", f"{name}.csv")


def test_an_xls_file_whose_sectors_form_a_loop_is_refused(read_data):
    data = (CASES / "patentscope-short-subgroups.xls").read_bytes()
    looped = data.replace(struct.pack("<3i", 1, 2, 3), struct.pack("<3i", 1, 2, 0))
    assert read_data(looped).reasons == ["unsupported_format"]


def test_a_document_is_read_in_the_language_of_its_substance(cli):
    path = CASES / "epo-german-application.xml"
    record = cli("convert", path, "--set", "tasks.ipc.lang=[en, de]").json
    assert record["lang"] == "de" and {"abstract", "claims", "description"} <= record.keys()


def test_a_bare_less_than_sign_stays_in_the_text(read_data):
    text = (CASES / "exports" / "epo-bare-less-than.xml").read_text()
    (record,) = read_data(text.replace("Der Deckel", "<Beispiel> a<b"), languages=["de"]).clean
    assert record["description"].startswith("<Erstes Beispiel\n<Beispiel> a<b besteht")


def test_a_jpo_package_reads_the_same_unpacked(tmp_path, read_path):
    package = CASES / "exports" / "jpo-weekly-package.zip"
    shutil.unpack_archive(package, tmp_path)
    assert read_path(tmp_path).clean == read_path(package).clean
