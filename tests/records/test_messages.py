import orjson
import pytest

from daemon.arrivals import Origin, from_bytes
from daemon.records import messages

SECRET = "xylophonic"


def arrive(value, role="patent"):
    raw = orjson.dumps(value) if isinstance(value, dict | list) else value
    return from_bytes(raw, role, Origin("test")).parsed


@pytest.mark.parametrize(
    ("role", "value", "reason", "cause"),
    [
        ("patent", None, "tombstone", "no value"),
        ("patent", b'{"id": "x", "title": "xylophonic', "invalid_json", "character"),
        ("patent", b'{"id": "x", "title": "\xff"}', "invalid_json", "UTF-8"),
        ("patent", b'{"id": "x", "title": "\\ud800"}', "invalid_json", "surrogate"),
        ("patent", b"[" * 5000 + b"]" * 5000, "invalid_json", "depth"),
        ("patent", b" " * (messages.MAX_RECORD_BYTES + 1), "too_large", "16,777,216"),
        ("patent", [SECRET], "invalid_json", "expected an object"),
        ("patent", {"title": SECRET}, "invalid_patent", "id"),
        ("patent", {"id": "x" * 257, "title": SECRET}, "invalid_patent", "256"),
        ("patent", {"id": "x", "title": [SECRET]}, "invalid_patent", "title"),
        ("patent", {"id": "x", "title": SECRET, "version": 1.5}, "invalid_patent", "version"),
        ("patent", {"id": "x", "title": " "}, "no_text", "abstract"),
        ("label", {"id": "x"}, "invalid_label", "labels"),
        ("label", {"id": "x", "labels": {"uspc": ["1"]}}, "invalid_label", "schemes"),
        ("label", {"id": "x", "labels": {"cpc": "H01L"}}, "invalid_label", "list"),
        ("label", {"id": "x", "labels": {"cpc": ["H01L"] * 2001}}, "invalid_label", "2000"),
        ("label", {"id": "x", "labels": {"cpc": [7]}}, "invalid_symbol", "string, found a number"),
        ("label", {"id": "x", "labels": {"cpc": [None]}}, "invalid_symbol", "found null"),
        ("label", {"id": "x", "labels": {"cpc": None}}, "invalid_label", "a list for none"),
        (
            "label",
            {"id": "x", "labels": {"cpc": []}, "confirmed_at": "May"},
            "invalid_label",
            "_at",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_names_its_cause_and_quotes_no_text(role, value, reason, cause):
    patent, label, (rejection,) = arrive(value, role)
    assert patent is label is None
    assert rejection.reason == reason
    assert cause in rejection.detail and SECRET not in rejection.detail


def test_a_bad_label_does_not_cost_its_patent():
    patent, label, (rejection,) = arrive({"id": "x", "title": "pump", "labels": ["H01L"]})
    assert (patent.id, label, rejection.reason) == ("x", None, "invalid_label")


@pytest.mark.parametrize(
    ("fields", "lang"),
    [
        ({"title": "LED driver"}, "en"),
        ({"title": "LEDの駆動装置"}, "ja"),
        ({"title": "Насос для воды"}, "ru"),
        ({"title": "pump", "lang": "JA-jp"}, "ja"),
        ({"title": "ポンプ", "lang": " English"}, "en"),
        ({"title": "pump", "lang": "de_AT"}, "de"),
    ],
)
def test_language(fields, lang):
    assert arrive({"id": "x", "unknown key": 1, **fields}).patent.lang == lang
