import random

import pytest
from pytest import approx

from learners.evaluation.near_misses import relaxed_average_precision

PARENTS = {"drill": "tool", "saw": "tool", "jigsaw": "saw", "tool": "thing"}


@pytest.mark.parametrize(
    ("ranked", "credit"),
    [("drill", 1), ("tool", 1 / 2), ("saw", 1 / 4), ("thing", 1 / 4), ("jigsaw", 0), ("cat", 0)],
)
def test_credit_halves_with_each_step_up_to_two(ranked, credit):
    # The credit counts twice: as the hit, and in the precision up to it.
    assert relaxed_average_precision([ranked], ["drill"], PARENTS) == approx(credit**2)


def test_a_near_miss_above_a_hit_costs_less_than_a_miss():
    assert relaxed_average_precision(["tool", "drill"], ["drill"], PARENTS) == approx(1.5 / 2)


def test_it_is_average_precision_without_a_tree_and_never_less_with_one():
    rng, labels = random.Random(0), [*PARENTS, "thing", "cat", "dog"]
    for _ in range(200):
        ranking, true = rng.sample(labels, 5), rng.sample(labels, rng.randint(1, 3))
        ranks = [rank for rank, label in enumerate(ranking, 1) if label in true]
        plain = sum(hits / rank for hits, rank in enumerate(ranks, 1)) / len(true)
        assert relaxed_average_precision(ranking, true, {}) == approx(plain)
        assert plain - 1e-9 <= relaxed_average_precision(ranking, true, PARENTS) <= 1


def test_a_loop_in_the_tree_ends():
    assert relaxed_average_precision(["a"], ["b"], {"a": "b", "b": "a"}) == approx(1 / 4)
