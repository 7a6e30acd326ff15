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


def _vowpal(mode: str, folder: Path, count: int, labels: int) -> Entrant:
    say(f"Vowpal Wabbit --{mode}")
    vowpal = Vowpal(mode, folder, labels)
    rate = vowpal.tuned_rate(count)
    time = partial(_whole_process, partial(vowpal.learning_cost, rate), count)
    return Entrant(f"VW --{mode} -l {rate}, learning alone", vowpal.accuracy(rate, count), time)


def _replays(corpus: Path, folder: Path, count: int) -> tuple[Entrant, Entrant]:
    """A label that follows its patent shares its scores; accuracy is measured on late ones."""
    say("patentd replay")
    accuracy, _ = common.replayed_map(corpus, folder, "subclass")
    prompt = partial(run_module, "daemon", "replay", corpus)
    late = partial(prompt, "--label-delay", LABEL_DELAY)
    return (
        Entrant("patentd replay, from raw JSON", None, partial(_whole_process, prompt, count)),
        Entrant("the same, labels late", accuracy, partial(_whole_process, late, count)),
    )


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


def _in_turns(entrants: list[Entrant]) -> dict[Entrant, list[Timing]]:
    """A shared machine's speed drifts, so each round times every entrant."""
    timings: dict[Entrant, list[Timing]] = {each: [] for each in entrants}
    for number in range(_ROUNDS):
        say(f"Timing, round {number + 1} of {_ROUNDS}")
        for entrant, own in timings.items():
            own.append(entrant.time())
    return timings


def _print_ratio(name: str, ours: list[Timing], *theirs: list[Timing]) -> None:
    rounds = zip(ours, *theirs, strict=True)
    ratios = [own.rate / max(peer.rate for peer in peers) for own, *peers in rounds]
    print(f"{name:<52}{median(ratios):6.1f}x  ({min(ratios):.1f} to {max(ratios):.1f})")


def main() -> None:
    corpus = common.corpus_of(common.corpus_argument(__doc__).parse_args())
    common.warm_kernels()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count, labels = map(int, run_module("benchmarks.features", corpus, folder).output.split())
        oaa, plt = (_vowpal(mode, folder, count, labels) for mode in ("multilabel_oaa", "plt"))
        replay, late = _replays(corpus, folder, count)
        alone = [_one_learner(learner, folder) for learner in _LEARNERS]
        river = _timed_once("River TFIDF and PAClassifier, first 1,000", "river", corpus)
        svm = _timed_once("LinearSVC, trained once", "linear_svc", folder)
        timings = _in_turns([late, replay, oaa, plt, *alone, svm, river])
    print(f"{count:,} patents, {labels} subclasses; MAP with labels {LABEL_DELAY:,} late")
    rows = [
        (each.name, each.map, *(round(median(column)) for column in zip(*own, strict=True)))
        for each, own in timings.items()
    ]
    print_table(["", "MAP", "patents/CPU-s", "peak MB"], rows)
    print(f"Ratios within a round: the median of {_ROUNDS}, and their range")
    for each in alone:
        _print_ratio(f"{each.name} / VW's faster mode", timings[each], timings[oaa], timings[plt])
    _print_ratio("replay / VW --multilabel_oaa", timings[replay], timings[oaa])
    _print_ratio("the same, labels late", timings[late], timings[oaa])
    _print_ratio("replay / River", timings[replay], timings[river])
    stages = run_module("benchmarks.stages", corpus)
    print(f"replay by stage: {stages.output.decode().strip()}")


if __name__ == "__main__":
    main()
