"""Memory and time of the search by vector, as random vectors fill the index."""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from daemon.cli.terminal import print_table
from daemon.neighbours import Neighbours
from learners.example import Example, TermVector

_DIMENSIONS, _QUERIES = 384, 100
_NO_TERMS = TermVector.of(np.zeros(0, np.uint32), np.zeros(0, np.float32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patents", type=int, default=2_000_000)
    count, random, rows = parser.parse_args().patents, np.random.default_rng(0), []

    def example() -> Example:
        vector = random.standard_normal(_DIMENSIONS, np.float32)
        return Example(_NO_TERMS, vector / np.linalg.norm(vector), "en")

    with tempfile.TemporaryDirectory() as folder:
        index = Neighbours(Path(folder), lambda _, symbol: [symbol])
        for seq, key in enumerate(random.integers(2**63, size=count), 1):
            index.put(int(key), seq, "en", _NO_TERMS, example().vector, {"own": ["a"]}, new=True)
            if seq in (count // 8, count // 2, count):
                index.voters(example(), -1, [("own", ())])
                started = time.process_time()
                for _ in range(_QUERIES):
                    index.voters(example(), -1, [("own", ())])
                each = (time.process_time() - started) / _QUERIES
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
                rows.append([seq, round(each * 1000), round(peak / 1e6)])
    print_table(["indexed", "ms a search", "peak MB"], rows)


if __name__ == "__main__":
    main()
