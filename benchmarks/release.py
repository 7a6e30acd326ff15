"""This checkout beside another, such as the last release: first start, rate, MAP and memory."""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.common import Cost, records, run_module
from daemon.cli.terminal import print_table, say
from scripts.synthetic import write

_FIRST_PATENTS = 200
_HERE = Path(__file__).parents[1]


def _replay(checkout: Path, cache: Path, corpus: Path) -> Cost:
    env = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": str(cache)}
    return run_module("daemon", "replay", corpus, "--json", cwd=checkout, env=env)


def _figures(corpus: Path, cost: Cost) -> dict[str, float]:
    name, summary = corpus.name.split(".")[0], orjson.loads(cost.output)
    return {
        f"{name}: patents per CPU-second": summary["patents"] / cost.cpu_seconds,
        f"{name}: peak MB": cost.peak_mb,
    } | {
        f"{name}: MAP of {task}": learners["ensemble"]["all"]["map"]
        for task, learners in summary["measures"].items()
        if learners.get("ensemble")
    }


def _measure(checkout: Path, corpora: list[Path]) -> dict[str, float]:
    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory(prefix="release-") as folder:
        for corpus in corpora:
            first = write(Path(folder, "first.jsonl"), islice(records(corpus), _FIRST_PATENTS))
            # For a later corpus too, since another language has kernels of its own.
            start = _replay(checkout, Path(folder), first)
            figures.setdefault("first replay, empty cache: CPU-seconds", start.cpu_seconds)
            figures |= _figures(corpus, _replay(checkout, Path(folder), corpus))
            say(f"{checkout}: {figures}")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="The other checkout.")
    parser.add_argument("corpora", type=Path, nargs="+", help="Labelled records.")
    arguments = parser.parse_args()
    checkouts, corpora = (arguments.other.resolve(), _HERE), [*map(Path.resolve, arguments.corpora)]
    # At the same time, so that both meet the same load.
    with ThreadPoolExecutor() as threads:
        other, this = threads.map(_measure, checkouts, [corpora] * 2)
    rows = ([name, other[name], this[name], this[name] / other[name]] for name in other)
    print_table(["", "other", "this", "ratio"], rows)


if __name__ == "__main__":
    main()
