"""patentd beside Vowpal Wabbit, River and LinearSVC, on one corpus in one run."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import common
from benchmarks.common import LABEL_DELAY, Cost, run_module
from benchmarks.vowpal import Vowpal
from daemon.cli.terminal import print_table, say

_ROUNDS = 3
_MODES = "multilabel_oaa", "plt"
_LEARNERS = "mtc", "passive_aggressive", "arow"


class Timing(NamedTuple):
    rate: float
    peak_mb: float


class Entrant(NamedTuple):
    name: str
    map: float | None
    time: Callable[[], Timing]


def _whole_process(run: Callable[[], Cost], count: int) -> Timing:
    cost = run()
    return Timing(count / cost.cpu_seconds, cost.peak_mb)


def _vowpal(mode: str, folder: Path, count: int, labels: int, *, scored: bool) -> Entrant:
    say(f"Vowpal Wabbit --{mode}")
    vowpal = Vowpal(mode, folder, labels)
    rate = vowpal.tuned_rate(count)
    time = partial(_whole_process, partial(vowpal.learning_cost, rate), count)
    accuracy = vowpal.accuracy(rate, count) if scored else None
    return Entrant(f"VW --{mode} -l {rate}, learning alone", accuracy, time)


def _replay(corpus: Path, folder: Path, count: int, *, scored: bool) -> Entrant:
    say("patentd replay")
    accuracy = common.replayed_map(corpus, folder, "subclass")[0] if scored else None
    run = partial(run_module, "daemon", "replay", corpus, "--label-delay", LABEL_DELAY)
    return Entrant("patentd replay, from raw JSON", accuracy, partial(_whole_process, run, count))


def _one_learner(learner: str, folder: Path) -> Entrant:
    def time() -> Timing:
        cost = run_module("benchmarks.one_learner", "rate", learner, folder)
        return Timing(float(cost.output), cost.peak_mb)

    say(name := f"patentd {learner} alone")
    accuracy = run_module("benchmarks.one_learner", "accuracy", learner, folder)
    return Entrant(name, float(accuracy.output), time)


def _timed_once(name: str, function: str, source: Path) -> Entrant:
    """For a peer so slow that noise cannot change its place."""
    say(name)
    cost = run_module("benchmarks.contenders", function, source)
    rate, accuracy = map(float, cost.output.split())
    return Entrant(name, accuracy if accuracy >= 0 else None, partial(Timing, rate, cost.peak_mb))


def _in_turns(entrants: list[Entrant], rounds: int) -> dict[Entrant, list[Timing]]:
    """A shared machine's speed drifts, so each round times every entrant."""
    timings: dict[Entrant, list[Timing]] = {each: [] for each in entrants}
    for number in range(rounds):
        say(f"Timing, round {number + 1} of {rounds}")
        for entrant, own in timings.items():
            own.append(entrant.time())
    return timings


def _print_ratio(name: str, ours: list[Timing], theirs: list[Timing]) -> None:
    ratios = [own.rate / peer.rate for own, peer in zip(ours, theirs, strict=True)]
    print(f"{name:<52}{median(ratios):6.1f}x  ({min(ratios):.1f} to {max(ratios):.1f})")


def main() -> None:
    parser = common.corpus_argument(__doc__)
    parser.add_argument("--quick", action="store_true", help="Time replay and VW once; no MAP.")
    given = parser.parse_args()
    corpus, scored, rounds = common.corpus_of(given), not given.quick, 1 if given.quick else _ROUNDS
    common.warm_kernels()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count, labels = map(int, run_module("benchmarks.features", corpus, folder).output.split())
        vowpal = [_vowpal(mode, folder, count, labels, scored=scored) for mode in _MODES]
        replay, others = _replay(corpus, folder, count, scored=scored), []
        if not given.quick:
            others = [
                *(_one_learner(learner, folder) for learner in _LEARNERS),
                _timed_once("LinearSVC, trained once", "linear_svc", folder),
                _timed_once("River TFIDF and PAClassifier, first 1,000", "river", corpus),
            ]
        timings = _in_turns([replay, *vowpal, *others], rounds)
    print(f"{count:,} patents, {labels} subclasses; labels {LABEL_DELAY:,} late")
    rows = [
        (each.name, each.map, *(round(median(column)) for column in zip(*own, strict=True)))
        for each, own in timings.items()
    ]
    print_table(["", "MAP", "patents/CPU-s", "peak MB"], rows)
    print(f"Against VW --{_MODES[0]} within a round: the median of {rounds}, and their range")
    for each, own in timings.items():
        _print_ratio(each.name, own, timings[vowpal[0]])


if __name__ == "__main__":
    main()
