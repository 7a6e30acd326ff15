import pytest

from daemon.engine.desk.orders import Selection
from daemon.runtime.errors import Rejected
from scripts.synthetic import corpus
from tests.engine.desk.conftest import desk_of, engine_of, ids, queue, send
from tests.office import BATTERY, IMAGE, PUMP, label, patent, split


def waiting(office, **selection):
    with desk_of(office) as desk:
        return ids(queue(desk, **selection))


def test_it_lists_what_was_published_as_review_with_audits_alike(new_office, tmp_path):
    units = tmp_path / "units.csv"
    units.write_text("H,Electricity\nF04D,Machines\nB60T,Machines\n")
    office = new_office("output.audit_share=0.3", f"tasks.cpc.units={units}")
    office.take(corpus(900))
    vague = [{"id": f"V{n}", "title": f"device {'pump tablet' * (n % 2)}"} for n in range(6)]
    asked = split(corpus(90, 1, "N"))[0] + vague
    answers = {p["id"]: p["tasks"]["cpc"] for p in office.take(asked)}
    review = {key: answer for key, answer in answers.items() if answer["route"] == "review"}
    routing = office.status["tasks"]["cpc"]["routing"]
    assert routing["audit"] and 0 < len(review) < len(answers)

    def first(key):
        return today[key]["ranking"][0]

    with desk_of(office) as desk:
        items = queue(desk, 7)
        today = {key: desk.view(key)["today"]["tasks"]["cpc"] for key in review}
        assert ids(items) == [*review]
        assert [each["selected"] for each in items] == [each["selected"] for each in today.values()]
        assert "audit" not in str([items, *map(desk.view, review)])
        assert ids(queue(desk, 7, order="newest")) == [*review][::-1]
        by_certainty = sorted(review, key=lambda key: first(key)["probability"])
        assert ids(queue(desk, 7, order="uncertainty")) == by_certainty
        for within in ("H", "h01", "H01M"):
            expected = [key for key in review if first(key)["label"].startswith(within.upper())]
            assert ids(queue(desk, 2, within=within)) == expected != []
        machines = [key for key in by_certainty if today[key]["unit"]["name"] == "Machines"]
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


def test_a_shallow_label_leaves_a_patent_with_the_deep_task(new_office):
    office = new_office("tasks.cpc={level: subgroup, hierarchical: true}", "tasks.ipc=null")
    office.take([*corpus(60), patent("a"), patent("b"), patent("c", known={"cpc": ["G06T"]})])
    office.take([label("a", "F04D"), patent("new"), label("new", "E02B")])
    with desk_of(office) as desk:
        rows = {each["id"]: each for each in queue(desk)}
        assert [each["known"] for each in rows.values()] == [["F04D"], [], ["G06T"], ["E02B"]]
        assert (rows["a"]["selected"], rows["c"]["selected"]) == ([PUMP], [IMAGE])
        assert ids(queue(desk, known="F04")) == ids(queue(desk, within="F04D")) == ["a"]
        assert ids(queue(desk, task="cpc", within="E02B")) == ["new"]
        assert desk.view("a")["unfinished"] == ["cpc"]
    office.take([label("a", PUMP)])
    assert waiting(office, task="cpc") == ["b", "c", "new"]


def test_an_accepted_symbol_ranks_what_lies_below_it(new_office):
    office = new_office("tasks.cpc={level: subgroup, hierarchical: true}", "tasks.ipc=null")
    office.take([*corpus(60), patent("a", BATTERY)])
    with desk_of(office) as desk:
        views = desk.view("a"), desk.view("a", None, ["cpc:f04d"])
        assert [each["today"]["tasks"]["cpc"]["selected"] for each in views] == [[BATTERY], [PUMP]]
        assert views[1]["known"] == {"cpc": ["F04D"]}
        assert all(PUMP in each["labels"]["cpc"] for each in views[1]["similar"])
        for wrong in ("F04D", "cpc:pumps"):
            with pytest.raises(Rejected, match="known"):
                desk.view("a", None, [wrong])


def test_a_back_file_is_no_work_unless_it_lacks_labels(office):
    office("load", office.file([*corpus(30), patent("blank")]))
    office.take([patent("new")])
    assert waiting(office) == ["blank", "new"]
    office.take([label("P3")])
    assert waiting(office) == ["P3", "blank", "new"]


def test_labels_between_pages_make_none_skip_a_patent(office):
    patents, labels = split(corpus(60))
    office.take(patents)
    for order in ("uncertainty", "informative", "newest"):
        with engine_of(office) as engine:
            expected, listed, cursor = {*ids(queue(engine.desk))}, [], None
            while cursor or not listed:
                page = engine.desk.review(Selection(order=order), cursor, 10)
                listed, cursor = listed + ids(page["items"]), page["next"]
                send(engine, [each for each in labels if each["id"] in listed[-2:]])
                queue(engine.desk)
        assert sorted(listed) == sorted(expected)
