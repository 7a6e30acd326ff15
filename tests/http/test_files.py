"""A portfolio: `patentd open`, files over HTTP, and the sheet that comes back."""

import csv
import io

import pytest
from openpyxl import load_workbook

from daemon.http.routes.files import MAX_FILE_BYTES
from scripts.harness import Daemon, patentd
from scripts.synthetic import TOPICS
from tests.http.conftest import client_of
from tests.office import BATTERY, PUMP

HEADER = ["Publication Number", "Title", "Our note"]
FIRST = [[f"US 9,000,{n:03} B2", TOPICS[(PUMP, BATTERY)[n % 2]], f"note {n}"] for n in range(12)]


def as_csv(rows, header=HEADER):
    csv.writer(text := io.StringIO()).writerows([header, *rows])
    return text.getvalue().encode()


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opened")
    (folder / "search.csv").write_bytes(as_csv(FIRST))
    with Daemon("open", "search.csv", cwd=folder) as daemon, client_of(daemon) as client:
        daemon.until(lambda: f"Open {daemon.url}/ in a browser" in daemon.log)
        yield client, folder / "state"


def send(client, body, name="next.csv", **more):
    return client.post("/v1/files", params={"name": name, **more}, content=body)


def test_from_a_search_export_to_the_sheet_with_labels(opened):
    client, state = opened
    for row, topic in zip(FIRST[:4], ("Pumps", "Cells") * 2, strict=True):
        label = {"id": row[0], "labels": {"labels": [topic]}}
        assert client.post("/v1/labels", json=label).status_code == 202
    later = [*FIRST[6:], ["US9100000B2", TOPICS[PUMP], "=new"], ["", "no id", ""]]
    read = send(client, as_csv(later), name="../../next.csv").json()
    assert [read[key] for key in ("rows", "patents", "new", "rejected")] == [8, 7, 1, 1]
    assert read["rejections"][0]["where"] == "next.csv:9"
    download = client.get("/page/export", params={"original": True, "format": "xlsx"})
    header, *rows = load_workbook(io.BytesIO(download.content)).active.values
    assert list(header) == [*HEADER, "labels", "labels_status", "labels_probability"]
    assert [list(row[:3]) for row in rows] == [*FIRST, later[-2]]
    assert [row[3] for row in rows] == ["Pumps", "Cells"] * 6 + ["Pumps"]
    assert [row[4] for row in rows] == ["confirmed"] * 4 + ["suggested"] * 9
    assert all(0 < row[5] <= 1 for row in rows[4:])
    assert not list(state.glob("scratch/**/*.csv"))
    printed = patentd("status", "--state", state)
    assert "labels: 4 labelled, 9 waiting" in printed and "0.0000" not in printed


def test_a_dry_run_shows_the_columns_and_the_user_can_change_them(opened):
    client, _ = opened
    body = as_csv([["case 1", "a pump seal"]], ["Akte", "Worum"])
    read = send(client, body, dry_run=True).json()
    assert read["problem"] and {"id", "title", "labels"} <= {*read["fields"]}
    assert read["columns"][1] == {"header": "Worum", "field": "title", "sample": "a pump seal"}
    assert send(client, body).status_code == 422
    read = send(client, body, dry_run=True, column=["id=Akte", "title=Worum"]).json()
    assert (read["problem"], read["new"], read["columns"][1]["field"]) == (None, 1, "title")
    assert client.get("/v1/patents/case 1").status_code == 404
    assert "no field" in send(client, body, column="colour=Akte").json()["detail"]


def test_an_empty_or_oversized_file_is_refused(opened):
    client, _ = opened
    assert send(client, b"").status_code == 422
    pieces = (bytes(2**20) for _ in range(MAX_FILE_BYTES // 2**20 + 1))
    assert send(client, pieces).status_code == 413
