"""Long synthetic streams, and the rate and memory of the engine in each tenth of one."""

import random
import resource
import string
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.common import LABEL_DELAY, records
from daemon.arrivals import from_files
from daemon.cli.opening import kept_or_temporary
from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.readers import Record

Stream = Iterator[dict[str, Any]]
_FRESH_WORDS, _FRESH_VOCABULARY = 4, 50_000
_KANJI = "電池画像制御装置信号回路光学材料樹脂基板半導体通信車両駆動検出処理化合物製造方法"


class Tenth(NamedTuple):
    patents: int
    rate: int
    resident_mb: int
    peak_mb: int
    models_mb: int


def repeated(corpus: Path, *, labelled: bool) -> Stream:
    """The corpus over and over, with new ids; each round brings words that no other has."""
    chance = random.Random(0)
    for round_ in range(10**6):
        fresh = [
            "".join(chance.choices(string.ascii_lowercase, k=9)) for _ in range(_FRESH_VOCABULARY)
        ]
        for record in records(corpus):
            words = record["abstract"].split()
            for word in chance.choices(fresh, k=_FRESH_WORDS):
                words.insert(chance.randrange(len(words) + 1), word)
            changes = {"id": f"{round_}-{record['id']}", "abstract": " ".join(words)}
            yield record | changes | ({} if labelled else {"labels": None})


def themed(themes: int, labels: int, per_patent: int) -> Stream:
    """Japanese-script patents that visit the themes in turn, the worst case for paging."""
    chance = random.Random(0)
    for number in range(10**9):
        round_, index = divmod(number, themes)
        theme = f"{2 + index // 1000}B{index % 1000:03}"
        own = [(round_ * per_patent + each) % labels for each in range(per_patent)]
        terms = [f"{theme}A{'ABCDEFGH'[each // 99]}{each % 99 + 1:02}" for each in own]
        text = "の".join("".join(chance.choices(_KANJI, k=2)) for _ in range(100))
        yield {"id": f"J{number}", "abstract": text, "themes": [theme], "labels": {"fterm": terms}}


def with_description(stream: Stream, size: int) -> dict[str, Any]:
    """The next patent, with about `size` bytes of the following abstracts as its description."""
    patent, abstracts = next(stream), []
    while size > 0:
        abstracts.append(next(stream)["abstract"])
        size -= len(abstracts[-1].encode())
    return patent | {"description": " ".join(abstracts)}


def tenths(stream: Stream, count: int, *settings: str) -> Iterator[Tenth]:
    arrivals = from_files((Record(each, "stream") for each in islice(stream, count)), LABEL_DELAY)
    with kept_or_temporary(None) as store, closing(Engine(store)) as engine:
        engine.start(load_settings(overrides=settings))
        done, started = 0, time.process_time()
        for _ in engine.ingest_all(arrivals):
            patents = engine.counts()["patents"]
            if patents * 10 // count > done * 10 // count:
                yield Tenth(
                    patents,
                    round((patents - done) / (time.process_time() - started)),
                    round(psutil.Process().memory_info().rss / 1e6),
                    round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6),
                    round(engine.classifier.models.resident_bytes().total() / 1e6),
                )
                done, started = patents, time.process_time()
