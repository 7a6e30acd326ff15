"""Write the archives in this folder with the release f171019. All text is invented.

mkdir /tmp/release && git archive f171019 | tar -x -C /tmp/release
PYTHONPATH=/tmp/release .venv/bin/python tests/compatibility/format_1/make_states.py
"""

import json
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from unittest import mock

from scripts.synthetic import TOPICS, corpus, write

HERE = Path(__file__).resolve().parent
BATTERY, PUMP, IMAGE, TABLET = list(TOPICS)[:4]
TERMS = {"AA01": "画像の輪郭を抽出する", "AA02": "画像の雑音を除去する", "BB01": "色を補正する"}
THEMES = ["5B057", "4C083"]
PROBES = [
    *({"id": symbol, "abstract": words} for symbol, words in TOPICS.items()),
    *({"id": term, "title": text, "themes": THEMES} for term, text in TERMS.items()),
]


def patentd(*arguments):
    command = [sys.executable, "-m", "daemon", *arguments, "--state=state"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 or "All other input was taken" in done.stderr, done.stderr
    return done.stdout


def replay(records):
    patentd("replay", write(Path("input.jsonl"), records))


def patent(patent_id, symbol, **more):
    return {"id": patent_id, "abstract": TOPICS[symbol], **more}


def label(patent_id, *symbols, **more):
    return {"id": patent_id, "labels": {"cpc": list(symbols)}, **more}


def japanese(count):
    for number in range(count):
        term, theme = list(TERMS)[number % 3], THEMES[number % 2]
        labels = {"fterm": [theme + term], "fi": [IMAGE if number % 3 else PUMP]}
        yield {"id": f"J{number}", "title": TERMS[term], "themes": [theme], "labels": labels}


@contextmanager
def engine(**modes):
    from daemon.engine.engine import Engine
    from daemon.store.folder import Store

    with Store(Path("state"), writable=True) as store, closing(Engine(store, **modes)) as opened:
        opened.recover()
        yield opened


def busy():
    """Paused, with an unsent outbox and a journal tail past its newest snapshot."""
    from daemon.engine.arrivals import from_files

    from daemon.readers import Record

    broken = patent("broken", PUMP, version="two")
    replay([*corpus(80), *japanese(12), patent("waiting", PUMP), label("early", IMAGE), broken])
    Path("table.csv").write_text("A61K9/20,A61P1/00\n")
    patentd("reclassify", "cpc", "table.csv")
    patentd("promote", "ipc_ja", "arow")
    patentd("pause")
    replay([patent("retracted", BATTERY), label("retracted", "A01L1/00"), label("retracted")])
    patentd("resume")
    far = label("far", PUMP, confirmed_at="9999-12-31T23:59:59.999999Z")
    blocked = label("far", IMAGE, confirmed_at="2026-01-01T00:00:00Z")
    replay([patent("far", IMAGE), far, blocked, *corpus(10, 1, "Q")])
    patentd("pause")
    replay([patent("held", BATTERY), label("held", BATTERY)])
    with engine(live=True, queue=True) as opened:
        unsent = patent("unsent", TABLET), {"id": "empty"}
        opened.ingest(list(from_files(Record(each, "topic") for each in unsent)))


def erased():
    """Its base snapshot is the only copy of what was learned from the dropped text."""
    from daemon.engine.erasure import apply_retention

    from daemon.config.model import Retention

    replay([*corpus(80), *japanese(12), patent("waiting", PUMP), label("early", IMAGE)])
    with engine() as opened, mock.patch("time.time", return_value=time.time() + 60):
        apply_retention(opened, Retention(text_days=1e-5))
    replay([*corpus(30, 1, "Q"), patent("withdrawn", TABLET), label("withdrawn", TABLET)])
    patentd("erase", "withdrawn")
    patentd("promote", "cpc", "mtc")
    replay(corpus(10, 2, "R"))


def archive(make):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        make()
        answers = patentd("classify", write(Path("probes.jsonl"), PROBES))
        expected = {
            "status": json.loads(patentd("status", "--json")),
            "answers": [json.loads(line) for line in answers.splitlines()],
            "record": json.loads(patentd("explain", "P70", "--json"))["then"],
        }
        Path("expected.json").write_text(json.dumps(expected))
        patentd("backup", "backup")
        with tarfile.open(HERE / f"{make.__name__}.tar.xz", "w:xz") as packed:
            for name in ("state", "backup", "probes.jsonl", "expected.json"):
                packed.add(name)


if __name__ == "__main__":
    archive(busy)
    archive(erased)
