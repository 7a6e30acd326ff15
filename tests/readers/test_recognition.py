"""Columns are recognised by their cells. Where that leaves two readings, the user is asked."""

import json
import shlex

import pytest

from tests.readers.test_cases import CASES, as_parquet, as_text, as_workbook

PATENTS = [
    [
        "US7654321B2",
        "Kettle with a cool lid",
        "The lid of the kettle has two walls.",
        "A47J27/21; Y02B40/00",
    ],
    ["EP2900218A1", "Rack for drying boots", "A rack of wire holds the boots.", "A47L23/205"],
]
OTHERS = [
    ["4500000000212", "Example Works, Inc.", "Granted", "Ada Leaf; Bo Pot", "2015-08-04"],
    ["4500000000213", "Beispiel GmbH", "Granted", "Erika Muster", "2016-09-05"],
]


@pytest.mark.parametrize("save", [as_text(",", ""), as_text("\t", ""), as_workbook, as_parquet])
def test_cells_alone_show_what_each_column_is(save, read_data):
    rows = [[f"x{at}" for at in range(9)], *map(list.__add__, OTHERS, PATENTS)]
    assert read_data(save(rows)).clean[0] == {
        "id": "US7654321",
        "kind": "B2",
        "date": "2015-08-04",
        "title": "Kettle with a cool lid",
        "abstract": "The lid of the kettle has two walls.",
        "applicants": ["Example Works, Inc."],
        "labels": {"cpc": ["A47J27/21", "Y02B40/00"]},
    }


def test_a_table_needs_no_header(read_data):
    assert [each["title"] for each in read_data(as_text(";", "")(PATENTS)).clean] == [
        row[1] for row in PATENTS
    ]


@pytest.mark.parametrize(
    ("symbol", "scheme"), [("Y02B40/00", "cpc"), ("4B055AA34", "fterm"), ("B23K9/20@A", "fi")]
)
def test_symbols_may_show_their_scheme(symbol, scheme, read_data):
    assert read_data(f"id,title,Codes\na,Pot,{symbol}\n").clean[0]["labels"] == {scheme: [symbol]}


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("id,title\na,Pot", "patents but no label"),
        ("id,title,cpc\na,Pot,", "patents but no label"),
        ("id,title,ipc,Other\na,Pot,A47J27/21,H05B3/02", "--column cpc=Other"),
        ("id,title,cpc,Family\na,Pot,A47J,12", "--column family=Family"),
        ("id,title,cpc,Version\na,Pot,A47J,draft 2", "--column version=Version"),
        ("id,title,cpc,Why\na,Pot,A47J,It looks like the one before.", "--column abstract=Why"),
    ],
)
def test_beside_standard_headers_a_doubt_is_one_warning(text, warning, read_data, caplog):
    assert read_data(text + "\n").clean[0].keys() <= {"id", "title", "labels"}
    assert [warning in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Main", "A47J27/21"),
        ("Claims Count", "12"),
        ("Cited CPC", "Y02B40/00"),
        ("IPC Subclass", "B65D"),
        ("Title Terms", "POT WITH LID"),
        ("Legal status description", "The patent has lapsed for lack of payment."),
        ("Citing Patents", "US7654321B2"),
        ("Application", "Automotive"),
        ("Product family", "Pumps"),
        ("Product family ID", "1200"),
        ("eventDescriptionText", "Payment of the fee for the fourth year."),
        ("Family size", "12"),
        ("Priority Date", "2020-01-01"),
        ("cpc_first,cpc_probability", "Y02B40/00,0.9"),
    ],
)
def test_a_column_that_only_looks_like_a_field_is_not_read(header, cell, read_data, caplog):
    found = read_data(f"id,title,ipc,{header}\na,Pot,A47J 27/21;H05B 3/02,{cell}\n")
    assert found.clean == [
        {"id": "a", "title": "Pot", "labels": {"ipc": ["A47J27/21", "H05B3/02"]}}
    ]
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (
            [["Akte", "x", "y"], ["US7654321", "Secret for a lid", "Secret of a pot"]],
            ["title=x", "title=y"],
        ),
        ([["x", "y", "Titel"], ["US7654321", "EP2900218", "Secret"]], ["id=x", "id=y"]),
        (
            [["Nr", "Titel", "Unsere's"], ["US7654321", "Secret", "A47J27/21"]],
            ["ipc=Unsere's", "cpc=Unsere's"],
        ),
        ([["Akte", "Titel"], ["2024-17", "Secret"]], ["id=Akte"]),
    ],
)
def test_two_readings_are_asked_about_and_either_answer_reads_the_table(rows, flags, cli, tmp_path):
    (tmp_path / "table").write_bytes(as_text(";", "")([["Our search"], *rows]))
    question, *samples = cli("convert", tmp_path / "table", status=1).err.splitlines()
    assert "Secret" not in question
    for flag in flags:
        field, header = flag.split("=")
        assert f"--column {field}={shlex.quote(header)}" in question
        assert any(repr(rows[1][rows[0].index(header)]) in line for line in samples)
        assert (
            cli("convert", tmp_path / "table", "--column", flag).json["title"].startswith("Secret")
        )


@pytest.mark.parametrize("header", ["Patent", "Pub No", "Number"])
def test_a_count_of_rows_is_no_id_beside_publication_numbers(header, read_data):
    table = f"ID,{header},Title\n1,US7654321.B2,Pot\n"
    assert read_data(table).clean == [{"id": "US7654321", "kind": "B2", "title": "Pot"}]
    assert read_data(table, columns={"id": "ID"}).clean[0]["id"] == "1"
    assert read_data(table.replace("\n1,", "\ncase-1,")).clean[0]["id"] == "case-1"


def test_the_proposed_flags_keep_the_text_and_take_no_year_for_an_id(cli, tmp_path):
    table = tmp_path / "table"
    table.write_text("Akte,Filing Year,x,cpc\n2024-17,2017,Kettle with a cool lid,A47J27/21\n")
    question = cli("convert", table, status=1).err.splitlines()[0]
    assert question.endswith("add --column id=Akte, with --column title=x")
    record = cli("convert", table, "--column", "id=Akte", "--column", "title=x").json
    assert record["title"] == "Kettle with a cool lid"


def test_two_offices_applications_with_one_serial_stay_apart(read_data):
    found = read_data("appln_auth,appln_nr,appln_title\nDE,9901234,Pot\nFR,9901234,Chair\n").clean
    assert [(each["id"], each["application"]) for each in found] == [
        *(("DE application 9901234", "DE9901234"), ("FR application 9901234", "FR9901234"))
    ]


def test_an_applications_publication_has_its_own_date(read_data):
    header = "专利名称,申请公布号,申请公布日,授权公告号,授权公告日"
    row = "一种电热水壶,CN110123456A,20190816.0,CN110123456B,2021-01-05"
    assert read_data(f"{header}\n{row}\n").clean[0]["date"] == "2019-08-16"


def test_the_first_of_two_parties_are_not_one_name(read_data):
    details = {
        "inventionTitle": "Pot",
        "earliestPublicationNumber": "US20180341230A1",
        "earliestPublicationDate": "2018-11-29",
        "filingDate": "2017-05-22",
        "firstApplicantName": "Example Works",
        "firstInventorName": "Ada Leaf",
    }
    assert read_data(json.dumps([{"applicationMetaData": details}])).clean == [
        {
            "id": "US20180341230",
            "kind": "A1",
            "date": "2018-11-29",
            "title": "Pot",
            "applicants": ["Example Works"],
            "inventors": ["Ada Leaf"],
        }
    ]


def test_an_empty_header_reads_no_column(read_data):
    found = read_data("id,title,ipc\na,Pot,A47J\n", columns={"ipc": ""})
    assert found.clean == [{"id": "a", "title": "Pot"}]


def test_what_may_be_patent_text_is_not_quoted_as_a_header(read_data):
    (problem,) = read_data("a,Secret kettle\nb,Secret lid\n").problems
    assert "Secret" not in problem.detail and "--column id=HEADER" in problem.detail


def test_how_a_table_was_read_is_told_as_data_even_if_it_is_refused(read_data):
    told = []
    read_data("Akte,Titel\n17,Topf\n", on_header=lambda _, header: told.append(header.as_data()))
    assert told[0]["columns"] == [
        {"header": "Akte", "field": None, "samples": ["17"]},
        {"header": "Titel", "field": "title", "samples": ["Topf"]},
    ]


def test_known_symbols_are_no_labels(read_data):
    (record,) = read_data("id,title,Known CPC,known_ipc\na,Pot,A47J; H05B,A47J 27/21\n").clean
    assert record == {
        "id": "a",
        "title": "Pot",
        "known": {"ipc": ["A47J27/21"], "cpc": ["A47J", "H05B"]},
    }


def test_check_prints_columns_counts_and_causes(cli, tmp_path):
    (tmp_path / "bad.csv").write_text("id,cpc\na,G06F17/3\nb,nonsense\n,A47J\nc,A47J\n")
    result = cli("convert", "--check", CASES / "espacenet-cpc-offices.csv", tmp_path, status=1)
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    assert lines[0].endswith("offices.csv:8: table")
    assert {
        "Publication number id",
        "Family number family",
        "Records: 3 (2 with text, 1 with labels alone)",
        "Languages: en 2",
        "ipc: 2 on 2 of the records",
        "cpc: 6 on 3 of the records",
        "Rejected: 3",
    } <= set(lines)
    assert lines[-2].startswith("invalid_symbol: 2, such as") and "bad.csv:2" in lines[-2]
    assert lines[-1].startswith("no_id: 1, such as")
    assert "Kettle" not in result.out
