import json

import pytest

from daemon.readers import json_files

RECORDS = [{"id": "US 0,001 b2", "title": 'a "{" \\'}, {"id": "b", "labels": {"cpc": ["A47J"]}}]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
@pytest.mark.parametrize("chunk", [1, 2**18])
def test_records_pass_untouched_in_any_layout(text, chunk, read_data, monkeypatch):
    monkeypatch.setattr(json_files, "CHUNK_BYTES", chunk)
    assert read_data(text).clean == RECORDS


def test_a_bad_line_is_placed_and_kept_for_a_dead_letter(read_data):
    found = read_data(LINES + '{"id": "c", "title": "secret\n' + LINES, "in.jsonl")
    (problem,) = found.problems
    assert found.records == RECORDS * 2
    assert problem.where.endswith("in.jsonl:3")
    assert b"secret" in problem.raw and "secret" not in problem.detail


def test_a_bad_item_spoils_only_itself(read_data):
    found = read_data('[{"id": "a"}, {"id": oops}, {"id": "c"}]')
    assert found.ids == ["a", "c"]
    assert found.problems[0].where.endswith("(item 2)")


@pytest.mark.parametrize("lost", [1, 5])
def test_a_cut_off_array_is_reported(lost, read_data):
    assert read_data(json.dumps(RECORDS)[:-lost]).reasons == ["invalid_json"]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrapper", [{"total": 2, "results": RECORDS}, {"id": "request-1", "hits": {"hits": RECORDS}}]
)
def test_messages_in_a_wrapper_are_read(wrapper, indent, read_data):
    assert read_data(json.dumps(wrapper, indent=indent)).clean == RECORDS


ROWS = [
    {"id": "US7654321", "title": "Pot", "ipc": "A47J27/21"},
    {"id": "EP2900218", "title": "Rack", "ipc": "A47L23/20"},
]


@pytest.mark.parametrize(
    "shape",
    [
        ROWS,
        {"granted": ROWS[:1], "pending": ROWS[1:], "facets": [{"title": "Year", "hits": 2}]},
        {key: [row[key] for row in ROWS] for key in ROWS[0]},
        {key: {n: row[key] for n, row in enumerate(ROWS)} for key in ROWS[0]},
        dict(enumerate(ROWS)),
        {"columns": [*ROWS[0]], "index": [0, 1], "data": [[*row.values()] for row in ROWS]},
        {row["id"]: {"title": row["title"], "ipc": row["ipc"]} for row in ROWS},
    ],
    ids=["rows", "groups", "lists", "columns", "index", "split", "by number"],
)
def test_a_table_gives_its_rows_in_any_shape(shape, read_data):
    assert read_data(json.dumps(shape)).clean == [
        {"id": row["id"], "title": row["title"], "labels": {"ipc": [row["ipc"]]}} for row in ROWS
    ]


def test_a_key_that_only_a_late_record_has_is_read(read_data):
    rows = [{"pn": f"US{7000000 + n}", "ti": "Pot"} for n in range(300)]
    rows[250]["abstract"] = "A pot with two walls."
    found = read_data("".join(json.dumps(row) + "\n" for row in rows)).clean
    assert [record["id"] for record in found] == [row["pn"] for row in rows]
    assert found[250]["abstract"] == "A pot with two walls."


def test_an_unknown_object_spoils_no_message(read_data):
    found = read_data('{"colour": "red"}\n' + LINES + '{"colour": "blue"}\n')
    assert (found.records, found.reasons) == ([*RECORDS, {"colour": "blue"}], ["unknown_columns"])


def test_a_patent_with_a_list_of_objects_is_no_wrapper(read_data):
    record = {"id": "a", "title": "Pot", "figures": [{"number": 1}]}
    assert read_data(json.dumps(record)).clean == [record]


def test_lines_ended_by_cr_alone_are_named_as_the_cause(read_data):
    assert "CR alone" in read_data(LINES.replace("\n", "\r")).problems[0].detail


def test_a_line_over_the_limit_is_reported_and_skipped(read_data):
    found = read_data(json.dumps({"id": "a", "title": "x" * 2**24}) + "\n" + LINES)
    assert (found.records, found.reasons) == (RECORDS, ["too_large"])
