"""A state with an encoder, through the command line."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest

from daemon.config.model import Retention
from daemon.encoder import encoder, process
from daemon.encoder.identity import ModelIdentity
from daemon.engine.durability import encoding
from daemon.engine.engine import Engine
from daemon.store.folder import Store
from scripts.harness import PATENTD
from tests.encoder.models import folder_of
from tests.office import label
from tests.text.samples import ABSTRACTS

pytestmark = pytest.mark.xdist_group("encoder")

SUBJECTS = {
    "B62L": ["Bicycle brake with two pads", "Brake lever for a bicycle", "Rim brake cable"],
    "H01M": ["Lithium battery anode", "Electrolyte for a battery", "Fuel cell electrode"],
    "A01K": ["Beehive with a feeder", "Fishing rod and reel", "Feeder for poultry"],
}
RECORDS = [
    {"id": f"{symbol}-{n}", "title": titles[n], "labels": {"cpc": [symbol]}}
    for n in range(3)
    for symbol, titles in SUBJECTS.items()
]
SHORTER = {"sentence_bert_config.json": {"max_seq_length": 64}}


@pytest.fixture
def office(new_office, english):
    return new_office(f"encoder.model={english}")


def vectors(office):
    with closing(sqlite3.connect(office.state / "journal.sqlite")) as sql:
        return sql.execute("SELECT seq, model, vector FROM vectors ORDER BY seq").fetchall()


def without_the_extra(monkeypatch):
    encoder._files.cache_clear()
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)


def test_a_text_with_no_known_word_is_ranked_by_its_meaning(office):
    office.take(RECORDS)
    for title, symbol in (("Rechargeable accumulator", "H01M"), ("Honey apiary", "A01K")):
        (prediction,) = office.take([{"id": title, "title": title}])
        entry = prediction["tasks"]["cpc"]
        assert (entry["ranking"][0]["label"], entry["no_known_word"]) == (symbol, True)
    assert office.measures(learner="semantic")["cases"] == len(RECORDS)
    office("promote", "cpc", "semantic")
    assert office.ranking({"id": "x", "title": "Stopping a tandem"})[0] == "B62L"


def test_labels_in_english_serve_every_language(new_office, multilingual):
    office = new_office(f"encoder.model={multilingual}", "tasks.cpc.lang=any")
    office.take(RECORDS)
    foreign = office.take([{"id": lang, "abstract": text} for lang, text in ABSTRACTS.items()])
    assert [each["lang"] for each in foreign] == list(ABSTRACTS)
    assert {each["tasks"]["cpc"]["ranking"][0]["label"] for each in foreign} == {"B62L"}


def test_in_a_new_language_the_vector_outweighs_stray_words(new_office, multilingual):
    office = new_office(f"encoder.model={multilingual}", "tasks.cpc.lang=any")
    office.take(RECORDS[n % 9] | {"id": f"p{n}"} for n in range(200))
    text = f"{ABSTRACTS['ko']} {ABSTRACTS['ko']} feeder"
    assert office.ranking({"id": "x", "lang": "ko", "abstract": text})[0] == "B62L"


def test_only_new_text_needs_the_model(office, encoded, monkeypatch):
    office.take([*RECORDS, {"id": "skipped", "abstract": ABSTRACTS["de"]}])
    office.take([RECORDS[0], RECORDS[1] | {"date": "2020-01-01"}])
    assert encoded == [each["title"] for each in RECORDS]
    digest = office.digest

    without_the_extra(monkeypatch)
    shutil.rmtree(office.state / "snapshots")
    assert office.digest == digest
    office("verify")
    office("rebuild")
    assert office.digest == digest
    assert "B62L" in office("explain", "B62L-2").out
    new_text = office.file([{"id": "new", "title": "Saddle"}])
    assert "pip install '.[encoder]'" in office("classify", new_text, status=2).err


def test_workers_and_batches_change_nothing(office, new_office, english):
    other = new_office(f"encoder.model={english}", "workers=1")
    other.take(RECORDS)
    office.take(RECORDS)
    assert (other.digest, vectors(other)) == (office.digest, vectors(office))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("encoder.model=/no/such/folder", "there is no folder"),
        ("encoder.model=not a name", "no name on the hub"),
    ],
)
def test_a_bad_start_leaves_the_state_untouched(office, new_office, english, setting, cause):
    office.take(RECORDS[:1])
    before = (office.state / "journal.sqlite").read_bytes()
    fresh = new_office(f"encoder.model={english}")
    for each in (office, fresh):
        arguments = each.file(RECORDS), *each.settings, "--set", setting
        assert cause in each("replay", *arguments, status=2).err
    assert cause in office("rebuild", "--set", setting, status=2).err
    assert (office.state / "journal.sqlite").read_bytes() == before
    assert not fresh.state.exists()


def test_a_failed_download_ends_with_a_status_that_systemd_restarts(office, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HOME": tmp_path}
        command = [*PATENTD, "run", "--state", office.state, *office.settings]
        ended = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "could not be downloaded" in ended.stderr
    assert not office.state.exists()


def test_a_state_with_the_digest_of_format_2_goes_on_with_its_model(
    office, english, encoded, monkeypatch, tmp_path
):
    old = encoder.Encoder(english, ModelIdentity(digest="f3f780197fc2ea27", dimensions=384))
    with monkeypatch.context() as patch:
        patch.setattr(encoder.Encoder, "of", lambda *_: old)
        office.take(RECORDS[:5])
    office.take(RECORDS)
    office("rebuild", f"--set=encoder.model={folder_of(english, tmp_path / 'moved')}")
    assert [model for _, model, _ in vectors(office)] == [old.identity.digest] * len(RECORDS)
    assert len(encoded) == len(RECORDS)
    assert old.fits(encoder.Encoder.of(english).identity.digest, bytes(384))
    other = f"--set=encoder.model={folder_of(english, tmp_path / 'other', SHORTER)}"
    assert "patentd rebuild" in office("replay", office.file([]), other, status=2).err


def test_the_learner_needs_an_encoder(new_office):
    office = new_office("tasks.cpc.serve=semantic")
    refusal = office("replay", office.file(RECORDS), *office.settings, status=2)
    assert "semantic needs encoder.model" in refusal.err


def test_adding_a_model_is_a_rebuild_that_resumes(
    office, new_office, english, encoded, monkeypatch
):
    plain, flag = new_office(), f"--set=encoder.model={english}"
    plain.take(RECORDS)
    without = plain.digest
    assert "patentd rebuild" in plain("replay", plain.file([]), flag, status=2).err

    embed = process.vectors

    def interrupted(*arguments):
        if len(encoded) == 4:
            raise KeyboardInterrupt
        return embed(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(encoding, "_PATENTS_AT_ONCE", 2)
        patch.setattr(process, "vectors", interrupted)
        plain("rebuild", flag, status=130)
    assert (plain.digest, len(vectors(plain))) == (without, 4)

    assert "Encoded patents: 5" in plain("rebuild", flag).out
    assert len(encoded) == len(RECORDS)
    plain("verify")
    office.take(RECORDS)
    assert plain.digest == office.digest != without

    plain("rebuild", "--set=encoder.model=null")
    assert (plain.digest, vectors(plain)) == (without, [])


def test_a_model_may_move_but_not_change(office, english, tmp_path):
    office.take(RECORDS[:3])
    (old,) = {model for _, model, _ in vectors(office)}
    office.settings = [f"--set=encoder.model={folder_of(english, tmp_path / 'model')}"]
    office.take(RECORDS[3:])

    shutil.rmtree(tmp_path / "model")
    folder_of(english, tmp_path / "model", SHORTER)
    assert "patentd rebuild" in office("replay", office.file([]), *office.settings, status=2).err
    office("rebuild")
    assert len(vectors(office)) == len(RECORDS)
    assert old not in {model for _, model, _ in vectors(office)}
    office.take([{"id": "new", "title": "Saddle"}])
    office("verify")


def test_patents_that_come_during_a_rebuild_are_encoded_too(new_office, english, monkeypatch):
    from daemon.engine import engine

    plain, retrain = new_office(), engine.retrain
    plain.take(RECORDS[:5])

    def overtaken(*arguments):
        snapshot = retrain(*arguments)
        plain.take(RECORDS[5:])
        return snapshot

    monkeypatch.setattr(engine, "retrain", overtaken)
    plain("rebuild", f"--set=encoder.model={english}")
    assert len(vectors(plain)) == len(RECORDS)
    plain("verify")


def indexed(office):
    """Return the bytes that the neighbour index keeps of each vector."""
    with Store(office.state, writable=False) as store, closing(Engine(store)) as engine:
        engine.recover()
        rows = np.arange(len(RECORDS))
        return [bytes(each) for each in engine.classifier.neighbours._vectors._codes_of(rows)]


def held(office, wanted):
    files = [each.read_bytes() for each in office.state.rglob("*") if each.is_file()]
    return [any(each in file for file in files) for each in wanted]


def test_erasure_removes_the_vector_from_journal_and_snapshots(office):
    office.take(RECORDS)
    (_, _, vector), *others = vectors(office)
    codes = indexed(office)
    assert all(held(office, [vector, *codes]))
    office("erase", RECORDS[0]["id"])
    assert vectors(office) == others
    assert held(office, [vector, codes[0]]) == [False, False]
    office.take([label(RECORDS[0]["id"], "H01M")])
    office("verify")


def test_retention_removes_vectors(office, monkeypatch):
    office.take([*RECORDS, {"id": "waiting", "title": "Saddle"}])
    codes = indexed(office)
    assert all(held(office, codes))
    later = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    with Store(office.state, writable=True) as store, closing(Engine(store)) as engine:
        engine.recover()
        engine.apply_retention(Retention(text_days=1))
    assert len(vectors(office)) == 1
    assert not any(held(office, codes))
    office("verify")
    assert office.ranking(RECORDS[0])[0] == RECORDS[0]["labels"]["cpc"][0][:4]


def test_a_damaged_vector_fails_its_checksum(office):
    office.take(RECORDS)
    with closing(sqlite3.connect(office.state / "journal.sqlite")) as sql, sql:
        sql.execute("UPDATE vectors SET vector = zeroblob(384) WHERE seq = 1")
    assert "the vector of event 1 fails its checksum" in office("verify", status=1).err


def test_a_hierarchical_task_uses_vectors_at_every_level(new_office, english):
    deep = "tasks.cpc.level=subgroup", "tasks.cpc.hierarchical=true", "tasks.cpc.lang=[en, de]"
    # The terms leave the title out, so only its vector can tell the subgroups apart.
    office = new_office(f"encoder.model={english}", "features.en.title=0", *deep)
    subgroups = {"A01K47/00": "Beehive", "A01K87/00": "Fishing rod", "A01K39/01": "Poultry feeder"}
    office.take(
        {"id": f"{n}{title}", "lang": "en", "title": title, "labels": {"cpc": [symbol]}}
        for n in range(15)
        for symbol, title in subgroups.items()
    )
    unknown = {
        "A01K47/00": "Honey apiary",
        "A01K87/00": "Angling pole",
        "A01K39/01": "Chicken food",
    }
    for symbol, title in unknown.items():
        entry = office("classify", office.file([{"id": "x", "title": title}])).json["tasks"]["cpc"]
        assert (entry["ranking"][0]["label"], entry["no_known_word"]) == (symbol, True)
        assert not any(step["sure"] for step in entry["path"])
    office("erase", "0Beehive")
    office("verify")
