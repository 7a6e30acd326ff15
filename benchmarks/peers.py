"""patentd beside Vowpal Wabbit, River and LinearSVC, on one corpus in one run."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks import common
from benchmarks.common import LABEL_DELAY, run_module
from benchmarks.vowpal import Vowpal
from daemon.cli.terminal import print_table, say


class Row(NamedTuple):
    name: str
    map: float | None
    rate: int
    peak_mb: int


def _vowpal(mode: str, folder: Path, count: int, labels: int) -> Row:
    say(f"Vowpal Wabbit --{mode}")
    vowpal = Vowpal(mode, folder, labels)
    rate = vowpal.tuned_rate(count)
    cost = vowpal.learning_cost(rate)
    name, accuracy = f"VW --{mode} -l {rate}, learning alone", vowpal.accuracy(rate, count)
    return Row(name, accuracy, round(count / cost.cpu_seconds), round(cost.peak_mb))


def _contender(name: str, function: str, source: Path) -> Row:
    say(name)
    cost = run_module("benchmarks.contenders", function, source)
    rate, accuracy = map(float, cost.output.split())
    return Row(name, accuracy if accuracy >= 0 else None, round(rate), round(cost.peak_mb))


def _replays(corpus: Path, folder: Path, count: int) -> tuple[Row, Row]:
    """A label that follows its patent shares its scores; accuracy is measured on late ones."""
    say("patentd replay")
    prompt = run_module("daemon", "replay", corpus)
    late = run_module("daemon", "replay", corpus, "--label-delay", LABEL_DELAY)
    accuracy, _ = common.replayed_map(corpus, folder, "subclass")

    def row(name: str, accuracy: float | None, cost: common.Cost) -> Row:
        return Row(name, accuracy, round(count / cost.cpu_seconds), round(cost.peak_mb))

    return row("patentd replay, from raw JSON", None, prompt), row(
        "the same, labels late", accuracy, late
    )


def main() -> None:
    corpus = common.corpus_of(common.corpus_argument(__doc__).parse_args())
    common.warm_kernels()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count, labels = map(int, run_module("benchmarks.features", corpus, folder).output.split())
        oaa = _vowpal("multilabel_oaa", folder, count, labels)
        replay, late = _replays(corpus, folder, count)
        plt = _vowpal("plt", folder, count, labels)
        one = _contender("patentd passive_aggressive alone", "one_learner", folder)
        river = _contender("River TFIDF and PAClassifier, first 1,000", "river", corpus)
        svm = _contender("LinearSVC, trained once", "linear_svc", folder)
    print(f"{count:,} patents, {labels} subclasses; MAP with labels {LABEL_DELAY:,} late")
    print_table(["", "MAP", "patents/CPU-s", "peak MB"], [replay, late, one, oaa, plt, svm, river])
    print(f"one learner / VW's faster mode  {one.rate / max(oaa.rate, plt.rate):.1f}x")
    print(f"replay / VW --multilabel_oaa    {replay.rate / oaa.rate:.1f}x")
    print(f"the same, labels late           {late.rate / oaa.rate:.1f}x")
    print(f"replay / River                  {replay.rate / river.rate:.0f}x")
    stages = run_module("benchmarks.stages", corpus)
    print(f"replay by stage: {stages.output.decode().strip()}")


if __name__ == "__main__":
    main()
