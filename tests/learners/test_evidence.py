import numpy as np
import pytest

from learners.ensemble import evidence
from learners.ensemble.evidence import ACCOMPANIES, BLEND, CANDIDATES, FOLLOWS, SIGNALS
from learners.ensemble.neighbours import SHARES
from learners.store.rows import WIDEST
from learners.store.weights import WeightStore


@pytest.mark.parametrize("width", [1, 32, 45, 3000])
def test_the_blend_weighs_the_trusted_rows_and_the_votes(width):
    rng = np.random.default_rng(width)
    scores, votes = rng.random((4, width), np.float32), rng.random((2, width), np.float32)
    scores[1], trust = np.nan, np.array([0.25, 0, 0.75], np.float32)
    signals = np.empty((SIGNALS, width), np.float32)
    candidates = evidence.choose_candidates(scores, trust, votes, signals)
    blend = 0.5 * votes[SHARES] + 0.25 * scores[0] + 0.75 * scores[2]
    assert np.array_equal(signals[BLEND], blend)
    assert np.array_equal(candidates, np.argsort(-blend, kind="stable")[:CANDIDATES])


def test_company_keeps_nothing_of_an_earlier_patent():
    width, store = WIDEST + 100, WeightStore()
    leader, companion, stranger = candidates = np.array([3, WIDEST + 1, WIDEST + 2], np.int32)
    scratch = store.scratch(evidence.LEADERS, 2, width)
    store.change(evidence.count_company, width, scratch, candidates[:2])
    signals, examples = np.full((SIGNALS, width), 7, np.float32), np.ones(width, np.int32)
    evidence.add_company(store.table, store.pool, scratch, examples, candidates, signals)
    assert signals[ACCOMPANIES, [leader, companion, stranger]].tolist() == [0, 1, 0]
    assert signals[FOLLOWS, [leader, companion, stranger]] == pytest.approx([1 / 9, 1 / 9, 0])
