"""The model is a function of the journal and the settings."""

import os
import random
import subprocess
from contextlib import closing

import orjson
import pytest

from daemon.arrivals import batched, from_files
from daemon.config import load_settings
from daemon.demo import EXAMPLES
from daemon.engine.admin import status
from daemon.engine.admin.verify import replayed_outcome
from daemon.engine.engine import Engine
from daemon.engine.state import model_cache, payload_cache
from daemon.readers import Record
from daemon.store.folder import Store
from scripts.harness import PATENTD
from scripts.synthetic import TOPICS, corpus
from tests.office import label, patent


def disorderly(seed):
    """Amendments, corrections, retractions, repeats and rubbish, on a few ids."""
    chance = random.Random(seed)
    records = corpus(40, seed)
    for _ in range(200):
        name, symbols = f"P{chance.randrange(60)}", chance.sample(list(TOPICS), chance.randrange(3))
        day = f"2024-01-{chance.randint(1, 9):02}T00:00:00Z"
        choices = [
            patent(name, chance.choice(list(TOPICS)), version=chance.choice([None, 1, 2, 3])),
            label(name, *symbols, confirmed_at=chance.choice([None, day])),
            label(name, *symbols, scheme="ipc"),
            chance.choice(records),
            {"id": name},
        ]
        records.append(chance.choice(choices))
    return list(from_files((Record(each, "test") for each in records), label_delay=5 * (seed % 2)))


def outcome(folder, arrivals, batch, restart_every=None):
    predictions, batches = [], list(batched(arrivals, batch))
    step = restart_every or len(batches)
    for start in range(0, len(batches), step):
        with Store(folder, writable=True, durable=False) as store, closing(Engine(store)) as engine:
            engine.start(load_settings())
            for index, each in enumerate(batches[start : start + step]):
                predictions += engine.ingest(each).predictions
                if index == 1:
                    engine.snapshotter.save()
            routing = {name: each["routing"] for name, each in engine.task_reports().items()}
            found = status.outcome(engine.classifier) | {"routing": routing}
            assert replayed_outcome(store, found["seq"]) == found
    return found, predictions


@pytest.mark.parametrize("seed", range(4))
def test_batches_snapshots_and_restarts_change_nothing(tmp_path, seed):
    arrivals = disorderly(seed)
    whole = outcome(tmp_path / "whole", arrivals, 1000)
    assert whole[0]["labels"] > 40 and whole[0]["dead_letters"]
    assert outcome(tmp_path / "single", arrivals, 1) == whole
    assert outcome(tmp_path / "restarted", arrivals, 13, restart_every=4) == whole


@pytest.mark.parametrize("room", [0, 20_000])
def test_forgetting_decoded_patents_changes_nothing(tmp_path, monkeypatch, room):
    arrivals = disorderly(1)
    roomy = outcome(tmp_path / "roomy", arrivals, 50)
    monkeypatch.setattr(payload_cache, "_CACHE_BYTES", room)
    assert outcome(tmp_path / "tight", arrivals, 50) == roomy


def test_a_patent_is_known_in_a_later_batch_whatever_its_id(tmp_path):
    ids = ["007", "1e3", 'a"b\\', "nul\0", "\0", "特願2020-1", "US5", "US0000005", "x" * 256]
    arrivals = list(from_files(Record(patent(each), "test") for each in ids * 2))
    found, predictions = outcome(tmp_path, arrivals, len(ids))
    assert found["patents"] == len(predictions) == len(ids)


def test_a_model_at_its_ceiling_shrinks_alike_in_any_batches(tmp_path, monkeypatch):
    records = (Record(each, "test") for each in corpus(300))
    arrivals = list(from_files(records, label_delay=5))
    roomy, _ = outcome(tmp_path / "roomy", arrivals, 1000)
    monkeypatch.setattr(model_cache, "RUNTIME_MB", load_settings().memory.ceiling_mb - 0.1)
    whole = outcome(tmp_path / "whole", arrivals, 1000)
    assert whole[0]["model_digest"] != roomy["model_digest"]
    assert outcome(tmp_path / "restarted", arrivals, 13, restart_every=9) == whole


def test_status_says_that_a_model_was_pruned(office, monkeypatch):
    office.take(corpus(200))
    assert office.status["tasks"]["cpc"]["pruned"] == 0 and "pruned" not in office("status").out
    monkeypatch.setattr(model_cache, "RUNTIME_MB", load_settings().memory.ceiling_mb - 0.1)
    office.take(corpus(100, 1, "Q"))
    assert office.status["tasks"]["cpc"]["pruned"] == 1
    assert "cpc was pruned" in office("status").out


def test_workers_and_hash_seed_change_nothing(office):
    files = office.file(corpus(80)), EXAMPLES
    office("replay", *files)
    command = [*PATENTD, "replay", *files, "--json", "--set=workers=2"]
    environment = os.environ | {"PYTHONHASHSEED": "77"}
    other = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert orjson.loads(other.stdout) == office.status


def test_later_passes_teach_and_are_never_measured(new_office):
    once, thrice = new_office(), new_office()
    assert once.take(corpus(60)) == thrice.take(corpus(60), "--passes", 3)
    assert once.digest != thrice.digest
    assert once.status["measures"] == thrice.status["measures"]
    assert once.status["tasks"] == thrice.status["tasks"]
    thrice("verify")
