"""Erasure and dead letters."""

import base64
from contextlib import closing

import numpy as np

from daemon.engine.admin import erasure
from daemon.engine.durability.recovery import loaded
from daemon.records.messages import parse_patent
from daemon.store.folder import Store
from scripts.synthetic import corpus
from tests.engine.durability.live import expire_all_text, opened, send
from tests.office import label, patent

SECRET = "xylophonic"


def test_erase_removes_the_text_and_what_was_learned_from_it(new_office):
    office, without = new_office(), new_office()
    withdrawn = {"id": "w", "title": SECRET, "labels": {"cpc": ["C07D1/00"]}}
    broken = {"id": "w", "title": SECRET, "version": "second"}
    office.take([*corpus(20), withdrawn, broken, *corpus(20, 1, "Q")], status=1)
    without.take([*corpus(20), *corpus(20, 1, "Q")])
    assert office.holds(SECRET)
    assert "learned again" in office("erase", "w").out
    assert not office.holds(SECRET)
    office("verify")
    assert office.digest == without.digest


def snapshots_that_know(office, word):
    """Return the positions of the snapshots whose index or idf has the word."""
    indexed, counted = [], []
    with Store(office.state, writable=False) as store:
        for snapshot in reversed(store.snapshots.newest_first()):
            with closing(loaded(store, store.metadata.current_epoch(), snapshot)) as classifier:
                asked = parse_patent({"id": "new", "lang": "en", "title": word}).patent
                terms = classifier.terms_of(asked)
                example = classifier.preview(asked, terms, None)
                if classifier.neighbours.voters(example, 0, [("cpc", ())])[0][0].cosines.size:
                    indexed.append(snapshot.seq)
                if any(
                    np.isin(terms.ids, each).any() for each in classifier.idf["en"].state().values()
                ):
                    counted.append(snapshot.seq)
    return indexed, counted


def test_no_snapshot_keeps_it_in_its_index_or_after_the_repair_at_all(office):
    office.take(corpus(10))
    office.take([{"id": "w", "lang": "en", "title": SECRET, "labels": {"cpc": ["C07D1/00"]}}])
    assert snapshots_that_know(office, SECRET) == ([22], [22])
    with opened(office) as engine:
        engine.erase("w")
        assert engine.repair_status()["erased"] == 1
    assert snapshots_that_know(office, SECRET) == ([], [23])
    office("verify")
    with opened(office) as engine:
        engine.finish_repair()
        assert engine.store.metadata.base is None
    assert snapshots_that_know(office, SECRET) == ([], [])


def test_the_checkpoint_that_retention_needs_is_kept_without_it(office, new_office, monkeypatch):
    office.take([*corpus(10), {"id": "w", "lang": "en", "title": SECRET} | label("w", "C07D1/00")])
    expire_all_text(office, monkeypatch)
    assert "cannot unlearn" in office("erase", "w").out
    assert snapshots_that_know(office, SECRET)[0] == []
    with opened(office) as engine:
        send(engine, [patent("x"), label("x", "A01L1/00"), label("x")])
        assert "learned again" in engine.finish_repair()
    assert snapshots_that_know(office, SECRET)[0] == []
    assert office.status["tasks"]["cpc"]["labels_learned"] == 11
    office("verify")


def test_an_erasure_during_a_rebuild_reaches_the_new_model(office, monkeypatch):
    from daemon.engine import engine as facade

    office.take([*corpus(10), {"id": "w", "lang": "en", "title": SECRET} | label("w", "C07D1/00")])
    retrain = facade.retrain

    def overtaken(*arguments):
        snapshot = retrain(*arguments)
        with opened(office) as engine:
            engine.erase("w")
        return snapshot

    monkeypatch.setattr(facade, "retrain", overtaken)
    office("rebuild")
    assert snapshots_that_know(office, SECRET)[0] == []
    assert office.status["repair"]["erased"] == 1
    office("verify")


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


def test_any_spelling_of_the_number_erases_it(office):
    office.take([patent("US7654321", title=SECRET)])
    assert "Erased US7654321" in office("erase", "US 7,654,321 B2").out
    office.take([patent("US-7654321-B2", title=SECRET)], status=1)
    assert not office.holds(SECRET)


def test_text_that_an_earlier_release_left_under_another_spelling_goes(office, monkeypatch):
    office.take([patent("US8000003B2"), patent("US 8,000,003", title="zorblax valve")])
    with monkeypatch.context() as release:
        drop = erasure.drop_text
        release.setattr(erasure, "drop_text", lambda s, every, *rest: drop(s, every[:1], *rest))
        office("erase", "US8000003B2")
    assert office.holds("zorblax")
    office.take([])
    assert not office.holds("zorblax")
    office("verify")
