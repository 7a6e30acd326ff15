"""Real files from the offices, checked against plain searches of their raw text."""

import csv
import html
import re

import pytest

from daemon.records.ids import spell_id
from daemon.records.messages import parse_patent

_TITLE = re.compile(r"<(?:invention-title|B542|pat:InventionTitle)[^>]*>(.*?)</", re.DOTALL)
_NUMBER = re.compile(r"<(?:doc-number|B110|pat:PublicationNumber)>\D*0*(\d+)")
_CLASSIFICATION = re.compile(
    r"<(classifications-ipcr|classification-ipc|B510EP|B510|jppat:IPCClassification)[ >].*?</\1>",
    re.DOTALL,
)
_UNSUPPORTED = ("US03937375.greenbook", "US06336130.xml")
_ID_HEADERS = ("文献番号", "Display Key", "Publication Number", "id")
_SCHEME_HEADERS = {"fi": "FI", "ipc": "IPCR Classifications", "cpc": "CPC Classifications"}


@pytest.fixture
def samples(shared):
    return shared / "data" / "office-files"


def bare(text):
    return re.sub(r"\s|<[^>]*>", "", text)


def test_only_the_old_us_formats_are_refused_and_every_record_is_valid(samples, read_path):
    found = read_path(samples)
    assert found.reasons == ["unsupported_format"] * 2
    assert all(name in each.where for name, each in zip(_UNSUPPORTED, found.problems, strict=True))
    assert not [each["id"] for each in found.records if parse_patent(each).rejections]


@pytest.mark.parametrize("office", ["uspto", "epo", "marec", "jpo"])
def test_xml_agrees_with_the_raw_file(office, samples, read_path):
    paths = [path for path in (samples / office).iterdir() if path.name not in _UNSUPPORTED]
    assert paths
    for path in paths:
        documents = re.split(r"\n(?=<\?xml )", path.read_text(encoding="utf-8"))
        for raw, record in zip(documents, read_path(path).clean, strict=True):
            assert _NUMBER.search(raw)[1] in record["id"]
            assert bare(record["title"]) in [html.unescape(bare(t)) for t in _TITLE.findall(raw)]
            assert record["date"].replace("-", "") in raw.replace("-", "")
            assert ("claims" in record) == bool(re.search("<(claims|pat:Claims)[ >]", raw))
            own = re.split("references-cited|field-of-|SearchField", raw)[0]
            listings = [bare(found[0]) for found in _CLASSIFICATION.finditer(own)]
            subclasses = set(re.findall(r"[A-H]\d\d[A-Z](?=\d)", "".join(listings[-1:])))
            assert {symbol[:4] for symbol in record.get("labels", {}).get("ipc", [])} == subclasses
            f_terms = re.findall(r"<(?:jp:f-term|jppat:FtermInformation)>(\w+)", raw)
            assert record.get("labels", {}).get("fterm", []) == f_terms


def test_exports_agree_with_their_rows(samples, read_path):
    paths = list((samples / "csv").iterdir())
    assert paths
    for path in paths:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = (row for row in csv.reader(file) if len(row) > 2)
        for row, record in zip(rows, read_path(path).clean, strict=True):
            cells = dict(zip(header, row, strict=True))
            number = next(filter(None, map(cells.get, _ID_HEADERS)))
            title = next(filter(None, map(cells.get, ("発明の名称", "Title", "title"))))
            assert (record["id"], bare(record["title"])) == (spell_id(number), bare(title))
            for scheme, name in _SCHEME_HEADERS.items():
                written = re.findall(r"[A-HY]\d\d[A-Z]\d+[/:]\d+", bare(cells.get(name, "")))
                symbols = record.get("labels", {}).get(scheme, [])
                assert {re.split("[,@]", symbol)[0] for symbol in symbols} == set(written)


def test_the_gold_standard_reads_with_its_families(shared, read_path):
    path = shared / "data" / "gold-qubits.tsv"
    found = read_path(path, own_schemes={"labels": ""}, columns={"labels": "Class"}).clean
    assert len({record["family"] for record in found}) == 1429
    assert all(record["labels"]["labels"] in (["positive"], ["negative"]) for record in found)


@pytest.mark.parametrize(
    ("name", "relatives"),
    [
        ("uspto/US08930553.xml", {"application": "US13/648029", "related": ["US20140101323"]}),
        ("epo/v1-5-A1.xml", {"application": "EP18877305.5", "related": ["WO2019200885"]}),
        ("marec/EP-1000000-A1.xml", {"application": "EP99203729A", "family": "19768124"}),
        ("jpo/gazette_st36_JP3214154U.xml", {"application": "JP2017003204U"}),
        (
            "jpo/gazette_st96_JP7550342B.xml",
            {"application": "JP2024502854", "related": ["WO2023162418"]},
        ),
    ],
)
def test_xml_names_its_relatives(name, relatives, samples, read_path):
    (record,) = read_path(samples / name).clean
    assert {
        key: record[key] for key in ("family", "application", "related") if key in record
    } == relatives
