import pytest

from daemon.readers.dates import iso_date

PATENTSVIEW = {
    "g_cpc_current.tsv": "patent_id,cpc_sequence,cpc_class,cpc_subclass,cpc_group,cpc_type\n"
    "10000101,0,E05,E05C,E05C3/04,inventional\n10000101,1,E05,E05B,E05B17/0045,additional\n",
    "g_ipc_at_issue.tsv": "patent_id,ipc_sequence,section,ipc_class,subclass,main_group,subgroup\n"
    "10000101,0,E,05,C,3,04\n10000101,1,E,5,B,17,0\n",
    "g_patent.tsv": "patent_id,patent_type,patent_date,patent_title,wipo_kind,num_claims\n"
    "10000101,utility,2018-06-19,Gate latch,B2,20\n",
    "g_patent_abstract.tsv": "patent_id,patent_abstract\n"
    "10000101,A tongue slows the bar.\nD800101,\n",
}  # fmt: skip


def test_patentsviews_tables_join(tmp_path, read_path, caplog):
    for name, text in PATENTSVIEW.items():
        (tmp_path / name).write_text(text.replace(",", "\t"))
    text = {"title": "Gate latch", "abstract": "A tongue slows the bar."}
    assert read_path(tmp_path).clean == [
        {"id": "US10000101", "labels": {"cpc": ["E05C3/04", "E05B17/0045"]}},
        {"id": "US10000101", "labels": {"ipc": ["E05C3/04", "E05B17/00"]}},
        {"id": "US10000101", "date": "2018-06-19", "kind": "B2", **text},
    ]
    assert "is not read" not in caplog.text


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("pgpub_id,published_date,application_title\n20170000101,2017-01-05,Pot", "US20170000101"),
        ("pgpub_id,cpc_subclass,cpc_group\n20170000101,A47J,A47J27/21", "US20170000101"),
        ("uuid,patent_id,group_id,subgroup_id\nx,RE47101,A47J,A47J27/21", "USRE47101"),
        ("id,number,country,title,kind\n7654321,7654321,US,Pot,B2", "US7654321"),
        ("patent_number,patent_date,patent_title\nPP12345,2002-01-15,Rose", "USPP12345"),
        ("Country,Number,Kind,Title\nDE,10100101,A1,Pot", "DE10100101A1"),
        ("publn_auth,publn_nr,publn_kind,title\nEP,512345,B1,Pot", "EP0512345"),
        ("Jurisdiction,Publication Number,Title\nKR,1020150010269,Pot", "KR20150010269"),
        ("Country,Number,Kind,Title\nDEU,10100101,A1,Pot", "10100101"),
        ("id,country,title\n10100101,DE,Pot", "10100101"),
        ("Patent ID,Patent Title\n10100101,Pot", "10100101"),
        ("Patent Number,Country,Country,Title\n10100101,DE,FR,Pot", "10100101"),
    ],
)
def test_a_bare_number_gains_its_office_only_where_the_table_tells_it(text, id, read_data):
    assert [record["id"] for record in read_data(text + "\n").clean] == [id]


def test_patentscopes_own_ids_are_not_respelled(read_data, caplog):
    text = (
        ",,,,\nTime:,30.09.2025 22:45:13,,,\nQuery:,FP:(tea),,,\n,,,,\n"
        "Application Id,Application Number,Country,Title,I P C\n"
        "WO2013000101,PCT/BR2013/000101,WO,Pot,A47J 27/21; A47J 36/6\n"
        "JP270000101,2001000101,JP,Lid,A47J 36/06\n"
    )
    found = read_data(text).clean
    assert [record["id"] for record in found] == ["WO2013000101", "JP270000101"]
    assert found[0]["labels"] == {"ipc": ["A47J27/21", "A47J36/06"]}
    assert "Patentscope's own" in caplog.text


def test_patentscopes_publication_numbers_are_preferred(read_data):
    text = (
        "Application Id,Application Number,Publication Number,Country,Title\n"
        "US130000101,13974283,20150000101,US,Pot\nWO2013000101,PCT/1,WO/2013/000101,WO,Lid\n"
    )
    assert read_data(text).ids == ["US20150000101", "WO2013000101"]


def test_classic_espacenet_spreads_citations_over_columns(read_data):
    cited = "Patents cited in the search report,Patents cited during examination,No,"
    cited += "Literature cited by the applicant,Patents used in opposition,Other patent citations,"
    text = f"Title,Publication number,International classification,{cited}\n"
    text += "Pot,KR20140005675 (U); KR200475295 (Y1),A47J,"
    text += "US1377974 (A); USD209526S (S),,,,EP0000001 (A1),,\n"
    (record,) = read_data(text).clean
    assert record["id"] == "KR20140005675U"
    assert record["citations"] == ["US1377974", "USD209526", "EP0000001"]


@pytest.mark.parametrize(
    ("text", "year", "expected"),
    [
        ("19/08/75", "", "1975-08-19"),
        ("8/19/15", "", "2015-08-19"),
        ("19-Aug-15", "", "2015-08-19"),
        ("25/04/13", "2013", "2013-04-25"),
        ("25/04/13", "1913", "1913-04-25"),
        ("30/12/87", "1986", "1987-12-30"),
        ("25/04/13", "", None),
        ("07/12/99", "1999", None),
    ],
)
def test_two_digit_years(text, year, expected):
    assert iso_date(text, year) == expected


def test_other_rows_prove_the_order_of_a_date(read_data):
    found = read_data("id,title,date\na,Pot,07/12/99\nb,Lid,19/08/75\nc,Cup,03/04/05\n").clean
    assert [record["date"] for record in found] == ["1999-12-07", "1975-08-19", "2005-04-03"]


@pytest.mark.parametrize("others", ["", "b,Lid,19/08/75\nc,Cup,08/19/75\n"])
def test_where_they_prove_nothing_the_cause_is_named(others, read_data):
    found = read_data(f"id,title,date\na,Pot,03/04/05\n{others}")
    assert "date" not in found.records[0]
    assert ["two-digit year" in problem.detail for problem in found.problems] == [True]


def test_a_reissue_in_a_table_reads_as_it_now_stands(read_data):
    (record,) = read_data("id,title\na,A .[.wooden.]. .Iadd.steel .Iaddend.drum [1]\n").clean
    assert record["title"] == "A steel drum [1]"
