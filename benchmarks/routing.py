"""How `auto` fares on a steady stream, and when other patents come.

    python -m benchmarks.routing NEWCOMERS.jsonl.gz ...

The task is CPC subclasses, and the newcomers' IPC symbols are taken as CPC.
"""

import gc
import logging
import random
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import orjson

from benchmarks.common import LABEL_DELAY, corpus_argument, corpus_of, first_measured, records
from daemon.arrivals import from_files
from daemon.cli.main import COLLECT_AFTER
from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.readers import Record
from daemon.store.folder import Store

Records = Sequence[dict[str, Any]]

_BACK_FILE, _MIXED, _STEP = 30_000, 10_000, 100
_MAIN = "tasks.cpc.selection.target_label=main", "tasks.cpc.selection.target_precision=0.8"


class Outcome(NamedTuple):
    auto: bool
    right: bool
    main: bool
    newcomer: bool


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("newcomers", nargs="+", type=Path, help="The first is also mixed in.")
    parser.add_argument("--states", type=Path, help="Keep the trained states here, and reuse them.")
    parser.add_argument("--set", action="append", default=[], help="A setting for every run.")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    gc.set_threshold(*COLLECT_AFTER)
    corpus = [_as_cpc(each, "cpc") for each in records(corpus_of(arguments))]
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.states or Path(temporary)
        changes(folder / "back-file", corpus, arguments.newcomers, arguments.set)
        steady(folder / "most", corpus, arguments.newcomers[0], arguments.set)


def changes(state: Path, corpus: Records, paths: Sequence[Path], settings: Sequence[str]) -> None:
    _train(state, corpus[-_BACK_FILE:], settings)
    for path in paths:
        _run(f"{path.name}, labels late", state, _newcomers(path), settings)
        _run(f"{path.name}, no labels", state, _newcomers(path), settings, lambda _: False)


def steady(state: Path, corpus: Records, path: Path, settings: Sequence[str]) -> None:
    first = first_measured(len(corpus))
    _train(state, corpus[:first], settings)
    _run("no change", state, corpus[first:], settings)
    _run("only reviews and audits labelled", state, corpus[first:], settings, lambda auto: not auto)
    _run("main label at 0.8", state, corpus[first:], [*settings, *_MAIN])
    others = _newcomers(path)
    random.Random(0).shuffle(others)
    for name, start, end in (("a fifth", 0.2, 0.2), ("gradual, from none to all", 0, 1)):
        chance, sources = random.Random(0), (iter(corpus[first:]), iter(others))
        shares = (start + (end - start) * at / _MIXED for at in range(_MIXED))
        mixed = [each for p in shares if (each := next(sources[chance.random() < p], None))]
        _run(f"{name}, labels late", state, mixed, settings)
        _run(f"{name}, no labels", state, mixed, settings, lambda _: False)


def _as_cpc(record: dict[str, Any], scheme: str) -> dict[str, Any]:
    text = {name: record.get(name) for name in ("id", "title", "abstract")}
    labels = {"cpc": record["labels"][scheme]}
    return text | {"lang": "en", "labels": labels, "newcomer": scheme == "ipc"}


def _newcomers(path: Path) -> list[dict[str, Any]]:
    found = [_as_cpc(each, "ipc") for each in records(path) if each["labels"].get("ipc")]
    return [each | {"id": f"new-{each['id']}"} for each in found]


def _train(state: Path, patents: Records, settings: Sequence[str]) -> None:
    if state.exists():
        return
    with (
        Store(state, writable=True, durable=False) as store,
        closing(Engine(store, messages=False)) as engine,
    ):
        engine.start(load_settings(None, settings))
        arrivals = from_files((Record(each, "corpus") for each in patents), LABEL_DELAY)
        for _ in engine.ingest_all(arrivals):
            pass
        engine.snapshotter.save()


def _run(
    name: str,
    state: Path,
    patents: Records,
    settings: Sequence[str],
    gets_label: Callable[[bool], bool] = lambda _: True,
) -> None:
    """Continue a copy of the state. `gets_label` is told whether a patent went `auto`."""
    outcomes: list[Outcome] = []
    estimates, suspended = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(shutil.copytree(state, Path(folder, "s")), writable=True, durable=False) as store,
        closing(Engine(store)) as engine,
    ):
        engine.start(load_settings(None, settings))
        for start in range(0, len(patents), _STEP):
            some, messages = patents[start : start + _STEP], []
            for at, record in enumerate(some, start):
                messages.append({**record, "labels": None})
                if at >= LABEL_DELAY and gets_label(outcomes[at - LABEL_DELAY].auto):
                    messages.append(
                        {key: patents[at - LABEL_DELAY][key] for key in ("id", "labels")}
                    )
            arrivals = list(from_files(Record(each, name) for each in messages))
            outcomes += map(_outcome, some, engine.ingest(arrivals).predictions)
            routing = engine.task_reports()["cpc"]["routing"]
            suspended.append(routing["suspended"] is not None)
            first = {} if suspended[-1] else routing["thresholds"].get("en", {}).get("first", {})
            estimates.append(first.get("precision"))
    _print(name, outcomes, fmean(suspended), [each for each in estimates if each is not None])


def _outcome(record: dict[str, Any], prediction: bytes) -> Outcome:
    answer = orjson.loads(prediction)["tasks"]["cpc"]
    answer = answer.get("levels", {}).get("subclass", answer)
    first, true = answer["ranking"][0]["label"], [each[:4] for each in record["labels"]["cpc"]]
    return Outcome(answer["route"] == "auto", first in true, first == true[0], record["newcomer"])


def _print(
    name: str, outcomes: Sequence[Outcome], suspended: float, estimates: Sequence[float]
) -> None:
    auto = [each for each in outcomes if each.auto]
    line = f"{name}: {len(auto):,} of {len(outcomes):,} auto, suspended {suspended:.0%} of the time"
    for kind, newcomer in (("familiar", False), ("newcomers", True)):
        if right := [each.right for each in auto if each.newcomer == newcomer]:
            line += f"; {kind} {right.count(False)} wrong of {len(right):,}"
    if auto:
        line += f"; precision {fmean(each.right for each in auto):.3f}"
        line += f", main {fmean(each.main for each in auto):.3f}"
    print(line + (f", estimated {fmean(estimates):.3f}" if estimates else ""), flush=True)


if __name__ == "__main__":
    main()
