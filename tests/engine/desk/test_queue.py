import pytest

from daemon.runtime.errors import Rejected
from scripts.synthetic import corpus
from tests.engine.desk.conftest import desk_of, ids, queue
from tests.office import BATTERY, PUMP, label, patent, split


def waiting(office, **selection):
    with desk_of(office) as desk:
        return ids(queue(desk, **selection))


def test_it_lists_what_was_published_as_review_with_audits_alike(new_office, tmp_path):
    units = tmp_path / "units.csv"
    units.write_text("H,Electricity\nF04D,Machines\nB60T,Machines\n")
    office = new_office("output.audit_share=0.3", f"tasks.cpc.units={units}")
    office.take(corpus(900))
    vague = [{"id": f"V{n}", "title": f"device {'pump tablet' * (n % 2)}"} for n in range(6)]
    answers = {
        p["id"]: p["tasks"]["cpc"] for p in office.take(split(corpus(90, 1, "N"))[0] + vague)
    }
    review = {key: answer for key, answer in answers.items() if answer["route"] == "review"}
    routing = office.status["tasks"]["cpc"]["routing"]
    assert routing["audit"] and 0 < len(review) < len(answers)

    def first(key):
        return review[key]["ranking"][0]

    with desk_of(office) as desk:
        items = queue(desk, 7)
        assert ids(items) == [*review]
        assert [each["selected"] for each in items] == [
            each["selected"] for each in review.values()
        ]
        assert "audit" not in str([items, *map(desk.view, review)])
        assert ids(queue(desk, 7, order="newest")) == [*review][::-1]
        by_certainty = sorted(review, key=lambda key: first(key)["probability"])
        assert ids(queue(desk, 7, order="uncertainty")) == by_certainty
        for within in ("H", "h01", "H01M"):
            expected = [key for key in review if first(key)["label"].startswith(within.upper())]
            assert ids(queue(desk, 2, within=within)) == expected != []
        machines = [key for key in by_certainty if review[key]["unit"]["name"] == "Machines"]
        assert ids(queue(desk, 2, unit="Machines", order="uncertainty")) == machines != []
        both = queue(desk, task="cpc", unit="Machines", within="F")
        assert {*ids(both)} == {key for key in machines if first(key)["label"] == "F04D"}
        for wrong in ({"task": "nothing"}, {"within": "pumps"}):
            with pytest.raises(Rejected, match="invalid_query"):
                queue(desk, **wrong)


def test_it_follows_labels_retractions_erasures_and_rebuilds(office):
    office.take([patent(name) for name in "abcd"] + [label("early", PUMP), patent("early")])
    assert waiting(office) == ["a", "b", "c", "d"]
    office.take([label("a", BATTERY), label("b", BATTERY), label("c", PUMP, source="bad")])
    assert waiting(office) == ["d"]
    office.take([label("a"), patent("d", PUMP, version=2)])
    assert waiting(office) == ["a", "d"]
    office("rebuild", "--without-source", "bad")
    assert waiting(office) == ["a", "c", "d"]
    office("erase", "c")
    assert waiting(office) == ["a", "d"]


def test_a_task_lists_the_patents_that_lack_its_own_label(office):
    korean = {"id": "skipped", "title": "리튬 이차 전지", "lang": "ko"}
    japanese = {"id": "themed", "title": "全固体電池", "themes": ["5H029", "5H050"]}
    office.take([patent("a"), label("a", BATTERY), patent("b"), korean, japanese])
    assert waiting(office) == ["b", "skipped", "themed"]
    assert (waiting(office, task="cpc"), waiting(office, task="ipc")) == (["b"], ["a", "b"])
    office.take([label("themed", "5H029AJ01", scheme="fterm"), label("skipped", BATTERY)])
    assert (waiting(office), waiting(office, task="fterm")) == (["b"], ["themed"])
