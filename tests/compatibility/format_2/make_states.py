"""Write the archives in this folder with the release 68f1013. All text is invented.

mkdir /tmp/release && git archive 68f1013 | tar -x -C /tmp/release
PYTHONPATH=/tmp/release .venv/bin/python tests/compatibility/format_2/make_states.py
"""

import json
import random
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
BATTERY, PUMP, IMAGE, TABLET, NETWORK, BRAKE = TOPICS
TECH = dict(
    zip(
        TOPICS,
        ["Energy/Batteries", "Cooling", "Vision", "cooling", "Energy / Batteries", "Vehicles"],
        strict=True,
    )
)
"""Two pairs of these differ only in case or spacing, and stand for different topics."""
KINDS = {"1": "sealed welded", "2": "folded coated", "3": "porous woven", "4": "hollow rotating"}
TERMS = {"AA01": "画像の輪郭を抽出する", "AA02": "画像の雑音を除去する", "BB01": "色を補正する"}
THEMES = ["5B057", "4C083"]
SETTINGS = """
schemes:
  tech: {separator: "/"}
tasks:
  deep: {scheme: cpc, level: subgroup, lang: en, hierarchical: true}
  tech: {scheme: tech, level: full, lang: en}
  tech_tree: {scheme: tech, level: full, lang: en, hierarchical: true}
  ipc: null
  ipc_ja: null
  fi: null
"""


def patentd(*arguments):
    command = [sys.executable, "-m", "daemon", *arguments, "--state=state"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 or "All other input was taken" in done.stderr, done.stderr
    return done.stdout


def replay(records):
    patentd("replay", write(Path("input.jsonl"), records), "--config=settings.yaml")


def patent(patent_id, symbol, **more):
    return {"id": patent_id, "abstract": TOPICS[symbol], **more}


def label(patent_id, *symbols, **more):
    return {"id": patent_id, "labels": {"cpc": list(symbols)}, **more}


def english(count, seed=0, prefix="P"):
    """Two more words decide among four subgroups of each topic."""
    chance = random.Random(seed)
    for record in corpus(count, seed, prefix):
        symbols, kind = record["labels"]["cpc"], chance.choice(list(KINDS))
        labels = {"cpc": [each + kind for each in symbols], "tech": [TECH[s] for s in symbols]}
        yield record | {"abstract": f"{record['abstract']} {KINDS[kind]}", "labels": labels}


def japanese(count):
    for number in range(count):
        term, theme = list(TERMS)[number % 3], THEMES[number % 2]
        labels = {"fterm": [theme + term]}
        yield {"id": f"J{number}", "title": TERMS[term], "themes": [theme], "labels": labels}


def spellings():
    return [
        patent("US8930553B2", NETWORK, title="Relay of signed packets"),
        label("US 8,930,553", NETWORK),
        patent("US9000001B2", PUMP, title="Gland of a bilge pump"),
        label("US9000001B2", PUMP),
        patent("US 9,000,001", PUMP, title="Bilge pump", claims="A pump with a bronze volute."),
        {"id": "US 9,000,001", "labels": {"tech": ["Cooling"]}},
    ]


@contextmanager
def engine(**modes):
    from daemon.engine.engine import Engine
    from daemon.store.folder import Store

    with Store(Path("state"), writable=True) as store, closing(Engine(store, **modes)) as opened:
        opened.recover()
        yield opened


def busy():
    """Has all its text. Paused, with a journal tail past its newest snapshot."""
    from daemon.arrivals import from_files
    from daemon.readers import Record

    broken = patent("broken", PUMP, version="two")
    replay([*english(120), *japanese(12), patent("waiting", PUMP), label("early", IMAGE), broken])
    Path("table.csv").write_text("A61K9/204,A61P1/00\n")
    patentd("reclassify", "cpc", "table.csv")
    replay([*spellings(), patent("corrected", BRAKE), label("corrected", "A01L1/00")])
    replay([patent("retracted", BATTERY), label("retracted", "A01B1/00"), *english(30, 1, "Q")])
    replay([label("corrected", BRAKE), label("retracted")])
    patentd("pause")
    replay([patent("held", BATTERY), label("held", BATTERY)])
    with engine(live=True) as opened:
        opened.ingest(list(from_files([Record(patent("tail", TABLET), "topic")])))


def erased():
    """Its base snapshot is the only copy of what was learned from the dropped text."""
    from daemon.config.model import Retention

    replay([*english(120), *japanese(12), patent("waiting", PUMP), label("early", IMAGE)])
    with engine() as opened, mock.patch("time.time", return_value=time.time() + 60):
        opened.apply_retention(Retention(text_days=1e-5))
    withdrawn = patent("withdrawn", TABLET, title="Zorblaxine quenching lozenge")
    replay([*english(20, 1, "Q"), withdrawn, label("withdrawn", TABLET), *spellings()])
    patentd("erase", "withdrawn")
    replay(english(10, 2, "R"))


def archive(make):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("settings.yaml").write_text(SETTINGS)
        make()
        probes = [*english(60, 9, "T"), *({**each, "id": "T"} for each in japanese(6))]
        unlabelled = ({k: v for k, v in each.items() if k != "labels"} for each in probes)
        answers = patentd("classify", write(Path("probes.jsonl"), unlabelled))
        expected = {
            "status": json.loads(patentd("status", "--json")),
            "truth": [each["labels"] for each in probes],
            "answers": [json.loads(line) for line in answers.splitlines()],
            "record": json.loads(patentd("explain", "P70", "--json"))["then"],
        }
        Path("expected.json").write_text(json.dumps(expected))
        patentd("backup", "backup")
        with tarfile.open(HERE / f"{make.__name__}.tar.xz", "w:xz", preset=9) as packed:
            for name in ("state", "backup", "settings.yaml", "probes.jsonl", "expected.json"):
                packed.add(name)


if __name__ == "__main__":
    archive(busy)
    archive(erased)
