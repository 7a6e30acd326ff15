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

from daemon.config.task import DEFAULT_TASKS
from daemon.demo.corpus import fetched
from daemon.schemes import OFFICIAL
from daemon.schemes.spelling import cut
from scripts.synthetic import write

LABEL_DELAY = 1000
DEPTH = 100
LEVELS = "subclass", "group", "subgroup"
HELD_OUT = 2000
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


def hierarchical(scheme: str = "cpc", lang: str = "en", titles: Path | None = None) -> list[str]:
    """Return the options for one task, `deep`, from subclass to subgroup."""
    task = f"{{scheme: {scheme}, lang: {lang}, level: subgroup, hierarchical: true}}"
    settings = [f"tasks.deep={task}", *(f"tasks.{name}=null" for name in DEFAULT_TASKS)]
    settings += [f"schemes.{scheme}.files={titles.resolve()}"] if titles else []
    return [f"--set={each}" for each in settings]


def classified(
    state: Path, patents: Sequence[dict[str, Any]], **options: Any
) -> list[dict[str, dict[str, Any]]]:
    """Return a state's answers for patents that it has not seen, each by level."""
    file = write(state.with_suffix(".jsonl"), (each | {"labels": None} for each in patents))
    arguments = "classify", file, "--state", state, "--set=output.top=100"
    answers = []
    for line in run_module("daemon", *arguments, **options).output.splitlines():
        tasks = orjson.loads(line)["tasks"]
        if deep := tasks.get("deep"):
            tasks = deep["levels"] | {"subgroup": deep}
        answers.append({"subclass": tasks["cpc"]} if "cpc" in tasks else tasks)
    return answers


def true_labels(record: dict[str, Any], scheme: str, level: str) -> set[str]:
    official = OFFICIAL[scheme]
    return {*official.at_level([*map(official.normalise, record["labels"][scheme])], level)}


def maps_by_level(
    answers: Sequence[dict[str, dict[str, Any]]], patents: Sequence[dict[str, Any]], scheme: str
) -> dict[str, float]:
    maps = {}
    for level in answers[0]:
        rankings = ([each["label"] for each in answer[level]["ranking"]] for answer in answers)
        truths = (true_labels(each, scheme, level) for each in patents)
        cases = [case for case in zip(rankings, truths, strict=True) if case[1]]
        maps[level] = mean_average_precision(*zip(*cases, strict=True))
    return maps
