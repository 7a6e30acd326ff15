"""Omikuji at its defaults, trained once on patentd's features of all but the last patents."""

import os
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

import omikuji

from benchmarks.common import DEPTH, mean_average_precision, records
from daemon.schemes import OFFICIAL
from learners.features.featurizer import Featurizer
from learners.features.idf import RunningIdf
from learners.settings import FeatureSettings

Features = list[tuple[int, float]]


def _examples(corpus: Path, name: str) -> tuple[list[tuple[Features, set[int]]], int, int]:
    """Return the examples, and the numbers of features and of subgroups."""
    scheme, featurizer, idf = OFFICIAL[name], Featurizer("en", FeatureSettings()), RunningIdf()
    patents = [(featurizer.terms(each), each["labels"][name]) for each in records(corpus)]
    frequencies: Counter[int] = Counter()
    for terms, _ in patents:
        idf.observe(terms)
        frequencies.update(terms.ids.tolist())
    # A term seen once cannot carry over to another patent.
    columns = {term: at for at, term in enumerate(t for t, n in frequencies.items() if n > 1)}
    examples, numbers = [], dict[str, int]()
    for terms, symbols in patents:
        x = idf.weigh(terms)
        pairs = zip(x.ids.tolist(), x.values.tolist(), strict=True)
        features = sorted((columns[term], value) for term, value in pairs if term in columns)
        true = scheme.at_level(map(scheme.normalise, symbols), "subgroup")
        if features and true:
            examples.append((features, {numbers.setdefault(each, len(numbers)) for each in true}))
    return examples, len(columns), len(numbers)


def main(corpus: Path, scheme: str, last: int, folder: Path) -> None:
    examples, feature_count, label_count = _examples(corpus, scheme)
    last = min(last, len(examples) // 5)
    with (folder / "train.txt").open("w") as file:
        print(len(examples) - last, feature_count, label_count, file=file)
        for features, true in examples[:-last]:
            pairs = " ".join(f"{column}:{value:.4f}" for column, value in features)
            print(",".join(map(str, true)), pairs, file=file)
    examples = examples[-last:]
    # Its progress bar writes a line for each example.
    stderr = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    try:
        model = omikuji.Model.train_on_data(file.name, n_threads=1)
    finally:
        os.dup2(stderr, 2)
    model.init_prediction_thread_pool(1)
    rankings = [[label for label, _ in model.predict(x, top_k=DEPTH)] for x, _ in examples]
    truths = [true for _, true in examples]
    first = fmean(ranking[0] in true for ranking, true in zip(rankings, truths, strict=True))
    precision = mean_average_precision(rankings, truths)
    print(f"\nThe last {last:,}: subgroup MAP {precision:.4f}, P@1 {first:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
