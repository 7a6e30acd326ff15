"""Vowpal Wabbit: timed through its own file driver, and scored with labels as late as ours."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.common import (
    DEPTH,
    LABEL_DELAY,
    Cost,
    first_measured,
    mean_average_precision,
    run_module,
)

_RATES = 2, 8, 32
_TUNING_PATENTS = 8000
_USES_OF_AN_EXAMPLE = 40


class Vowpal:
    def __init__(self, mode: str, folder: Path, labels: int) -> None:
        self._mode = mode
        self._folder = folder
        self._labels = labels
        self._train = folder / "train.vw"

    def tuned_rate(self, count: int) -> int:
        return max(_RATES, key=lambda rate: self.accuracy(rate, min(count, _TUNING_PATENTS)))

    def learning_cost(self, rate: int) -> Cost:
        return run_module("vowpalwabbit", *self._options(rate), "-d", self._train)

    def accuracy(self, rate: int, count: int) -> float:
        with self._train.open() as lines:
            measured = islice(lines, first_measured(count), count)
            truths = [set(map(int, line.partition(" ")[0].split(","))) for line in measured]
        rank = self._tree_rankings if self._mode == "plt" else self._flat_rankings
        # In a child, as this process's peak memory would count toward every later one's.
        with ProcessPoolExecutor(1) as child:
            return mean_average_precision(child.submit(rank, rate, count).result(), truths)

    def _options(self, rate: int) -> list[str]:
        options = f"--{self._mode} {self._labels} -b 28 -l {rate} --loss_function logistic --quiet"
        return options.split()

    def _stream(self, count: int) -> Iterator[str]:
        """Ask about each measured patent as it comes, on a line with no labels; teach it later."""
        held: deque[str] = deque()
        with self._train.open() as lines:
            for number, line in enumerate(islice(lines, count)):
                if number >= first_measured(count):
                    yield line[line.index("|") :]
                held.append(line)
                if len(held) > LABEL_DELAY:
                    yield held.popleft()

    def _tree_rankings(self, rate: int, count: int) -> list[Sequence[int]]:
        stream, out = self._folder / "stream.vw", self._folder / "scores"
        with stream.open("w") as file:
            file.writelines(self._stream(count))
        asked = "--top_k", DEPTH, "--probabilities", "-d", stream, "-p", out
        run_module("vowpalwabbit", *self._options(rate), *asked)
        with out.open() as answers:
            return [
                [int(pair.partition(":")[0]) for pair in answer.split(",")]
                for line, answer in zip(self._stream(count), answers, strict=True)
                if line.startswith("|")
            ]

    def _flat_rankings(self, rate: int, count: int) -> list[Sequence[int]]:
        """Old scores pile up in a reused example: the driver prints those, and we want the last."""
        from vowpalwabbit import Workspace

        workspace = Workspace(arg_list=[*self._options(rate), "--probabilities"])
        rankings: list[Sequence[int]] = []
        retired = []
        for number, line in enumerate(self._stream(count)):
            example = workspace.parse(line)
            if line.startswith("|"):
                workspace.predict(example)
                scores = np.array(example.get_scalars()[-self._labels :])
                rankings.append(np.argsort(-scores)[:DEPTH].tolist())
            else:
                workspace.learn(example)
            if number % _USES_OF_AN_EXAMPLE:
                workspace.finish_example(example)
            else:
                retired.append(example)
        return rankings
