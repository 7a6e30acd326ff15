"""Rate, memory and accuracy as the stream, the labels or the text grow."""

import gc
import tempfile
import time
from itertools import cycle
from pathlib import Path

from benchmarks import common, streams
from benchmarks.common import run_module
from daemon.cli.main import COLLECT_AFTER
from daemon.cli.terminal import print_table
from daemon.config import Settings, load_settings
from daemon.demo import EXAMPLES
from daemon.records.messages import Patent
from daemon.text.featurizers import Featurizers, TextRecipe
from scripts.synthetic import write

_MILLION = 1_000_000
_CEILING = Settings().memory.ceiling_mb
_WHOLE_DESCRIPTIONS = [f"features.{lang}.description_words=all" for lang in ("en", "ja")]


def million(corpus: Path, _: Path) -> None:
    found = list(streams.tenths(streams.repeated(corpus, labelled=True), _MILLION))
    print_table(streams.Tenth._fields, found)
    print(f"last tenth / second tenth {found[-1].rate / found[1].rate:.2f}; ceiling {_CEILING} MB")


def awaiting(corpus: Path, _: Path) -> None:
    found = streams.tenths(streams.repeated(corpus, labelled=False), _MILLION)
    print_table(streams.Tenth._fields, found)


def themes(*_: Path) -> None:
    """Every label has appeared after 20,000 patents, so memory should be level from there."""
    print_table(streams.Tenth._fields, streams.tenths(streams.themed(2000, 200, 20), 30_000))
    print(f"ceiling {_CEILING} MB")


def ceiling(corpus: Path, folder: Path) -> None:
    rows = []
    for megabytes in (_CEILING, _CEILING // 2, 450):
        setting = f"memory.ceiling_mb={megabytes}"
        accuracy, cost = common.replayed_map(corpus, folder, "subclass", setting)
        rows.append([megabytes, accuracy, round(cost.peak_mb)])
    print_table(["ceiling MB", "MAP", "peak MB"], rows)


def deep(corpus: Path, folder: Path) -> None:
    found = {
        level: common.replayed_map(corpus, folder, level) for level in ("subclass", "subgroup")
    }
    base = found["subclass"][1].cpu_seconds
    print_table(
        ["level", "MAP", "share of the subclass rate", "peak MB"],
        (
            [level, map_, base / c.cpu_seconds, round(c.peak_mb)]
            for level, (map_, c) in found.items()
        ),
    )


def workers(corpus: Path, folder: Path) -> None:
    """Descriptions of 60 KB, strung together from abstracts, stand in for full text."""
    japanese = [each for each in common.records(EXAMPLES) if not each["abstract"].isascii()]
    everything = [f"--set={setting}" for setting in _WHOLE_DESCRIPTIONS]
    rows = []
    for lang, stream in (("en", streams.repeated(corpus, labelled=True)), ("ja", cycle(japanese))):
        long = (streams.with_description(stream, 60_000) | {"id": f"L{n}"} for n in range(2000))
        path = write(folder / f"{lang}.jsonl", long)
        costs = [
            run_module("daemon", "replay", path, "--json", *everything, f"--set=workers={count}")
            for count in (0, 1, 2)
        ]
        same = len({cost.output for cost in costs}) == 1
        rows.append([lang, *(round(cost.wall_seconds) for cost in costs), str(same)])
    print_table(["", "seconds, no workers", "one", "two", "same results"], rows)


def length(*_: Path) -> None:
    """CPU time to featurize a description, and one ten times as long."""
    featurizers = Featurizers(TextRecipe.of(load_settings(overrides=_WHOLE_DESCRIPTIONS), {}))
    for lang, unit in (("en", "a pump seal, "), ("ja", "固体電解質を備える。"), ("ja", "ア")):
        seconds = []
        for size in (1000, 500_000, 5_000_000):
            patent = Patent(id="x", lang=lang, description=unit * (size // len(unit.encode())))
            started = time.process_time()
            featurizers.terms(patent)
            seconds.append(time.process_time() - started)
        print(
            f"{unit!r}: 5 MB in {seconds[2]:.2f} s, {seconds[2] / seconds[1]:.1f}x that of 0.5 MB"
        )


def main() -> None:
    checks = {
        each.__name__: each for each in (million, awaiting, themes, ceiling, deep, workers, length)
    }
    parser = common.corpus_argument(__doc__)
    parser.add_argument("check", choices=checks)
    arguments = parser.parse_args()
    gc.set_threshold(*COLLECT_AFTER)
    common.warm_kernels()
    with tempfile.TemporaryDirectory() as folder:
        checks[arguments.check](common.corpus_of(arguments), Path(folder))


if __name__ == "__main__":
    main()
