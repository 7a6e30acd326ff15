"""The corpus, the protocol and the meters that the benchmarks share."""

import argparse
import gzip
import os
import subprocess
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from daemon.demo.corpus import fetched

LABEL_DELAY = 1000
DEPTH = 100
_MOST_MEASURED = 20_000


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float
    output: bytes


def corpus_argument(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpus", type=Path, help="Labelled records; default: the demo's.")
    return parser


def corpus_of(arguments: argparse.Namespace) -> Path:
    corpus: Path = arguments.corpus or fetched(print)
    return corpus


def records(path: Path) -> Iterator[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        yield from map(orjson.loads, lines)


def first_measured(count: int) -> int:
    return count - min(_MOST_MEASURED, count // 5)


def run_module(*arguments: object, **options: Any) -> Cost:
    """Run `python -m ...` and read its cost from the kernel."""
    started = time.monotonic()
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(cpu, time.monotonic() - started, usage.ru_maxrss * 1024 / 1e6, output)


def warm_kernels() -> None:
    """Compiling happens once for an installation, so no figure includes it."""
    from daemon.demo import EXAMPLES

    run_module("daemon", "replay", EXAMPLES)


def mean_average_precision(
    rankings: Iterable[Sequence[Any]], truths: Sequence[Collection[Any]]
) -> float:
    total = 0.0
    for ranking, true in zip(rankings, truths, strict=True):
        ranks = [rank for rank, label in enumerate(ranking[:DEPTH], 1) if label in true]
        total += sum(hits / rank for hits, rank in enumerate(ranks, 1)) / len(true)
    return total / len(truths)


def replayed_map(corpus: Path, folder: Path, level: str, *settings: str) -> tuple[float, Cost]:
    """Return the served learner's MAP on the measured patents, from its prediction messages."""
    from daemon.schemes.spelling import cut

    out = folder / "predictions.jsonl"
    options = [
        f"--set={each}" for each in (f"tasks.cpc.level={level}", "output.top=100", *settings)
    ]
    cost = run_module(
        "daemon", "replay", corpus, "--label-delay", LABEL_DELAY, "--predictions", out, *options
    )
    symbols = [",".join(each["labels"]["cpc"]) for each in records(corpus)]
    first = first_measured(len(symbols))
    truths = [{cut(symbol, level) for symbol in each.split(",")} for each in symbols[first:]]
    with out.open("rb") as lines:
        answers = (orjson.loads(line) for number, line in enumerate(lines) if number >= first)
        ranked = ([item["label"] for item in each["tasks"]["cpc"]["ranking"]] for each in answers)
        return mean_average_precision(ranked, truths), cost
