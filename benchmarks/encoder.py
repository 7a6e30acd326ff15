"""MAP at subclass and subgroup level with and without an encoder, and what encoding costs.

Each row replays patents through the engine, and judges the published rankings of the last ones.
"""

import argparse
import re
import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import psutil

from benchmarks.common import mean_average_precision, records
from daemon.arrivals import from_files
from daemon.config import load_settings
from daemon.encoder.encoder import Encoder
from daemon.encoder.passage import passage
from daemon.engine.engine import Engine
from daemon.readers import Record
from daemon.records.messages import Patent, parse_label
from daemon.store.folder import Store

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TASKS: dict[str, dict[str, Any]] = {
    "subclass": {"level": "subclass"},
    "subgroup": {"level": "subgroup", "hierarchical": True},
}
_TIMED_PATENTS = 150


class Trial(NamedTuple):
    corpus: str
    part: slice
    scheme: str
    measured: int
    label_delay: int
    model: str = ENGLISH
    after: str | None = None
    """A corpus to learn first. The trial's own labels are then withheld."""
    without_latin: bool = False
    """Korean patents carry their English title, which would help the learners on words."""


TRIALS = {
    "us-grants": Trial("us-grants", slice(-30_000, None), "cpc", 5000, 1000),
    "us-latam": Trial("us-latam", slice(None), "ipc", 5601, 100),
    "us-latam-start": Trial("us-latam", slice(4000), "ipc", 2000, 100),
    "ep-titles": Trial("ep-titles", slice(5000), "ipc", 2000, 100),
    "ko-unlabelled": Trial("ko-university", slice(None), "ipc", 979, 0, MULTILINGUAL, "us-latam"),
    "ko-hangul-only": Trial(
        "ko-university", slice(None), "ipc", 979, 0, MULTILINGUAL, "us-latam", without_latin=True
    ),
    "ko-university": Trial("ko-university", slice(None), "ipc", 490, 0, MULTILINGUAL),
}


def measure(data: Path, trial: Trial, overrides: list[str]) -> list[float]:
    """Return the MAP of each of `TASKS`. They share a state, so a patent is encoded once."""
    own = [*records(data / f"{trial.corpus}.jsonl.gz")][trial.part]
    for record in own if trial.without_latin else ():
        record |= {name: re.sub("[A-Za-z]+", "", record[name]) for name in ("title", "abstract")}
    stream: list[dict[str, Any]] = own
    if trial.after:
        stream = [*records(data / f"{trial.after}.jsonl.gz"), *(r | {"labels": {}} for r in own)]
    tasks = {name: {"scheme": trial.scheme, "lang": "any", **task} for name, task in TASKS.items()}
    settings = load_settings(None, ["output.top=100", *overrides], stored={"tasks": tasks})
    arrivals = from_files((Record(each, "") for each in stream), trial.label_delay)
    rankings = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(Path(folder), writable=True, durable=False) as store,
        closing(Engine(store)) as engine,
    ):
        engine.start(settings)
        for batch in engine.ingest_all(arrivals):
            for message in map(orjson.loads, batch.predictions):
                for name, entry in message["tasks"].items():
                    rankings[message["id"], name] = [each["label"] for each in entry["ranking"]]
    scheme, found = settings.all_schemes[trial.scheme], []
    for name, task in settings.tasks.items():
        truths = {
            (each["id"], name): true
            for each in own[-trial.measured :]
            if (label := parse_label(each).label)
            and (true := scheme.at_level(label.labels[trial.scheme] or [], task.level))
        }
        found.append(mean_average_precision(map(rankings.__getitem__, truths), [*truths.values()]))
    return found


def cost(data: Path, model: str) -> tuple[float, float]:
    """Return the patents that the model encodes in a CPU-second, and its process's peak in MB."""
    patents = islice(records(data / "us-latam.jsonl.gz"), 5000, 5000 + _TIMED_PATENTS)
    texts = [passage(Patent.model_validate(each)) for each in patents]
    encoder, here = Encoder.of(model), psutil.Process()

    def seconds() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in (here, *here.children()))

    started = seconds()
    encoder.vectors(texts)
    rate = len(texts) / (seconds() - started)
    statuses = "".join(Path(f"/proc/{each.pid}/status").read_text() for each in here.children())
    return rate, max(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of the corpora, as NAME.jsonl.gz.")
    parser.add_argument("trials", nargs="*", help=f"Default: {', '.join(TRIALS)}.")
    parser.add_argument("--model", action="append", help="Default: null, and the trial's own.")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--cost", metavar="MODEL", help="Only measure this model's cost.")
    arguments = parser.parse_args()
    if arguments.cost:
        rate, megabytes = cost(arguments.data, arguments.cost)
        print(f"{rate:.1f} patents a CPU-second, in a process of up to {megabytes:,.0f} MB")
        return
    print(f"| trial | encoder | {' | '.join(TASKS)} |\n|---|---|---|---|")
    for name in arguments.trials or TRIALS:
        trial = TRIALS[name]
        for model in arguments.model or ["null", trial.model]:
            found = measure(arguments.data, trial, [*arguments.set, f"encoder.model={model}"])
            print(f"| {name} | {model} |", *(f"{each:.4f} |" for each in found), flush=True)


if __name__ == "__main__":
    main()
