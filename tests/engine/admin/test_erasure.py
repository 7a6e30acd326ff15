"""Erasure and dead letters."""

import base64

from scripts.synthetic import corpus
from tests.office import patent

SECRET = "xylophonic"


def test_erase_removes_the_text_now_and_the_weights_at_the_next_rebuild(new_office):
    office, without = new_office(), new_office()
    withdrawn = {"id": "w", "title": SECRET, "labels": {"cpc": ["C07D1/00"]}}
    broken = {"id": "w", "title": SECRET, "version": "second"}
    office.take([*corpus(20), withdrawn, broken, *corpus(20, 1, "Q")], status=1)
    without.take([*corpus(20), *corpus(20, 1, "Q")])
    assert office.holds(SECRET)
    office("erase", "w")
    assert not office.holds(SECRET)
    office("verify")
    assert office.digest != without.digest
    office("rebuild")
    assert office.digest == without.digest


def test_an_erased_patent_cannot_come_back(office):
    office.take([{"id": "w", "title": SECRET}])
    office("erase", "w")
    assert office.take([{"id": "w", "title": SECRET}], status=1) == []
    assert not office.holds(SECRET)
    assert "no text" in office("erase", "other", status=1).err


def test_a_dead_letter_is_listed_and_retried_once_corrected(office):
    office.take([patent("x", version="two")], status=1)
    (letter,) = office("dead-letters", "list", "--json").lines
    assert b'"two"' in base64.b64decode(letter["original_base64"])
    assert "version" in office("dead-letters").out
    assert "invalid_patent" in office("dead-letters", "retry", status=1).err
    office("dead-letters", "retry", letter["seq"], "--with", office.file([patent("x", version=2)]))
    assert office.status["patents"] == 1
    assert office("dead-letters", "--json").lines == []


def test_another_spelling_of_an_id_is_suggested_and_never_acted_on(office):
    office.take([patent("US7654321", title="xylophonic")])
    for command in ("erase", "explain"):
        assert "did you mean 'US7654321'?" in office(command, "US 7,654,321 B2", status=1).err
    assert office("explain", "US7654321", "--json").json["then"]["title"] == "xylophonic"
