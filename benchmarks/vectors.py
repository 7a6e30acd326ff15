"""Memory and search time of the learner `semantic`, as a million synthetic vectors are stored."""

import argparse
import resource
import time

import numpy as np

from daemon.config import Settings
from learners.arrays import Floats
from learners.example import NO_CANDIDATES, Example, TermVector, Update
from learners.labels import Labels
from learners.semantic import SemanticLearner, SemanticSettings

_DIMENSIONS, _SUBJECTS, _LABELS, _QUERIES = 384, 20_000, 650, 200
_NO_TERMS = TermVector.of(np.zeros(0, np.uint32), np.zeros(0, np.float32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patents", type=int, default=SemanticSettings().patents)
    searched = parser.parse_args().patents
    rng, labels = np.random.default_rng(0), Labels()
    subjects = rng.standard_normal((_SUBJECTS, _DIMENSIONS), np.float32)
    ids = labels.intern([str(number) for number in range(_LABELS)])
    learner = SemanticLearner(SemanticSettings(patents=searched), labels)

    def example(subject: int) -> Example:
        vector: Floats = subjects[subject] + rng.standard_normal(_DIMENSIONS, np.float32)
        return Example(_NO_TERMS, vector / np.float32(np.linalg.norm(vector)))

    print(f"The default ceiling is {Settings().memory.ceiling_mb:,} MB.")
    print("| stored | learner, MB | peak RSS, MB | ms to score | first label right |")
    print("|---|---|---|---|---|")
    for stored in range(1, 1_000_001):
        subject = stored % _SUBJECTS
        update = Update(ids[[subject % _LABELS]], stored)
        learner.learn(example(subject), update, NO_CANDIDATES)
        if stored in (100_000, 250_000, 500_000, 1_000_000):
            learner.score(example(0))
            started = time.process_time()
            found = [learner.score(example(each)) for each in range(_QUERIES)]
            each_ms = (time.process_time() - started) / _QUERIES * 1000
            right = np.mean([f.scores.argmax() == at % _LABELS for at, f in enumerate(found)])
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
            size = learner.nbytes / 1e6
            print(f"| {stored:,} | {size:.0f} | {peak:.0f} | {each_ms:.1f} | {right:.0%} |")


if __name__ == "__main__":
    main()
