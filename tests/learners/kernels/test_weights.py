"""The weight store against a plain matrix."""

import numpy as np
import pytest

from learners.example import Candidates, TermVector
from learners.kernels import cells, products, weights
from learners.kernels.batch import STEP, Batch, Scores
from learners.kernels.candidates import zeros
from learners.kernels.rows import DENSE, LENGTH, WIDEST

TERMS = 40


class WeightStore(weights.WeightStore):
    """Driven one vector at a time."""

    def add(self, x, labels, steps, count):
        def rule(arrays, batch, first):
            shortage = cells.add((*arrays, count), (x.ids, x.values, x.established), labels, steps)
            return shortage == cells.WRITTEN, shortage

        self.run(rule, Batch(np.array([(0, 1, 0, 0, 0, count, count)], STEP), None, None))

    def dot(self, x, count):
        store, out = (self.table, self.pool, zeros(count), count), Scores.empty(1, count + 1)
        terms = x.ids, x.values, x.established
        return Candidates(*products.dot(store, terms, np.zeros(0, np.int32), out, 0))


def vector(terms, values, established=True):
    ids = np.array(terms, np.uint32) * np.uint32(2654435761)
    flags = np.full(len(ids), established)
    return TermVector(ids, np.array(values, np.float32), flags, len(ids), 1)


def matrix_of(store, labels):
    matrix = np.zeros((TERMS, labels), np.float32)
    for term in range(TERMS):
        found = store.dot(vector([term], [1]), labels)
        matrix[term, found.labels] = found.scores
    return matrix


def filled(label_counts, **options):
    """Common terms meet most labels, and rare ones a few."""
    rng, store = np.random.default_rng(0), WeightStore(**options)
    expected = np.zeros((TERMS, label_counts[-1]), np.float32)
    for count in label_counts:
        terms = np.flatnonzero(rng.random(TERMS) < 1 / np.arange(1, TERMS + 1) ** 1.3)
        labels = rng.choice(count, min(count, 6), replace=False).astype(np.int32)
        values, steps = (rng.normal(size=len(each)).astype(np.float32) for each in (terms, labels))
        store.add(vector(terms, values), labels, steps, count)
        expected[np.ix_(terms, labels)] += np.outer(values, steps)
    return store, expected


def dense_rows(store):
    return np.count_nonzero(store.table[:, LENGTH] >= DENSE)


@pytest.mark.parametrize("paired", [False, True])
def test_sparse_and_dense_rows_are_exact_while_labels_appear(paired):
    store, expected = filled(range(1, 700), paired=paired)
    assert 0 < dense_rows(store) < TERMS
    assert np.array_equal(matrix_of(store, 699), expected)
    everything = vector(range(TERMS), np.ones(TERMS))
    assert np.array_equal(store.weights(everything, 300, 699), expected[:, 300])


@pytest.mark.parametrize("paired", [False, True])
def test_past_the_widest_row_only_strong_weights_stay(paired):
    store, expected = filled([*range(1, 700), *[WIDEST + 500] * 300], paired=paired, longest=128)
    found = matrix_of(store, WIDEST + 500)
    assert not dense_rows(store)
    assert np.count_nonzero(found, axis=1).max() == 128
    assert np.abs(found[0][found[0] != 0]).mean() > 1.5 * np.abs(expected[0]).mean()
    assert np.array_equal(found[-1], expected[-1])


@pytest.mark.parametrize("share", [0.8, 0.4, 0.1])
def test_shrinking_meets_its_target_and_drops_the_weakest(share):
    store, expected = filled([600] * 700)
    target = int(store.nbytes * share)
    store.shrink(target)
    found = matrix_of(store, 600)
    assert target / 4 < store.nbytes <= target
    assert np.array_equal(found[found != 0], expected[found != 0])
    for kept, whole in zip(found, expected, strict=True):
        assert np.abs(whole[kept == 0]).max(initial=0) <= np.abs(kept[kept != 0]).min(
            initial=np.inf
        )
    store.add(vector([0], [1]), np.array([7], np.int32), np.ones(1, np.float32), 600)
    assert matrix_of(store, 600)[0, 7] == found[0, 7] + 1


def test_a_large_store_refuses_tiny_weights_and_rare_terms():
    store, label, step = WeightStore(floor=0.1), np.zeros(1, np.int32), np.ones(1, np.float32)
    store.add(vector([1], [0.01], established=False), label, step, 1)
    for first in range(100, 800_000, 100_000):
        store.add(vector(range(first, first + 100_000), np.ones(100_000)), label, step, 1)
    store.add(vector([2, 3], [0.01, 0.5]), label, step, 1)
    store.add(vector([4], [0.5], established=False), label, step, 1)
    assert matrix_of(store, 1)[1:5, 0] == pytest.approx([0.01, 0, 0.5, 0])


def test_among_many_labels_only_those_in_the_rows_are_added_to_the_first():
    store, count = WeightStore(), 250_000
    for term, labels in (1, [7, 200_000]), (2, [200_000, 5000]), (3, [9000]):
        store.add(
            vector([term], [1]),
            np.array(labels, np.int32),
            np.ones(2, np.float32)[: len(labels)],
            count,
        )
    for _ in range(2):
        found = store.dot(vector([1, 2], [0.5, 2]), count)
        assert found.labels.tolist() == [*range(WIDEST), 200_000, 5000]
        assert found.scores[[7, -2, -1]].tolist() == [0.5, 2.5, 2]
        assert found.scores.sum() == 5
