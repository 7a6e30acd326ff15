import random
from collections import Counter
from copy import deepcopy
from statistics import mean

import numpy as np
from pytest import approx

from learners.evaluation.measures import MEASURES, Case, judge
from learners.evaluation.scoreboard import RECENT_CASES, Scoreboard

NAMES = list("ABCDEFGHIJKL")


def case_of(ranking, selected, true):
    order = np.array([[NAMES.index(label) for label in ranking]], np.int32)
    ids = {label: NAMES.index(label) if label in NAMES else -1 for label in true}
    return Case(order, [selected], ids, NAMES)


def judged(*case):
    return judge([case_of(*case)])[0]


def board_of(cases, board=None, start=0):
    board, judgements = board or Scoreboard(1), judge([case_of(*case) for case in cases])
    for number, judgement in enumerate(judgements, start):
        board.count(judgement, "A", live=True)
        board.remember(str(number), judgement, first=True)
    return board


def random_cases(count):
    rng = random.Random(0)
    unranked = [f"new{n}" for n in range(100)]
    return [
        (
            rng.sample(NAMES, rng.randint(4, 8)),
            rng.randrange(5),
            rng.sample(NAMES + rng.sample(unranked, 2), rng.randint(1, 4)),
        )
        for _ in range(count)
    ]


def reference(cases):
    rows, correct, chosen, wanted = [], Counter(), Counter(), Counter()
    for ranking, count, true in cases:
        hits = [label in true for label in ranking]
        precisions = [mean(hits[: at + 1]) for at, hit in enumerate(hits) if hit]
        rows.append(
            {
                "map": sum(precisions) / len(true),
                "r_precision": sum(hits[: len(true)]) / len(true),
                "p_at_1": hits[0],
                "top_3": any(hits[:3]),
                "f1_document": 2 * sum(hits[:count]) / (count + len(true)),
            }
        )
        correct.update(set(ranking[:count]) & set(true))
        chosen.update(ranking[:count])
        wanted.update(true)
    return {name: mean(row[name] for row in rows) for name in rows[0]} | {
        "cases": len(cases),
        "precision": correct.total() / chosen.total(),
        "recall": correct.total() / wanted.total(),
        "f1_micro": 2 * correct.total() / (chosen + wanted).total(),
        "f1_macro": mean(2 * correct[label] / n for label, n in (chosen + wanted).items()),
    }


def test_two_patents_by_hand():
    # Z was never ranked, and counts as missed.
    found = board_of([("ABCD", 2, "ACZ"), ("ABCD", 1, "D")]).measures(0)["all"]
    assert found.keys() == {"cases", *MEASURES}
    assert found == approx(
        {
            "cases": 2,
            "map": ((1 + 2 / 3) / 3 + 1 / 4) / 2,
            "r_precision": (2 / 3 + 0) / 2,
            "p_at_1": 1 / 2,
            "top_3": 1 / 2,
            "f1_document": (2 / 5 + 0) / 2,
            "precision": 1 / 3,
            "recall": 1 / 4,
            "f1_micro": 2 / 7,
            "f1_macro": (2 / 3) / 5,
        }
    )


def test_windows_match_a_plain_reference():
    cases = random_cases(RECENT_CASES + 200)
    found = board_of(cases).measures(0)
    assert found["all"] == approx(reference(cases))
    assert found["recent"] == approx(reference(cases[200:]))


def test_reading_the_recent_window_along_the_way_changes_nothing():
    cases, board = random_cases(RECENT_CASES + 200), Scoreboard(1)
    for start in range(0, len(cases), 70):
        board_of(cases[start : start + 70], board, start).measures(0)
    assert board.measures(0) == board_of(cases).measures(0)


def test_a_window_is_absent_until_it_has_data():
    board = Scoreboard(1)
    assert board.measures(0) == {}
    board.count(judged("AB", 1, "A"), "A", live=False)
    assert list(board.measures(0)) == ["all"]


def test_an_empty_ranking_scores_zero():
    found = board_of([("", 0, "A")]).measures(0)["all"]
    assert found == {"cases": 1} | dict.fromkeys(MEASURES, 0)


def test_a_label_ranked_twice_is_right_once():
    found = board_of([("AAB", 1, "AB")]).measures(0)["all"]
    assert found["map"] == approx((1 + 2 / 3) / 2)


def test_learners_are_judged_apart_and_one_that_did_not_rank_is_left_out():
    order, selected = np.array([[0, 1], [1, 0], [0, 0]], np.int32), [1, 1, -1]
    board = Scoreboard(3)
    board.count(*judge([Case(order, selected, {"A": 0}, NAMES)]), "A", live=True)
    assert board.measures(0)["all"] == approx(reference([("AB", 1, "A")]))
    assert board.measures(1)["all"] == approx(reference([("BA", 1, "A")]))
    assert board.measures(2) == {}


def test_a_correction_or_retraction_leaves_no_trace():
    first, second, *rest = random_cases(30)
    board, corrected = board_of([first, second, *rest]), (*first[:2], ["B"])
    for number, old, new in (("0", first, judged(*corrected)), ("1", second, None)):
        board.count(judged(*old), "A", live=True, sign=-1)
        board.remember(number, new, first=False)
    board.count(judged(*corrected), "A", live=True)
    clean = board_of([corrected, *rest])
    for window, measures in clean.measures(0).items():
        assert board.measures(0)[window] == approx(measures, abs=1e-12)
    assert np.array_equal(board.groups["A"], clean.groups["A"])


def test_correcting_an_old_patent_does_not_make_it_recent():
    board = board_of([("AB", 1, "A")])
    board.remember("long gone", judged("AB", 1, "B"), first=False)
    assert board.measures(0)["recent"]["cases"] == 1


def test_a_restored_board_goes_on_alike():
    cases, restored = random_cases(RECENT_CASES + 50), Scoreboard(1)
    restored.restore(deepcopy(board_of(cases[:40]).state()))
    assert board_of(cases[40:], restored, 40).measures(0) == board_of(cases).measures(0)


def test_cases_and_boards_from_fewer_learners_count_beside_wider_ones():
    narrow, wide = case_of("AB", 1, "A"), case_of("BA", 1, "A")
    wide = wide._replace(order=np.vstack([wide.order, narrow.order]), selected=[1, 1])
    board = Scoreboard(3)
    board.restore(deepcopy(board_of([("AB", 1, "A")]).state()))
    for number, judgement in enumerate([*judge([narrow, wide]), *judge([narrow])], 1):
        board.count(judgement, "A", live=True)
        board.remember(str(number), judgement, first=True)
    board.remember("0", None, first=False)
    first, second = board.measures(0), board.measures(1)
    assert (first["all"]["cases"], first["all"]["map"], first["recent"]["cases"]) == (4, 0.875, 3)
    assert (second["all"]["cases"], second["all"]["map"], second["all"]["f1_macro"]) == (1, 1, 1)
    assert board.measures(2) == {}
    assert board.groups["A"][:, 0].tolist() == [4, 1, 0]
