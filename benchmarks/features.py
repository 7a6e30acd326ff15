"""Precompute patentd's default features, so that every learner is timed on the same input."""

import pickle
import sys
from pathlib import Path

import numpy as np

from benchmarks.common import records
from learners.arrays import Ints
from learners.example import TermVector
from learners.features.featurizer import Featurizer
from learners.features.idf import RunningIdf
from learners.settings import FeatureSettings

Examples = list[tuple[TermVector, Ints]]


def load(folder: Path) -> tuple[Examples, int]:
    """Return the examples and the number of labels."""
    examples: Examples = pickle.loads((folder / "examples").read_bytes())
    return examples, 1 + max(int(labels.max()) for _, labels in examples)


def main(corpus: Path, folder: Path) -> None:
    featurizer, idf = Featurizer("en", FeatureSettings()), RunningIdf()
    numbers: dict[str, int] = {}
    examples: Examples = []
    with (folder / "train.vw").open("w") as vowpal:
        for record in records(corpus):
            terms = featurizer.terms({name: record[name] for name in ("title", "abstract")})
            vector = idf.weigh(terms)
            idf.observe(terms)
            labels = sorted(
                {numbers.setdefault(s[:4], len(numbers)) for s in record["labels"]["cpc"]}
            )
            examples.append((vector, np.array(labels, np.int32)))
            pairs = zip(vector.ids.tolist(), vector.values.tolist(), strict=True)
            text = " ".join(f"{term}:{value:.4f}" for term, value in pairs)
            vowpal.write(f"{','.join(map(str, labels))} | {text}\n")
    (folder / "examples").write_bytes(pickle.dumps(examples))
    print(len(examples), len(numbers))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
