"""No path stores or republishes the text of an erased patent."""

import base64
from contextlib import closing

import orjson
import pytest

from daemon.arrivals import Origin, from_bytes
from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.store.folder import Store
from tests.office import BATTERY, patent

SECRET = "xylophonic"
RETURNS = {
    "invalid": ("patent", None, b'{"id": "101", "title": "xylophonic", "version": "2"}'),
    "id as a number": ("patent", None, b'{"id": 101, "title": "xylophonic"}'),
    "cut short": ("patent", None, b'{"id": "101", "title": "xylophonic'),
    "cut short, keyed": ("patent", b"101", b'{"title": "xylophonic'),
    "keyed otherwise": ("patent", b"batch-7", b'{"title": "xylophonic", "id": "101"'),
    "id only in the key": ("patent", b"101", b'{"title": "xylophonic"}'),
    "a table's row": ("patent", None, b"101,xylophonic"),
    "in the label topic": ("label", None, b'{"id": "101", "title": "xylophonic"}'),
    "with a bad symbol": (
        "label",
        None,
        b'{"id": "101", "title": "xylophonic", "labels": {"cpc": ["H01M", "?"]}}',
    ),
}


def from_kafka(office, role, key, raw):
    with Store(office.state, writable=True) as store, closing(Engine(store, queue=True)) as engine:
        engine.start(load_settings())
        engine.ingest([from_bytes(raw, role, Origin("topic", 0, 0), key)])


def originals_to_publish(office):
    with Store(office.state, writable=False) as store:
        letters = [orjson.loads(each.value) for each in store.outbox.after(0)]
    return [base64.b64decode(each["original_base64"] or "") for each in letters]


@pytest.mark.parametrize("erased_first", [True, False])
@pytest.mark.parametrize("record", RETURNS.values(), ids=RETURNS)
def test_a_rejected_copy_keeps_no_text(office, record, erased_first):
    office.take([{"id": "101", "title": SECRET}])
    if erased_first:
        office("erase", "101")
    from_kafka(office, *record)
    if not erased_first:
        office("erase", "101")
    assert not office.holds(SECRET)
    assert originals_to_publish(office) == [b""]


@pytest.mark.parametrize(
    "raw",
    [
        b'{"id": "1010", "title": "kept',
        b'{"id": "102", "citations": ["101"], "title": "kept',
        b'{"id": "102", "citations": [{"id": "101"}], "title": "kept"}',
        b"1010,kept",
    ],
)
def test_another_patents_letter_is_kept(office, raw):
    office.take([patent("101")])
    from_kafka(office, "patent", None, raw)
    office("erase", "101")
    from_kafka(office, "patent", None, raw)
    assert originals_to_publish(office) == [raw, raw]
    assert len(office("dead-letters", "--json").lines) == 2


def test_an_unsent_letter_loses_its_text_even_after_a_retry(office):
    from_kafka(office, *RETURNS["invalid"])
    office("dead-letters", "retry", 1, "--with", office.file([patent("101")]))
    office("erase", "101")
    assert originals_to_publish(office) == [b""]


def test_a_file_and_a_retry_cannot_bring_it_back(office):
    office.take([{"id": "101", "title": SECRET}, {"id": "other"}], status=1)
    office("erase", "101")
    office.take([{"id": "101", "title": SECRET, "version": "2"}], status=1)
    corrected = office.file([{"id": "101", "title": SECRET}])
    assert "erased" in office("dead-letters", "retry", 2, "--with", corrected, status=1).err
    assert not office.holds(SECRET)


def test_the_label_of_a_refused_record_still_counts(office):
    office.take([patent("101")])
    office("erase", "101")
    from_kafka(office, "patent", None, orjson.dumps(patent("101", labels={"cpc": [BATTERY]})))
    assert office.measures()["cases"] == 1
