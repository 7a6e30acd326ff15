"""What a prediction message says."""

from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent


def test_an_untrained_task_gives_empty_lists_and_review(office):
    empty = {"learner": "ensemble", "labels_learned": 0, "selected": [], "route": "review"}
    tasks = {name: empty | {"ranking": []} for name in ("ipc", "cpc")}
    assert office.take([patent(" odd/id ")]) == [
        {"id": " odd/id ", "lang": "en", "shard": 0, "seq": 1, "tasks": tasks}
    ]


def test_the_script_decides_the_language_and_others_get_no_task(office):
    records = [{"id": "j", "title": "リチウム電池"}, {"id": "d", "lang": "de", "title": "Pumpe"}]
    assert [list(each["tasks"]) for each in office.take(records)] == [["ipc_ja", "fi", "fterm"], []]


def test_a_ranking_has_the_set_length_and_falling_probabilities(new_office):
    answer = new_office("output.top=3").take([*corpus(200), patent("x", PUMP)])[-1]["tasks"]["cpc"]
    probabilities = [each["probability"] for each in answer["ranking"]]
    assert answer["selected"] == ["F04D"] and answer["labels_learned"] == 200
    assert len(probabilities) == 3
    assert 1 >= probabilities[0] > 0.5 > probabilities[1] >= probabilities[2] >= 0


def test_an_audit_share_of_confident_patents_goes_to_review(new_office):
    office = new_office("output.audit_share=0.2", "tasks.cpc.selection.target_precision=0.8")
    routes = [each["tasks"]["cpc"]["route"] for each in office.take(corpus(1000))]
    routing = office.status["tasks"]["cpc"]["routing"]
    assert routes.count("auto") == routing["auto"] > 500
    assert routes.count("review") == routing["review"] + routing["audit"]
    assert 0.15 < routing["audit"] / (routing["audit"] + routing["auto"]) < 0.25
    assert routing["auto_precision"] >= 0.8


def test_selection_obeys_minranks_and_maxranks(office):
    office.take(corpus(100))
    query = office.file([patent("x", PUMP)])

    def selected(*settings):
        options = [f"--set=tasks.cpc.selection.{each}" for each in settings]
        return office("classify", query, *options).json["tasks"]["cpc"]["selected"]

    assert len(selected("threshold=0", "maxranks=4")) == 4
    assert len(selected("threshold=1000", "threshold_on=score", "minranks=2")) == 2
    assert selected("threshold=1000", "threshold_on=score", "minranks=0") == []


def test_citations_rerank_from_the_labels_known_at_that_moment(new_office):
    office = new_office("tasks.cpc.selection.citation_weight=50")
    citing = {"citations": ["US 7,654,321 B2"]}
    *_, before, after, itself = office.take(
        [
            *corpus(100),
            patent("US7654321", IMAGE),
            patent("a", PUMP, **citing),
            label("US7654321", IMAGE),
            patent("b", PUMP, **citing),
            label("US1111111", BATTERY),
            patent("US1111111", PUMP, citations=["US1111111"]),
        ]
    )
    firsts = [each["tasks"]["cpc"]["ranking"][0]["label"] for each in (before, after, itself)]
    assert firsts == ["F04D", "G06T", "F04D"]


def test_a_title_suggests_a_label_before_its_first_example(new_office, tmp_path):
    titles = tmp_path / "titles.tsv"
    titles.write_text("A\tNECESSITIES\nA01K\tBee keeping (hives A01L)\nB63B\tShips and boats\n")
    office = new_office(f"tasks.cpc.definitions={titles}")
    (answer,) = office.take([{"id": "x", "title": "Hull of a sailing boat"}])
    first = answer["tasks"]["cpc"]["ranking"][0]
    assert (first["label"], first["title"]) == ("B63B", "Ships and boats")


def test_classify_changes_nothing(office):
    office.take(corpus(30))
    before = office.status
    assert len(office("classify", office.file(corpus(5, prefix="N"))).lines) == 5
    assert office.status == before


def test_explain_tells_the_time_from_today(office):
    office.take([*corpus(100), patent("x", PUMP, title="\x1b[2J impeller"), label("x", PUMP)])
    then, today = office("explain", "x").out.split("By today's model")
    assert "Suggested at the time" in then and PUMP in then and "\x1b" not in then
    assert "impeller" in today
    assert "F04D" in office("explain", "--text", "an impeller for a pump").out
    assert "no patent" in office("explain", "unknown", status=1).err
