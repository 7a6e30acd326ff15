"""An own scheme: its accuracy beside a batch SVM, and beside the same labels as CPC symbols."""

import random
import tempfile
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

import orjson
import xxhash

from benchmarks.common import (
    LABEL_DELAY,
    corpus_argument,
    corpus_of,
    mean_average_precision,
    records,
    run_module,
)
from daemon.config import Settings

_HELD_OUT = 1000
_SEEDS = range(3)

Records = Sequence[dict[str, Any]]


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("--scheme", help="The corpus's own scheme; without it, rename the CPC.")
    arguments = parser.parse_args()
    if arguments.scheme:
        _beside_svm(list(records(corpus_of(arguments))), arguments.scheme)
        return
    with tempfile.TemporaryDirectory() as folder:
        _renamed(corpus_of(arguments), Path(folder))


def _renamed(corpus: Path, folder: Path) -> None:
    path = folder / "renamed.jsonl"
    with path.open("wb") as out:
        for record in records(corpus):
            hashes = (xxhash.xxh32_hexdigest(each[:4].encode()) for each in record["labels"]["cpc"])
            record["labels"]["tech"] = [f"分野 {each}" for each in hashes]
            out.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    options = "--json", "--label-delay", LABEL_DELAY, *_settings("tech", "cpc")
    measures = orjson.loads(run_module("daemon", "replay", path, *options).output)["measures"]
    for task in "cpc", "tech":
        print(f"{task}: MAP {measures[task]['ensemble']['all']['map']:.4f}")


def _beside_svm(corpus: Records, scheme: str) -> None:
    learners = {
        "patentd": _patentd,
        "LinearSVC": _svm,
    }
    shuffles = [random.Random(seed).sample(corpus, len(corpus)) for seed in _SEEDS]
    print("examples  learner  MAP  P@1  macro F1 of the first label")
    for count, name in product((100, 500, len(corpus) - _HELD_OUT), learners):
        runs = []
        for shuffled in shuffles:
            train, test = shuffled[:count], shuffled[-_HELD_OUT:]
            truths = [each["labels"][scheme] for each in test]
            runs.append(_measures(learners[name](train, test, scheme), truths))
        print(count, name, *(f"{mean(each):.3f}" for each in zip(*runs, strict=True)), sep="  ")


def _patentd(train: Records, test: Records, scheme: str) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as name:
        labelled, new, state = (Path(name, each) for each in ("a.jsonl", "b.jsonl", "state"))
        labelled.write_bytes(b"\n".join(map(orjson.dumps, train)))
        new.write_bytes(b"\n".join(map(orjson.dumps, test)))
        options = "--state", state, *_settings(scheme)
        run_module("daemon", "replay", labelled, *options)
        output = run_module("daemon", "classify", new, "--state", state).output
    answers = (orjson.loads(line)["tasks"][scheme] for line in output.splitlines())
    return [[item["label"] for item in each["ranking"]] for each in answers]


def _svm(train: Records, test: Records, scheme: str) -> list[list[str]]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    def texts(part: Records) -> list[str]:
        return [f"{each.get('title', '')} {each.get('abstract', '')}" for each in part]

    words = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    model = make_pipeline(words, LinearSVC(class_weight="balanced", random_state=0))
    model.fit(texts(train), [each["labels"][scheme][0] for each in train])
    return [
        list(model.classes_[row.argsort()[::-1]]) for row in model.decision_function(texts(test))
    ]


def _measures(rankings: list[list[str]], truths: list[list[str]]) -> tuple[float, ...]:
    from sklearn.metrics import f1_score

    firsts = [ranking[0] for ranking in rankings]
    return (
        mean_average_precision(rankings, truths),
        mean(first in true for first, true in zip(firsts, truths, strict=True)),
        f1_score([true[0] for true in truths], firsts, average="macro"),
    )


def _settings(scheme: str, *kept: str) -> list[str]:
    dropped = [f"tasks.{name}=null" for name in Settings().tasks if name not in kept]
    own = f"schemes.{scheme}={{}}", f"tasks.{scheme}={{scheme: {scheme}, level: full, lang: en}}"
    return [f"--set={each}" for each in (*dropped, *own)]


if __name__ == "__main__":
    main()
