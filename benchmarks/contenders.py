"""The learners that run in Python. Each prints its patents per CPU-second and its MAP."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import features
from benchmarks.common import DEPTH, LABEL_DELAY, first_measured, mean_average_precision, records

RIVER_PATENTS = 1000
_PUBLISHED_RANKS = 10
_BATCH = 64


def one_learner(folder: Path) -> tuple[float, float]:
    """Timed from each patent's own arrays to its ten best labels, ranked just before learning."""
    from learners.batch import Entry, batch_of
    from learners.rankings import best_labels
    from learners.rules.passive_aggressive import PassiveAggressiveRule
    from learners.settings import PassiveAggressiveSettings
    from learners.steps import Lesson

    pairs, label_count = features.load(folder)
    lessons = [Entry(document, True, true.tolist(), 0, Lesson.FIRST) for document, true in pairs]
    first = first_measured(len(pairs))

    def rankings(entries: list[Entry], depth: int) -> Iterator[np.ndarray]:
        rule = PassiveAggressiveRule(PassiveAggressiveSettings())
        for start in range(0, len(entries), _BATCH):
            batch = batch_of(entries[start : start + _BATCH])
            scores = np.empty((len(batch.steps), 1, label_count), np.float32)
            rule.run(batch, scores, 0)
            for at in np.flatnonzero(batch.steps["asks"]).tolist():
                yield best_labels(scores[at, 0], depth)

    late = []
    for number, lesson in enumerate(lessons):
        if number >= first:
            late.append(Entry(lesson.document))
        if number >= LABEL_DELAY:
            late.append(replace(lessons[number - LABEL_DELAY], asks=False))
    ranked = (order.tolist() for order in rankings(late, DEPTH))
    accuracy = mean_average_precision(ranked, [set(each.labels) for each in lessons[first:]])
    started = time.process_time()
    count = sum(1 for _ in rankings(lessons, _PUBLISHED_RANKS))
    return count / (time.process_time() - started), accuracy


def linear_svc(folder: Path) -> tuple[float, float]:
    """Trained once on all that comes before the measured patents."""
    from scipy.sparse import csr_matrix
    from sklearn.svm import LinearSVC

    examples, label_count = features.load(folder)
    first, truths = first_measured(len(examples)), [set(labels.tolist()) for _, labels in examples]
    ids = np.concatenate([document.ids for document, _ in examples])
    _, columns, frequencies = np.unique(ids, return_inverse=True, return_counts=True)
    values = np.concatenate([document.values for document, _ in examples]).astype(np.float64)
    starts = np.cumsum([0, *(len(document.ids) for document, _ in examples)])
    # A term seen once cannot carry over to another patent.
    matrix = csr_matrix((values, columns, starts))[:, frequencies > 1]
    train, test = matrix[:first], matrix[first:]
    scores, started = (
        np.full((test.shape[0], label_count), -np.inf, np.float32),
        time.process_time(),
    )
    for label in set().union(*truths[:first]):
        model = LinearSVC(C=1, tol=0.1, random_state=0)
        model.fit(train, np.array([label in true for true in truths[:first]]))
        scores[:, label] = model.decision_function(test)
    rate = first / (time.process_time() - started)
    return rate, mean_average_precision(np.argsort(-scores)[:, :DEPTH].tolist(), truths[first:])


def river(corpus: Path) -> tuple[float, float]:
    """Too slow for more than the first patents, so it gets no MAP."""
    from river import feature_extraction, linear_model, multioutput

    first = list(islice(records(corpus), RIVER_PATENTS))
    known = sorted({symbol[:4] for each in records(corpus) for symbol in each["labels"]["cpc"]})
    tfidf = feature_extraction.TFIDF()
    model = multioutput.PerOutputClassifier(linear_model.PAClassifier())
    started = time.process_time()
    for record in first:
        text, true = (
            f"{record['title']} {record['abstract']}",
            {s[:4] for s in record["labels"]["cpc"]},
        )
        tfidf.learn_one(text)
        x = tfidf.transform_one(text)
        model.predict_proba_one(x)
        model.learn_one(x, {label: label in true for label in known})
    return len(first) / (time.process_time() - started), float("nan")


if __name__ == "__main__":
    contenders = {each.__name__: each for each in (one_learner, linear_svc, river)}
    print(*contenders[sys.argv[1]](Path(sys.argv[2])))
