"""An analyst's loop over HTTP: open a search export, then label what the queue puts first.

The analyst is simulated from the data's own labels, and labels a page of ten at a time.

sort    five topics and "other": P@1 on 1,000 patents set aside, and whether the ranges hold
random  the same after labels at random, beside scikit-learn's LinearSVC on the same patents
hunt    one topic, with families: how many are read to find 95% of the relevant, beside ASReview
"""

import argparse
import csv
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np

from benchmarks.common import records
from daemon.records.ids import spell_id
from scripts import synthetic
from scripts.harness import Daemon

PAGE = 10
SET_ASIDE = 1000
RECALL = 0.95
TASK = "labels"
RELEVANT = "positive"

Record = dict[str, Any]
Figures = dict[str, float]


class Analyst:
    def __init__(self, client: httpx.Client, truth: Mapping[str, str]) -> None:
        self._client, self._truth = client, truth
        self.read: list[str] = []
        self.waits: list[float] = []
        """Seconds from a page's last label until today's model had ranked the whole queue."""

    def get(self, path: str, **query: Any) -> Record:
        started = time.monotonic()
        while True:
            found: Record = self._client.get(path, params=query).raise_for_status().json()
            if found["ranked"] == found["indexed"] == 1:
                self.waits.append(time.monotonic() - started)
                return found
            time.sleep(0.05)

    def label(self, ids: Sequence[str]) -> None:
        for each in ids:
            message = {"id": each, "labels": {TASK: [self._truth[each]]}}
            self._client.post("/v1/labels", json=message).raise_for_status()
        self.read += ids

    def label_a_page(self, order: str, **query: str) -> None:
        page = self.get("/v1/review", order=order, limit=PAGE, **query)
        self.label([each["id"] for each in page["items"]])

    def precision(self, aside: Sequence[Record]) -> float:
        hits = 0
        for at in range(0, len(aside), 200):
            answers = self._client.post("/v1/classify/batch", json=aside[at : at + 200])
            for each in answers.raise_for_status().json():
                ranking = each["tasks"][TASK]["ranking"]
                hits += bool(ranking) and ranking[0]["label"] == self._truth[each["id"]]
        return hits / len(aside)

    def ranges(self, totals: Counter[str]) -> Figures:
        """Set what the daemon says of its progress against the truth."""
        progress, waiting = self.get("/v1/progress"), list[Record]()
        page = self.get("/v1/review", limit=500)
        while True:
            waiting += page["items"]
            if not page["next"]:
                break
            page = self.get("/v1/review", limit=500, cursor=page["next"])
        truth = np.mean([each["selected"][:1] == [self._truth[each["id"]]] for each in waiting])
        accuracy, labels = progress["accuracy"], progress["labels"]
        held = [e["total"]["low"] <= totals[e["label"]] <= e["total"]["high"] for e in labels]
        return {
            "accuracy held by its range": float(accuracy["low"] <= truth <= accuracy["high"]),
            "accuracy's half range": (accuracy["high"] - accuracy["low"]) / 2,
            "accuracy's error": abs(accuracy["estimate"] - float(truth)),
            "totals held by their ranges": sum(held) / len(totals),
        }


@contextmanager
def opened(
    patents: Sequence[Record], truth: Mapping[str, str], settings: Sequence[str]
) -> Iterator[Analyst]:
    with TemporaryDirectory() as folder:
        export = synthetic.write(Path(folder) / "search.jsonl", patents)
        options = "--state", Path(folder) / "state", *(f"--set={each}" for each in settings)
        with (
            Daemon("open", export, *options) as daemon,
            httpx.Client(base_url=daemon.wait_ready().url, trust_env=False, timeout=60) as client,
        ):
            yield Analyst(client, truth)


def landscapes(data: Path, seed: int) -> tuple[list[Record], list[Record], dict[str, str]]:
    patents = list(records(data / "us-landscapes.jsonl.gz"))
    random.Random(seed).shuffle(patents)
    truth = {each["id"]: each["labels"].pop("landscape")[0] for each in patents}
    for each in patents:
        # The daemon answers with its own spelling of a number.
        truth[spell_id(each["id"])] = truth[each["id"]]
    return patents[SET_ASIDE:], patents[:SET_ASIDE], truth


def sort(data: Path, seed: int, settings: Sequence[str]) -> Figures:
    patents, aside, truth = landscapes(data, seed)
    totals, found = Counter(truth[each["id"]] for each in patents), Figures()
    with opened(patents, truth, settings) as analyst:
        for labels in (100, 200, 300):
            while len(analyst.read) < labels:
                analyst.label_a_page("informative")
            seconds = float(np.median(analyst.waits[-5:]))
            figures = analyst.ranges(totals) | {"seconds to rank the queue": seconds}
            figures["P@1"] = analyst.precision(aside)
            found |= {f"{name} at {labels}": value for name, value in figures.items()}
    return found


def at_random(data: Path, seed: int, settings: Sequence[str]) -> Figures:
    (patents, aside, truth), found = landscapes(data, seed), Figures()
    with opened(patents, truth, settings) as analyst:
        for labels in (100, 500):
            analyst.label([each["id"] for each in patents[len(analyst.read) : labels]])
            found[f"P@1 at {labels}"] = analyst.precision(aside)
            if find_spec("sklearn"):
                found[f"LinearSVC's at {labels}"] = linear_svc(patents, labels, aside, truth)
    return found


def linear_svc(
    patents: Sequence[Record], labels: int, aside: Sequence[Record], truth: Mapping[str, str]
) -> float:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    both = *patents, *aside
    texts = [f"{each.get('title')} {each.get('abstract')}" for each in both]
    x = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)
    y = [truth[each["id"]] for each in both]
    # With its defaults it leans to the largest class, and is worse by 0.05 to 0.12.
    model = LinearSVC(fit_intercept=False, class_weight="balanced").fit(x[:labels], y[:labels])
    return float(model.score(x[len(patents) :], y[len(patents) :]))


def hunt(data: Path, seed: int, settings: Sequence[str]) -> Figures:
    with (data / "gold-qubits.tsv").open(encoding="utf-8", newline="") as file:
        rows = [*csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)][1:]
    random.Random(seed).shuffle(rows)
    rows = [row for row in rows if row[3].strip()]
    patents = [{"id": f"row {n}", "family": row[1], "title": row[3]} for n, row in enumerate(rows)]
    truth = {patent["id"]: row[0] for patent, row in zip(patents, rows, strict=True)}
    family_of = {each["id"]: each["family"] for each in patents}
    relevant = {row[1] for row in rows if row[0] == RELEVANT}

    def read_to_find(families: Sequence[str]) -> int | None:
        hits = np.cumsum([each in relevant for each in dict.fromkeys(families)])
        enough = np.flatnonzero(hits >= RECALL * len(relevant))
        return int(enough[0]) + 1 if len(enough) else None

    with opened(patents, truth, settings) as analyst:
        while len({truth[each] for each in analyst.read}) < 2:
            analyst.label_a_page("informative")
        start = [family_of[each] for each in analyst.read]
        while not (read := read_to_find([family_of[each] for each in analyst.read])):
            analyst.label_a_page("likely", label=RELEVANT)
        found = {"families read": read, "seconds to rank the queue": max(analyst.waits[2:7])}
        found |= analyst.ranges(Counter(truth.values()))
    if find_spec("asreview"):
        found["families read with ASReview"] = read_to_find(asreview(patents, relevant, start)) or 0
    return found


def asreview(patents: Sequence[Record], relevant: set[str], start: Sequence[str]) -> list[str]:
    """Its default model, from the same first labels. A record is a family with all its titles."""
    import pandas as pd
    from asreview import ActiveLearningCycle, Simulate
    from asreview.models.models import get_ai_config

    titles: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for each in patents:
        titles[each["family"]][each["title"]] = None
    families = [*titles]
    table = pd.DataFrame({"title": [". ".join(each) for each in titles.values()], "abstract": ""})
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    cycle.n_query = PAGE
    labels = np.array([each in relevant for each in families], int)
    simulation = Simulate(table, labels, cycle, print_progress=False)
    simulation.label([families.index(each) for each in dict.fromkeys(start)])
    simulation.review()
    return [families[number] for number in simulation._results["record_id"]]


def main() -> None:
    parts = {"sort": sort, "random": at_random, "hunt": hunt}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="Holds us-landscapes.jsonl.gz and gold-qubits.tsv.")
    parser.add_argument("--part", choices=parts, action="append", help="Default: all.")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--set", action="append", default=[], help="Such as encoder.model=NAME.")
    arguments = parser.parse_args()
    for name in arguments.part or parts:
        runs = [parts[name](arguments.data, seed, arguments.set) for seed in range(arguments.seeds)]
        print(f"{name}: the mean, and each of {len(runs)} seeds")
        for figure in runs[0]:
            values = [run[figure] for run in runs]
            each = " ".join(f"{value:.3g}" for value in values)
            print(f"  {figure:<36} {np.mean(values):8.3f}   {each}", flush=True)


if __name__ == "__main__":
    main()
