"""States that 68f1013 wrote open whole. format_2/make_states.py says what they hold."""

from collections import Counter

import pytest

from daemon.store.schema import FORMAT
from scripts.synthetic import TOPICS
from tests.compatibility.states import (
    assert_holds,
    both,
    format_of,
    migrate_until_killed,
    rankings,
    unpack,
)
from tests.office import IMAGE, PUMP, label, patent

SCHEMES = {"cpc": "cpc", "deep": "cpc", "tech": "tech", "tech_tree": "tech", "fterm": "fterm"}
# Joining two spellings of a number makes one patent of two, and lets a label meet its ranking.
MOVED_BY_JOINING = ("patents", "patents_awaiting_labels", "labels_awaiting_patents")
JOINED = 2


@pytest.fixture
def old(office, tmp_path, name):
    office.settings = [f"--config={tmp_path / 'settings.yaml'}"]
    return unpack(office, tmp_path, 2, name)


def mean_precisions(answers, truths):
    """Return each task's MAP over the probes."""
    sums, cases = Counter(), Counter()
    for answer, truth in zip(answers, truths, strict=True):
        for (task, _), ranked in rankings(answer).items():
            true = {each[:4] if task == "cpc" else each for each in truth[SCHEMES[task]]}
            ranks = [rank for rank, each in enumerate(ranked, 1) if each in true]
            sums[task] += sum(hits / rank for hits, rank in enumerate(ranks, 1)) / len(true)
            cases[task] += 1
    return {task: sums[task] / cases[task] for task in cases}


def assert_answers_as_well(office, expected, folder):
    answers = office("classify", folder / "probes.jsonl").lines
    found, before = (mean_precisions(a, expected["truth"]) for a in (answers, expected["answers"]))
    assert found.keys() == before.keys() == SCHEMES.keys()
    for task in before:
        assert found[task] >= before[task] - 0.03, task


def assert_as_released(office, expected, folder):
    status, before = office.status, expected["status"]
    for key in ("labels", "labels_too_late", "dead_letters", "paused", "revisions"):
        assert status[key] == before[key]
    for key in MOVED_BY_JOINING:
        assert before[key] - JOINED <= status[key] <= before[key]
    for task, learners in before["measures"].items():
        was, found = learners["ensemble"]["all"], status["measures"][task]["ensemble"]["all"]
        assert found["cases"] == pytest.approx(was["cases"], abs=JOINED)
        assert found["map"] == pytest.approx(was["map"], abs=0.01)
        learned = (each["tasks"][task]["labels_learned"] for each in (status, before))
        assert next(learned) == pytest.approx(next(learned), abs=JOINED)
    assert_answers_as_well(office, expected, folder)
    assert_holds(office("explain", "P70", "--json").json["then"], expected["record"])


@both
def test_it_reads_the_same_before_and_after_its_migration(old, tmp_path):
    for version in (2, FORMAT):
        assert_as_released(old, old.expected, tmp_path)
        old("verify")
        assert format_of(old) == version
        old.take([])


@both
def test_its_backup_restores(old, new_office, tmp_path):
    restored = new_office()
    restored("restore", tmp_path / "backup")
    assert_as_released(restored, old.expected, tmp_path)
    restored("verify")


@both
def test_it_goes_on_learning(old, tmp_path):
    cases = old.measures()["cases"]
    old.take([label("waiting", PUMP), patent("early", IMAGE)])
    old("resume")
    assert old.measures()["cases"] == cases + 2
    old("verify")
    assert_answers_as_well(old, old.expected, tmp_path)


@pytest.mark.parametrize("name", ["busy"])
def test_a_rebuild_answers_as_well_and_without_the_replaced_labels(old, tmp_path):
    old("rebuild")
    assert "equals a replay" in old("verify").out
    assert_answers_as_well(old, old.expected, tmp_path)
    assert not {"A01L", "A01B"} & set(old.ranking(patent("new")))


@both
def test_labels_that_differ_in_case_or_spacing_stay_apart(old):
    topics = {"Cooling": PUMP, "cooling": "A61K9/20", "Energy / Batteries": "H04L9/32"}
    old.take([label("waiting", "cooling", scheme="tech")])
    for expected, topic in topics.items():
        assert old.ranking({"id": "new", "abstract": TOPICS[topic]}, "tech")[0] == expected
    (confirmed,) = old("explain", "waiting", "--json").json["then"]["confirmed"]
    assert confirmed["symbols"] == ["cooling"]


@both
def test_two_spellings_of_a_number_lose_neither_text_nor_labels(old):
    old.take([])
    exported = old("export").lines
    for number, words, symbols in (
        ("8930553", ["signed packets"], ["H04L9/32"]),
        ("9000001", ["ilge pump"], [PUMP, "Cooling"]),
    ):
        rows = str([row for row in exported if number in row["id"].replace(",", "")])
        assert all(each in rows for each in (*words, *symbols))
    assert old.holds("bronze volute") and old.holds("Gland of a bilge pump")


@pytest.mark.parametrize("name", ["erased"])
def test_its_erased_patent_stays_out(old):
    old.take([patent("withdrawn", title="Zorblaxine quenching lozenge")], status=1)
    assert not old.holds("Zorblaxine")


@pytest.mark.parametrize("name", ["erased"])
def test_a_migration_that_is_killed_loses_nothing(old, tmp_path):
    killed = [migrate_until_killed(old, each) for each in ("CREATE", "PRAGMA user_version =")]
    assert any(killed) == (FORMAT > 2)
    migrate_until_killed(old, "COMMIT")
    assert format_of(old) == 2
    old.take([])
    assert format_of(old) == FORMAT
    assert_as_released(old, old.expected, tmp_path)
