import copy
import random
from collections import deque
from typing import NamedTuple

import numpy as np
import pytest

from learners.routing.drift import Signals
from learners.routing.router import FIRST, Cause, Claim, Router
from learners.routing.threshold import Target, Threshold, Verdict

RIGHT, WRONG = Verdict(True, True), Verdict(False, False)


class Population(NamedTuple):
    similarity: float | None = 0.3
    length: int = 100
    errors: float = 1.0
    """How many times as often as it states the model is wrong."""
    boldness: float = 1.0


FAMILIAR, UNLIKE = Population(), Population(similarity=0.2, errors=3)


class Stream:
    def __init__(self, delay=500, audit_share=1.0, target=Target(0.95)):  # noqa: B008
        self.router, self.target, self.delay, self.audit_share = (
            Router(),
            target,
            delay,
            audit_share,
        )
        self._chance, self._position, self._waiting = random.Random(0), 0, deque()

    def take(self, count, population=FAMILIAR, *, labelled=True):
        """Return whether each patent that went unchecked was right."""
        chance, router, unchecked = self._chance, self.router, []
        for _ in range(count):
            self._position += 1
            error = 0.6 * chance.random() ** (4 * population.boldness)
            right = chance.random() > population.errors * error
            verdict = Verdict(right, right and chance.random() > 3 * error)
            similar = (
                population.similarity and chance.lognormvariate(0, 0.4) * population.similarity
            )
            length = int(population.length * chance.lognormvariate(0, 0.3))
            claim = Claim(FIRST, 1 - error, router.admits(self.target, True, FIRST, 1 - error))
            signals = Signals(int(1e4 * (1 - error)), int(1e4 * similar) if similar else -1, length)
            router.note_patent(self._position, signals, [claim])
            unchecked += [verdict.main if self.target.main else right] * claim.unchecked
            if labelled and (not claim.unchecked or chance.random() < self.audit_share):
                self._waiting.append((self._position, claim, verdict))
            while self._waiting and self._waiting[0][0] <= self._position - self.delay:
                position, claim, verdict = self._waiting.popleft()
                router.note_first_label(position)
                router.note_verdict(position, claim, None, verdict, self.target)
        return unchecked

    @property
    def suspension(self):
        return self.router.suspension(self.target)


@pytest.fixture(scope="module")
def _settled():
    stream = Stream()
    stream.take(6000)
    return stream


@pytest.fixture
def stream(_settled):
    return copy.deepcopy(_settled)


def test_a_steady_stream_meets_the_target_with_most_of_the_share_that_it_could(stream):
    unchecked = stream.take(10_000)
    # With the truth known, 80% could go unchecked.
    assert len(unchecked) > 7000 and np.mean(unchecked) >= 0.95
    assert stream.suspension is None


def test_a_model_that_is_never_wrong_is_trusted_after_some_sixty_labels():
    stream = Stream(delay=0)
    assert stream.take(45, Population(errors=0)) == []
    assert stream.suspension is None
    stream.take(55, Population(errors=0))
    assert len(stream.take(100, Population(errors=0))) > 90


def test_the_estimate_is_unbiased_when_only_reviews_and_audits_are_labelled():
    stream, estimates, unchecked = Stream(audit_share=0.02), [], []
    stream.take(20_000)
    for _ in range(60):
        estimates.append(stream.router.estimates(stream.target)[FIRST].precision)
        unchecked += stream.take(1000)
    assert np.mean(estimates) == pytest.approx(np.mean(unchecked), abs=0.01)
    assert len(unchecked) > 36_000 and np.mean(unchecked) >= 0.95


@pytest.mark.parametrize(
    "newcomers",
    [UNLIKE, Population(length=20), Population(length=900), Population(None, boldness=0.2)],
)
def test_unlike_patents_suspend_with_no_label_until_the_familiar_ones_return(stream, newcomers):
    assert len(stream.take(5000, newcomers, labelled=False)) < 40
    assert stream.suspension is Cause.CHANGED
    assert len(stream.take(1000, labelled=False)) > 550
    assert stream.suspension is None


def test_a_slow_change_does_not_creep_into_the_reference(stream):
    for step in range(100):
        stream.take(200, Population(0.3 - step / 1000), labelled=False)
    assert stream.suspension is Cause.CHANGED


def test_it_resumes_on_the_labels_of_the_new_patents(stream):
    before = stream.router.estimates(stream.target)[FIRST].threshold
    unchecked = stream.take(6000, UNLIKE)
    assert len(unchecked) > 2000 and np.mean(unchecked) >= 0.95
    assert stream.suspension is None
    assert stream.router.estimates(stream.target)[FIRST].threshold > before


def test_labels_suspend_it_when_the_patents_look_the_same(stream):
    stream.take(650, Population(errors=1000))
    assert stream.suspension is Cause.MISSED
    assert stream.take(500, Population(errors=1000)) == []


def test_the_target_can_apply_to_the_main_label():
    stream = Stream(target=Target(0.95, main=True))
    unchecked = stream.take(15_000)
    assert 5000 < len(unchecked) < 9000 and np.mean(unchecked) >= 0.95


def test_a_restored_router_goes_on_alike(stream):
    stream.take(100, UNLIKE)
    twin = copy.deepcopy(stream)
    twin.router = Router()
    twin.router.restore(copy.deepcopy(stream.router.state()))
    assert twin.suspension is Cause.CHANGED
    assert twin.take(2000, UNLIKE) == stream.take(2000, UNLIKE) != []


def test_corrections_and_retractions_take_back_what_a_label_showed():
    threshold, target = Threshold(), Target(0.9)
    for position in range(90):
        threshold.note_answer(0.8, unchecked=False)
        threshold.note_verdict(position, 0.8, None, WRONG if position < 30 else RIGHT)
    assert threshold.estimate(target).threshold > 0.95
    for position in range(30):
        threshold.note_verdict(position, 0.8, WRONG, RIGHT if position % 2 else None)
    assert threshold.estimate(target).precision == 1
    assert threshold.estimate(Target(1.0)) is None
