"""MAP at subclass level with and without the encoder, and what encoding costs.

Each row replays patents through the engine, and judges the published rankings of the last ones.
"""

import argparse
import re
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from benchmarks.common import mean_average_precision, records
from daemon.arrivals import from_files
from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.readers import Record
from daemon.records.messages import parse_label
from daemon.store.folder import Store

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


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
    "ep-titles": Trial("ep-titles", slice(5000), "ipc", 2000, 100),
    "ko-unlabelled": Trial("ko-university", slice(None), "ipc", 979, 0, MULTILINGUAL, "us-latam"),
    "ko-hangul-only": Trial(
        "ko-university", slice(None), "ipc", 979, 0, MULTILINGUAL, "us-latam", without_latin=True
    ),
    "ko-university": Trial("ko-university", slice(None), "ipc", 490, 0, MULTILINGUAL),
}


def measure(data: Path, trial: Trial, overrides: list[str]) -> tuple[float, float]:
    """Return the MAP, and the patents that were replayed in a CPU-second."""
    own = [*records(data / f"{trial.corpus}.jsonl.gz")][trial.part]
    for record in own if trial.without_latin else ():
        record |= {name: re.sub("[A-Za-z]+", "", record[name]) for name in ("title", "abstract")}
    stream: list[dict[str, Any]] = own
    if trial.after:
        stream = [*records(data / f"{trial.after}.jsonl.gz"), *(r | {"labels": {}} for r in own)]
    task = {"scheme": trial.scheme, "level": "subclass", "lang": "any"}
    settings = load_settings(None, ["output.top=100", *overrides], stored={"tasks": {"t": task}})
    arrivals = from_files((Record(each, "") for each in stream), trial.label_delay)
    rankings = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(Path(folder), writable=True, durable=False) as store,
        closing(Engine(store)) as engine,
    ):
        engine.start(settings)
        engine.warm_up()
        started = time.process_time()
        for batch in engine.ingest_all(arrivals):
            for message in map(orjson.loads, batch.predictions):
                rankings[message["id"]] = [e["label"] for e in message["tasks"]["t"]["ranking"]]
        rate = len(stream) / (time.process_time() - started)
    scheme, level = settings.all_schemes[trial.scheme], settings.tasks["t"].level
    truths = {
        each["id"]: true
        for each in own[-trial.measured :]
        if (label := parse_label(each).label)
        and (true := scheme.at_level(label.labels[trial.scheme] or [], level))
    }
    return mean_average_precision(map(rankings.__getitem__, truths), [*truths.values()]), rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of the corpora, as NAME.jsonl.gz.")
    parser.add_argument("trials", nargs="*", help=f"Default: {', '.join(TRIALS)}.")
    parser.add_argument("--set", action="append", default=[], help="The task is named t.")
    parser.add_argument("--only-with", action="store_true", help="Skip the runs without it.")
    arguments = parser.parse_args()
    print("| trial | encoder | MAP | patents a CPU-second |\n|---|---|---|---|")
    for name in arguments.trials or TRIALS:
        trial = TRIALS[name]
        for model in ["null", trial.model][arguments.only_with :]:
            found, rate = measure(arguments.data, trial, [*arguments.set, f"encoder.model={model}"])
            print(f"| {name} | {model} | {found:.4f} | {rate:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
