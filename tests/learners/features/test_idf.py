from collections import Counter
from copy import deepcopy
from dataclasses import astuple
from math import hypot, log

import numpy as np
from pytest import approx

from learners.features import idf as idf_module
from learners.features.idf import RunningIdf
from learners.features.terms import COUNT_UNIT, Terms


def terms(counts):
    """Even ids are words, and odd ones compounds."""
    ids = sorted(counts)
    hundredths = [round(counts[term] * COUNT_UNIT) for term in ids]
    return Terms(np.array(ids, np.uint32), np.array(hundredths, np.uint16))


def strengths(idf, counts):
    document = idf.weigh(terms(counts))
    return dict(zip(document.ids.tolist(), document.values * document.length, strict=True))


def random_patents(count, vocabulary=3000):
    rng = np.random.default_rng(0)
    ids = rng.choice(2**32, vocabulary, replace=False)
    return [Counter(ids[rng.zipf(1.2, 60) % vocabulary].tolist()) for _ in range(count)]


def test_weights_by_hand():
    idf = RunningIdf()
    idf.observe(terms({2: 5, 4: 1}))
    idf.observe(terms({2: 1}))
    expected = [(1 + log(3)) * log(4 / 3), log(4 / 2), 0.5 * log(4 / 1)]
    document = idf.weigh(terms({2: 3, 4: 1, 6: 0.5}))
    assert document.length == approx(hypot(*expected), rel=1e-5)
    assert document.values == approx(np.array(expected) / hypot(*expected), rel=1e-5)


def test_words_come_first_and_a_rare_compound_is_not_established():
    idf = RunningIdf()
    for counts in [{3: 1, 5: 1}] + [{3: 1}] * 9:
        idf.observe(terms(counts))
    document = idf.weigh(terms({3: 1, 5: 1, 8: 1}))
    assert (document.ids.tolist(), document.words) == ([8, 3, 5], 1)
    assert document.established.tolist() == [True, True, False]


def test_follows_a_plain_count_while_its_table_grows():
    idf, frequency, patents = RunningIdf(), Counter(), random_patents(200)
    for counts in patents:
        idf.observe(terms(counts))
        frequency.update(counts.keys())
    found = strengths(idf, dict.fromkeys(frequency, 1))
    exact = [found[term] == approx(log(202 / (n + 1)), abs=1e-4) for term, n in frequency.items()]
    # A full bucket forgets its rarest term.
    assert np.mean(exact) > 0.98


def test_at_its_ceiling_it_keeps_the_common_terms(monkeypatch):
    monkeypatch.setattr(idf_module, "_MOST_BUCKETS", 16)
    idf = RunningIdf()
    size = idf.nbytes
    for counts in [{2: 1}] * 5 + [{2: 1, 2 * n: 1} for n in range(2, 1000)]:
        idf.observe(terms(counts))
    assert idf.nbytes == size
    assert strengths(idf, {2: 1})[2] == approx(log(1005 / 1004), abs=1e-5)


def test_a_restored_count_goes_on_alike_and_weighing_changes_nothing():
    idf, restored, patents = RunningIdf(), RunningIdf(), random_patents(60)
    for counts in patents[:30]:
        idf.observe(terms(counts))
    restored.restore(deepcopy(idf.state()))
    for counts in patents[30:]:
        idf.weigh(terms(counts))
        idf.observe(terms(counts))
        restored.observe(terms(counts))
    assert strengths(restored, patents[0]) == strengths(idf, patents[0])


def test_no_terms_give_an_empty_document():
    assert len(RunningIdf().weigh(terms({})).values) == 0


def test_a_preview_is_reused_only_when_it_came_true(monkeypatch):
    monkeypatch.setattr(idf_module, "_MOST_BUCKETS", 64)
    monkeypatch.setattr(idf_module, "_HALVING_PATENTS", 50)
    previewing, plain, reused = RunningIdf(), RunningIdf(), []
    for each in map(terms, random_patents(300)):
        preview = previewing.preview(each)
        previewing.observe(each)
        plain.observe(each)
        assert all(map(np.array_equal, astuple(previewing.weigh(each)), astuple(plain.weigh(each))))
        reused.append(previewing.weigh(each) is preview)
    assert 0.2 < np.mean(reused) < 0.9
