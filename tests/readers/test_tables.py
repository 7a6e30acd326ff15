import io
from datetime import datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from daemon.readers.dates import iso_date
from tests.readers.workbooks import workbook

KETTLE = {
    "id": "US7654321",
    "kind": "B2",
    "title": "Kettle",
    "labels": {"cpc": ["A47J27/21", "H05B3/02"]},
}
PLAIN = "id,title,cpc\nUS 7654321 B2,Kettle,A47J 27/21|H05B 3/02\n"


def test_a_j_platpat_export(read_data):
    text = (
        "\ufeff文献番号,出願番号,公知日,発明の名称,出願人/権利者,FI,要約\r\n"
        '特開2010-012345,特願2008-10001,2010/01/21,LED,"甲社,乙社,他",'
        '"B01D53/92,240,B01D53/96,B60R21/00,624@D,F16H59:18,他","(57)【要約】\r\n光<BR>源。"\r\n'
        "特許6123456,特願2008-2,2017/05/10,器,甲社,A47J27/21,null\r\n"
    )
    first, second = read_data(text).clean
    assert first == {
        "id": "JP2010012345A",
        "lang": "ja",
        "kind": "A",
        "application": "特願2008-10001",
        "date": "2010-01-21",
        "title": "LED",
        "abstract": "光源。",
        "applicants": ["甲社", "乙社"],
        "labels": {"fi": ["B01D53/92,240", "B01D53/96", "B60R21/00,624@D", "F16H59:18"]},
    }
    assert "abstract" not in second


def test_a_lens_export(read_data):
    text = (
        "#,Kind,Display Key,Lens ID,Title,Inventors,CPC Classifications,US Classifications\n"
        "1,B2,US 7654321 B2,000-000,Kettle,LEAF ADA;;POT BO,A47J27/21;;H05B3/02;;A47J27/21,99/1\n"
    )
    assert read_data(text).clean == [KETTLE | {"inventors": ["LEAF ADA", "POT BO"]}]


def test_a_google_patents_export(read_data):
    text = (
        "search URL:,https://example.org/?q=tea\nid,title,assignee,inventor/author\n"
        'US-7654321-B2,Kettle ,"Brew, Inc.","Ada Leaf, Bo Pot, Jr."\n'
    )
    names = {"applicants": ["Brew, Inc."], "inventors": ["Ada Leaf", "Bo Pot, Jr."]}
    assert read_data(text).clean == [{"id": "US7654321", "kind": "B2", "title": "Kettle", **names}]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("id,title,cpc", " ID , Title ,CPC,"),
        PLAIN.replace("B2,", "B2\0,"),
        PLAIN.rstrip(),
        f"Search results\n\n{PLAIN},,\n\n",
        PLAIN + "id,title,cpc\n",
        PLAIN.replace("A47J 27/21|H05B 3/02", "\"['A47J27/21', 'H05B3/02']\""),
    ],
)
def test_the_ways_that_spreadsheets_save_give_one_result(text, read_data):
    assert read_data(text).clean == [KETTLE]


def test_a_column_mapping(read_data):
    text = PLAIN.replace("id,title,cpc", "Ref,Name,Classes")
    assert "--column title=Name" in read_data(text).problems[0].detail
    columns = {"id": "ref", "title": "Name", "cpc": "Classes"}
    assert read_data(text, columns=columns).clean == [KETTLE]
    assert "'Klasse'" in read_data(text, columns=columns | {"cpc": "Klasse"}).problems[0].detail


def test_a_missing_column_is_named(read_data):
    assert "no column of ids" in read_data("Ref,Title\na,Pot\n").problems[0].detail
    assert "no column of text or symbols" in read_data("id,Year\na,2020\n").problems[0].detail


def test_a_no_break_space_is_a_space(read_data):
    assert read_data("id,title\na,Tea\xa0pot\n").clean == [{"id": "a", "title": "Tea pot"}]


def test_two_columns_for_one_field_are_refused(read_data):
    assert read_data("id,title,Title\nUS7654321,a,b\n").reasons == ["ambiguous_header"]


def test_f_terms_may_name_their_theme_once(read_data):
    (record,) = read_data("id,fterm\nx,4B055 AA34 BA01 3K092PP03\n").clean
    assert record == {"id": "x", "labels": {"fterm": ["4B055AA34", "4B055BA01", "3K092PP03"]}}


def test_an_empty_cell_never_retracts(read_data):
    assert read_data("id,ipc,cpc\nx,,A47J\n").clean == [{"id": "x", "labels": {"cpc": ["A47J"]}}]


@pytest.mark.parametrize("encoding", ["cp932", "utf-16"])
def test_another_encoding_is_suggested_and_then_read(encoding, read_data):
    data = "文献番号,発明の名称\n特許6123456,湯沸かし器\n".encode(encoding)
    (problem,) = read_data(data).problems
    assert "--encoding" in problem.detail
    assert read_data(data, encoding=encoding).clean[0]["title"] == "湯沸かし器"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (b'b,"secret,A47J', "invalid_row"),
        (b"b,secret,pot,A47J", "invalid_row"),
        (b"2.01E+10,secret,A47J", "invalid_row"),
        (b",secret,A47J", "no_id"),
        (b"b,secret \xe9,A47J", "invalid_encoding"),
    ],
)
def test_a_bad_row_is_placed_and_the_rest_is_read(row, reason, read_data):
    found = read_data(b"id,title,cpc\na,Pot,A47J\n" + row + b"\nc,Lid,A47J\n", "rows.csv")
    assert (found.ids, found.reasons) == (["a", "c"], [reason])
    assert found.problems[0].where.endswith("rows.csv:3")
    assert "secret" not in found.problems[0].detail


@pytest.mark.parametrize("last", ["b,Li", "b,Lid,A47J27/2", 'b,"Li', 'b,"Lid"', "b"])
def test_a_cut_off_last_row_is_reported(last, read_data):
    found = read_data(f"id,title,cpc,url\na,Pot,A47J,x\n{last}")
    assert found.ids == ["a"]
    assert "cut short" in found.problems[0].detail


def test_a_whole_row_may_leave_out_its_last_empty_cells(read_data):
    assert read_data("id,title,cpc\na,Pot\n").clean == [{"id": "a", "title": "Pot"}]


@pytest.mark.parametrize(
    "text",
    ["2024/1/31", "20240131", "31.01.2024", "1/31/2024", "31 Jan 2024", "令和6年1月31日"],
)
def test_spellings_of_a_date(text):
    assert iso_date(text) == "2024-01-31"


def test_an_ambiguous_date_is_reported_and_not_guessed(read_data):
    found = read_data("id,title,date\na,Pot,01/02/2024\n")
    assert (found.records, found.reasons) == ([{"id": "a", "title": "Pot"}], ["invalid_date"])


def test_labels_with_an_ambiguous_time_are_left_out(read_data):
    found = read_data("id,cpc,confirmed_at\na,A47J,01/02/2024\nb,A47J,2024-02-01 09:30Z\n")
    assert [record["confirmed_at"] for record in found.records] == ["2024-02-01T09:30:00+00:00"]
    assert found.reasons == ["invalid_date"]


def test_a_workbook_with_a_sheet_of_notes(read_data):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on the search"])
    sheet = book.create_sheet("Hits")
    sheet.append(["Publication Number", "Title", "CPC", "Publication Date"])
    sheet.append(["US7654321B2", "Kettle", "A47J27/21\nH05B3/02", datetime(2010, 2, 2)])
    sheet.append([17, "Pot"])
    book.save(file)
    expected = [KETTLE | {"date": "2010-02-02"}, {"id": "17", "title": "Pot"}]
    assert read_data(file.getvalue()).clean == expected


def test_parquet_with_lists_and_structs(read_data):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([KETTLE | {"other": 1}]), file)
    assert read_data(file.getvalue()).clean == [KETTLE]
    assert read_data(file.getvalue()[:-20]).reasons == ["damaged_file"]


@pytest.mark.parametrize(
    ("properties", "day"), [("", 40211), ('<workbookPr date1904="1"/>', 40211 - 1462)]
)
def test_a_workbook_as_excel_writes_it(properties, day, read_data):
    strings = "".join(f"<si><t>{text}</t></si>" for text in ("id", "title", "date"))
    strings += "<si><r><t>湯</t></r><r><t>沸かし</t></r><rPh><t>ユワカシ</t></rPh></si>"
    rows = (
        '<row r="2"><c r="A2" t="s"><v>0</v></c><c r="C2" t="s"><v>1</v></c>'
        '<c r="D2" t="s"><v>2</v></c></row>'
        '<row r="9"><c r="A9"><f>16+1</f><v>17</v></c><c r="C9" t="s"><v>3</v></c>'
        f'<c r="D9" s="1"><v>{day}</v></c><c r="XFD9" s="1"/></row>'
    )
    styles = '<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
    styles += '<cellXfs><xf/><xf numFmtId="31"/></cellXfs>'
    data = workbook(rows, strings, styles, properties)
    assert read_data(data).clean == [{"id": "17", "title": "湯沸かし", "date": "2010-02-02"}]
    assert read_data(workbook(rows)).reasons == ["damaged_file"]
