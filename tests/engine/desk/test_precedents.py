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


def test_they_have_a_label_in_the_scheme_at_hand_and_lie_under_what_is_accepted(new_office):
    office = new_office("schemes.tech={}", "tasks.tech={scheme: tech, level: full, lang: en}")
    sets = {"pump": {"cpc": [PUMP]}, "image": {"cpc": [IMAGE]}, "own": {"tech": ["Masts"]}}
    records = [{"id": key, "title": f"{TEXT} {key}", "labels": own} for key, own in sets.items()]
    office.take([*records, {"id": "asked", "title": TEXT}])
    with desk_of(office) as desk:
        assert {*ids(desk.view("asked")["similar"])} == {*sets}
        assert ids(desk.precedents_of("asked", "tech")["similar"]) == ["own"]
        assert {*ids(desk.view("asked", "cpc")["similar"])} == {"pump", "image"}
        assert ids(desk.view("asked", None, ["cpc:G06T"])["similar"]) == ["image"]


def test_a_family_is_listed_once(office):
    family = [{"id": f"m{n}", "title": TEXT, "family": "7"} for n in range(4)]
    records = [*family, {"id": "other", "title": "a mooring mast"}]
    office.take([each | {"labels": {"cpc": [PUMP]}} for each in records])
    assert [each[0] for each in ids(found(office)["similar"])] == ["m", "o"]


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
