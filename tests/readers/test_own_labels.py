import pytest

from tests.readers.test_cases import as_parquet, as_text, as_workbook

SCHEMES = "--set=schemes={tech: {separator: /}, kind: {}}"
LABELS = ["Pots, pans (old)/ＬＩＤ | Ａ", "電池/固体", "None", "A47J 27/21", "(none) yet"]


@pytest.mark.parametrize("save", [as_text(",", ""), as_text(";", ""), as_workbook, as_parquet])
def test_a_column_named_as_a_scheme_is_kept_as_typed(save, cli, tmp_path):
    cell = "; ".join(LABELS[:3]) + "\r\n" + "\n".join(LABELS[3:])
    rows = [["id", "title", "Tech"], ["a", "Pot", cell], ["b", "Lid", None], ["c", None, 17]]
    (tmp_path / "table").write_bytes(save(rows))
    result = cli("convert", tmp_path / "table", SCHEMES)
    labels = [record.get("labels") for record in result.lines]
    assert labels == [{"tech": LABELS}, None, {"tech": ["17"]}]
    (tmp_path / "again").write_text(result.out)
    assert cli("convert", tmp_path / "again", SCHEMES).out == result.out


def test_any_header_can_be_named_and_rows_join(cli, tmp_path):
    (tmp_path / "t.csv").write_text("id,技術分野,Kind\nCN101000101,Pots,A\nCN101000101,Lids,A\n")
    record = cli("convert", tmp_path / "t.csv", SCHEMES, "--column", "TECH=技術分野").json
    assert record == {"id": "CN101000101", "labels": {"tech": ["Pots", "Lids"], "kind": ["A"]}}


def test_a_scheme_that_the_settings_lack_is_no_field(cli, tmp_path):
    (tmp_path / "t.csv").write_text("id,title,tech\na,Pot,Pots\n")
    assert "labels" not in cli("convert", tmp_path / "t.csv").json
    assert "'tech'" in cli("convert", tmp_path / "t.csv", "--column=tech=tech", status=2).err


def test_a_semicolon_between_levels_parts_no_labels(read_data):
    (record,) = read_data("id,tech\na,Pots;Lids\n", own_schemes={"tech": ";"}).clean
    assert record["labels"] == {"tech": ["Pots;Lids"]}


def test_a_scheme_may_be_named_labels(cli, tmp_path):
    (tmp_path / "t.csv").write_text("id,title,Topic\na,Pot,Pots; Lids\n")
    found = cli(
        "convert", tmp_path / "t.csv", "--set=schemes={labels: {}}", "--column=labels=Topic"
    )
    assert found.json["labels"] == {"labels": ["Pots", "Lids"]}


def test_the_guard_against_formulas_and_quotation_marks_come_off(read_data):
    text = 'id,title,tech\na,\'=Pot,"\'-80C; ""Hot; """"wet""""""; ""Smart"" grid; \'tis"\n'
    (record,) = read_data(text, own_schemes={"tech": ""}).clean
    assert record["title"] == "=Pot"
    assert record["labels"] == {"tech": ["-80C", 'Hot; "wet"', '"Smart" grid', "'tis"]}


def test_only_confirmed_labels_come_back_from_a_sorted_sheet(read_data):
    text = "id,title,Labels,labels,labels_status,labels_probability\n"
    text += (
        "a,Pot,Old,Pots,confirmed,\nb,Lid,,Pots,suggested,0.9\nc,Cup,,Pots,family,\nd,Pan,,Pans,,\n"
    )
    found = read_data(text, own_schemes={"labels": ""}).clean
    assert [each.get("labels") for each in found] == [
        {"labels": ["Pots"]},
        None,
        None,
        {"labels": ["Pans"]},
    ]


def test_convert_prints_a_plain_record_and_names_a_scheme_that_it_leaves_out(cli, tmp_path, caplog):
    (tmp_path / "in").write_text(
        '{"id": "a", "title": "Pot", "labels": {"cpc": ["A47J"], "tech": ["b"]}}'
    )
    result = cli("convert", tmp_path / "in")
    assert result.json == {"id": "a", "lang": "en", "title": "Pot", "labels": {"cpc": ["A47J"]}}
    assert "no scheme 'tech'" in caplog.text
