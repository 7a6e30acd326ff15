import shlex

import pytest

from tests.readers.test_cases import CASES, as_parquet, as_text, as_workbook


@pytest.mark.parametrize("save", [as_text(",", ""), as_workbook, as_parquet])
def test_an_unread_column_of_symbols_is_known_by_its_cells(save, read_data, caplog):
    rows = [["id", "title", "Our classes"], ["a", "Pot", "A47J 27/21; Y02B40/00"]]
    assert read_data(save(rows)).clean == [{"id": "a", "title": "Pot"}]
    (warning,) = caplog.messages
    assert warning.endswith("add --column cpc='Our classes'")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("id,title\na,Pot", "patents but no label"),
        ("id,title,cpc\na,Pot,", "patents but no label"),
        ("id,title,ipc,Other\na,Pot,A47J27/21,H05B3/02", "--column cpc=Other"),
        ("id,title,Codes\na,Pot,4B055AA34", "--column fterm=Codes"),
        ("id,title,Codes\na,Pot,B23K9/20@A", "--column fi=Codes"),
    ],
)
def test_lost_labels_draw_one_warning(text, warning, read_data, caplog):
    read_data(text + "\n")
    assert [warning in message for message in caplog.messages] == [True]


def test_a_count_or_a_repeated_symbol_draws_none(read_data, caplog):
    read_data("id,title,ipc,Main,Claims Count\na,Pot,A47J 27/21;H05B 3/02,A47J27/21,12\n")
    assert caplog.messages == []


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize(
    "header", [["Ref", "Name", "Classes"], ["Akte", "Bezeichnung", "Unsere Klassen's"]]
)
def test_the_flags_in_the_error_read_the_table(header, delimiter, cli, tmp_path):
    rows = [["Our search"], header, ["US7654321B2", "Secret kettle", "A47J27/21, Y02B40/00"]]
    (tmp_path / "table").write_bytes(as_text(delimiter, "")(rows))
    error = cli("convert", tmp_path / "table", status=1).err.splitlines()[0]
    assert "Secret" not in error
    assert cli("convert", tmp_path / "table", *shlex.split(error.partition("; try ")[2])).json == {
        "id": "US7654321",
        "lang": "en",
        "title": "Secret kettle",
        "labels": {"cpc": ["A47J27/21", "Y02B40/00"]},
    }


@pytest.mark.parametrize("first", ["a", "US7654321"])
def test_a_table_with_no_header_is_not_quoted(first, read_data):
    (problem,) = read_data(f"{first},Secret kettle\nb,Secret lid\n").problems
    assert "Secret" not in problem.detail and "--column id=HEADER" in problem.detail


def test_check_prints_columns_counts_and_causes(cli, tmp_path):
    (tmp_path / "bad.csv").write_text("id,cpc\na,G06F17/3\nb,nonsense\n,A47J\nc,A47J\n")
    result = cli("convert", "--check", CASES / "espacenet-cpc-offices.csv", tmp_path, status=1)
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    assert lines[0].endswith("offices.csv:8: Espacenet")
    assert {
        "Publication number id",
        "Family number not read",
        "Records: 3 (2 with text, 1 with labels alone)",
        "Languages: en 2",
        "ipc: 2 on 2 of the records",
        "cpc: 6 on 3 of the records",
        "Rejected: 3",
    } <= set(lines)
    assert lines[-2].startswith("invalid_symbol: 2, such as") and "bad.csv:2" in lines[-2]
    assert lines[-1].startswith("no_id: 1, such as")
    assert "Kettle" not in result.out
