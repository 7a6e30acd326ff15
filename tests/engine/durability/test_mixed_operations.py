"""Whatever the order of corrections, pauses, erasures and repairs, a replay gives the model."""

import random

import pytest

from daemon.engine.admin.verify import compare_with_replay
from daemon.engine.durability import owed
from scripts.synthetic import TOPICS, corpus
from tests.engine.durability.live import opened, send
from tests.office import label

DEEP = "tasks.deep={scheme: cpc, level: subgroup, lang: en, hierarchical: true}"


def act(engine, chance, waiting, sent):
    some = chance.choice(sent[-chance.choice((3, 100)) :])
    match chance.choice("nnnncccrvspaeff"):
        case "n":
            records = [waiting.pop() | {"family": chance.choice(("", "1", "2"))} for _ in range(3)]
            send(engine, records)
            sent += (each["id"] for each in records)
        case "c":
            send(engine, [label(some, *chance.sample(list(TOPICS), chance.randint(1, 2)))])
        case "r":
            send(engine, [label(some)])
        case "v":
            send(engine, [{"id": some, "abstract": chance.choice(list(TOPICS.values()))}])
        case "s":
            engine.snapshotter.save()
        case "p":
            engine.resume() if engine.classifier.paused else engine.pause()
        case "a":
            engine.learn_again(max(engine.classifier.seq - 20, 0))
        case "e":
            engine.erase(some)
        case "f":
            engine.finish_repair()
            assert owed.plan(engine.store, engine.classifier).prompt is None


@pytest.mark.parametrize("seed", range(2))
def test_verify_holds_throughout_and_the_last_repair_equals_a_rebuild(
    new_office, monkeypatch, seed
):
    chance, office = random.Random(seed), new_office("tasks.ipc=null", DEEP)
    waiting, sent = corpus(200, seed), ["first"]
    office.take([waiting.pop() | {"id": "first"}])
    with opened(office) as engine:
        with monkeypatch.context() as patch:
            # Older debts then stay while newer ones are repaired.
            patch.setattr(owed, "is_quick", lambda classifier, start: classifier.seq - start < 40)
            patch.setattr(owed, "_RECENT_SECONDS", -10)
            for number in range(1, 61):
                act(engine, chance, waiting, sent)
                if number % 20 == 0:
                    assert compare_with_replay(engine.store, engine.status()).differing == []
        engine.finish_repair()
        repaired = engine.status()
    assert repaired["repair"]["owed"] == 0
    office("rebuild")
    assert office.digest == repaired["model_digest"]
