"""Memory, time and recall of the search by vector, as synthetic vectors fill the index."""

import argparse
import resource
import tempfile
import time
from pathlib import Path
from statistics import fmean

import numpy as np

from daemon.cli.terminal import print_table
from daemon.neighbours import Neighbours
from learners.example import Example, TermVector

_DIMENSIONS, _SUBJECTS, _QUERIES, _NEAREST = 384, 20_000, 100, 10
_NO_TERMS = TermVector.of(np.zeros(0, np.uint32), np.zeros(0, np.float32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patents", type=int, default=2_000_000)
    rounds, random = parser.parse_args().patents // _SUBJECTS, np.random.default_rng(0)
    subjects = random.standard_normal((_SUBJECTS, _DIMENSIONS), np.float32)

    def one_of_each() -> np.ndarray:
        vectors = subjects + random.standard_normal(subjects.shape, np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    asked, rows = one_of_each()[:_QUERIES].copy(), []
    exact = np.zeros((_QUERIES, rounds), np.float32)
    """A vector's nearest are among those of its own subject."""
    with tempfile.TemporaryDirectory() as folder:
        index = Neighbours(Path(folder), lambda _, symbol: [symbol])
        for done in range(1, rounds + 1):
            vectors = one_of_each()
            exact[:, done - 1] = (asked * vectors[:_QUERIES]).sum(axis=1)
            for seq, vector in enumerate(vectors, (done - 1) * _SUBJECTS):
                key = seq * 0x9E3779B97F4A7C15 % 2**63
                index.put(key, seq, "en", _NO_TERMS, vector, {"own": ["label"]}, new=True)
            if done in (rounds // 8, rounds // 2, rounds):
                rows.append([index.count(), *_measured(index, asked, exact[:, :done])])
    print_table(["indexed", "ms a search", "exact ten in its first 20", "peak MB"], rows)


def _measured(index: Neighbours, asked: np.ndarray, exact: np.ndarray) -> list[float]:
    def found(vector: np.ndarray) -> set[int]:
        nearest = index.nearest(Example(_NO_TERMS, vector), -1, None, (), 2 * _NEAREST)
        return {seq for seq, _ in nearest}

    found(asked[0])
    started = time.process_time()
    answers = [*map(found, asked)]
    each = (time.process_time() - started) / len(asked)
    best = np.argsort(-exact)[:, :_NEAREST] * _SUBJECTS + np.arange(len(asked))[:, None]
    recall = fmean(seq in own for own, seqs in zip(answers, best, strict=True) for seq in seqs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return [round(each * 1000), recall, round(peak)]


if __name__ == "__main__":
    main()
