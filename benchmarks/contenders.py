"""The peers that run in Python. Each prints its patents per CPU-second and its MAP."""

import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import features
from benchmarks.common import DEPTH, first_measured, mean_average_precision, records

RIVER_PATENTS = 1000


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
    contenders = {each.__name__: each for each in (linear_svc, river)}
    print(*contenders[sys.argv[1]](Path(sys.argv[2])))
