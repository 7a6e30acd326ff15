import gzip

import pytest

from daemon.readers import Record
from daemon.readers.tables.symbol_rows import LISTS_THAT_PROVE_WHOLE_ROWS, join_symbol_rows


def sets(found):
    return [(record["id"], record["labels"]["cpc"]) for record in found.clean]


def test_rows_join_however_far_apart_and_however_the_id_is_spelled(read_data):
    others = "".join(f"n{n},B65D\n" for n in range(500))
    found = read_data(f"id,cpc\nUS7654321,H05B\n{others}US 07654321,A47J\nUS7654321,H05B\n")
    assert sets(found)[0] == ("US7654321", ["H05B", "A47J"])
    assert len(found.records) == 501


@pytest.mark.parametrize(("first", "second"), [("Pot", "Pot"), ("Pot", ""), ("", "Pot")])
def test_rows_join_beside_a_text_column(first, second, read_data):
    found = read_data(f"id,title,cpc\na,{first},H05B\nb,Lid,B65D\na,{second},A47J\n")
    assert sets(found) == [("a", ["H05B", "A47J"]), ("b", ["B65D"])]
    assert found.records[0]["title"] == "Pot"


def test_rows_join_beside_another_schemes_repeated_list(read_data):
    (record,) = read_data("id,ipc,cpc\na,H05B;A47J,H05B\na,H05B;A47J,Y02B\n").clean
    assert record["labels"] == {"ipc": ["H05B", "A47J"], "cpc": ["H05B", "Y02B"]}


def test_an_application_and_its_grant_keep_their_own_sets(read_data):
    found = read_data("id,cpc\nEP0512345A1,H05B\nEP0512345B1,A47J\nEP 512345 A1,B65D\n")
    assert sets(found) == [("EP0512345", ["H05B", "B65D"]), ("EP0512345", ["A47J"])]


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("kind", "A1", "B1"),
        ("source", "unit-1", "unit-2"),
        ("confirmed_at", "2020-01-01", "2021-01-01"),
        ("date", "2020-01-01", "2021-01-01"),
        ("title", "Pot", "Better pot"),
    ],
)
def test_rows_of_different_occasions_stay_apart(column, first, second, read_data):
    found = read_data(f"id,{column},cpc\na,{first},H05B\na,{second},A47J\n")
    assert sets(found) == [("a", ["H05B"]), ("a", ["A47J"])]


def test_a_cell_that_lists_symbols_is_a_whole_set(read_data):
    found = read_data("id,cpc\na,H05B;B65D\na,A47J\n")
    assert sets(found) == [("a", ["H05B", "B65D"]), ("a", ["A47J"])]


def test_a_table_of_whole_sets_is_not_held_to_its_end():
    fields = {"kind": "B1", "labels": {"cpc": ["A47J", "H05B"]}}
    rows = (Record({"id": str(n), **fields}, "") for n in range(1000))
    records = join_symbol_rows(rows)
    next(records)
    assert next(rows).fields["id"] == str(LISTS_THAT_PROVE_WHOLE_ROWS)
    assert len(list(records)) == 998


def test_rows_before_the_damage_in_an_archive_go_through(read_data):
    packed = gzip.compress(("id,cpc\n" + "".join(f"n{n},B65D\n" for n in range(9000))).encode())
    found = read_data(packed[:-100])
    assert found.reasons == ["damaged_file"]
    assert len(found.records) > 8000
