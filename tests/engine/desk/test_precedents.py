from daemon.engine.desk import precedents
from daemon.records.messages import Patent
from scripts.synthetic import corpus
from tests.encoder.models import ENGLISH, downloaded
from tests.engine.desk.conftest import desk_of, ids
from tests.office import BATTERY, IMAGE, PUMP, label

TEXT = "a zeppelin mooring mast with a swivelling gantry"


def found(office, text=TEXT):
    with desk_of(office) as desk:
        return desk.precedents(Patent(id="asked", lang="en", title=text))


def test_they_are_the_labelled_patents_as_they_stand(office):
    texts = {"same": TEXT, "near": "a mooring mast", "far": "a crane's gantry and a pump seal"}
    records = [{"id": key, "title": text, "labels": {"cpc": [PUMP]}} for key, text in texts.items()]
    office.take([*corpus(60), *records, {"id": "unlabelled", "title": TEXT}])
    answer = found(office)
    assert ids(answer["similar"]) == ["same", "near", "far"]
    best = {"id": "same", "title": TEXT, "similarity": 1, "labels": {"cpc": [PUMP]}}
    assert answer["similar"][0] == best
    assert answer["similar_reach"]["patents"] == 63
    with desk_of(office) as desk:
        assert ids(desk.precedents_of("same")["similar"]) == ["near", "far"]

    office.take([label("same", IMAGE, BATTERY), label("near"), {"id": "far", "title": "a valve"}])
    assert found(office)["similar"] == [best | {"labels": {"cpc": [IMAGE, BATTERY]}}]
    office("erase", "same")
    answer = found(office)
    assert (answer["similar"], answer["similar_reach"]["patents"]) == ([], 61)


def test_only_the_latest_are_searched(office, monkeypatch):
    monkeypatch.setattr(precedents, "REACH", 4)
    records = [
        {"id": f"m{n}", "title": f"{TEXT} {n}", "labels": {"cpc": [PUMP]}} for n in range(11)
    ]
    for part in (records[:6], records[6:9], records[9:]):
        office.take(part)
        answer = found(office)
    assert sorted(ids(answer["similar"])) == ["m10", "m7", "m8", "m9"]
    assert answer["similar_reach"] == {"patents": 4, "limit": 4, "by": "words", "indexed": 1}


def test_with_an_encoder_they_need_no_word_in_common(new_office):
    office = new_office(f"encoder.model={downloaded(ENGLISH)}")
    titles = (
        "Bicycle brake lever",
        "Lithium battery anode",
        "Beehive with a feeder",
        "Honey extractor",
    )
    office.take([{"id": title, "title": title, "labels": {"cpc": [PUMP]}} for title in titles])
    office("erase", "Honey extractor")
    answer = found(office, "apiary for bees")
    assert ids(answer["similar"])[0] == "Beehive with a feeder"
    assert "Honey extractor" not in ids(answer["similar"])
    assert answer["similar_reach"]["by"] == "vectors"
    office.take([label("Beehive with a feeder")])
    assert "Beehive with a feeder" not in ids(found(office, "apiary for bees")["similar"])
