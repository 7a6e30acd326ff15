"""F-terms: one model per theme."""

import orjson
import pytest

from daemon.engine.state.model_cache import ModelCache
from daemon.text.japanese import build_tagger
from learners.features.japanese import noun_runs
from tests.office import label

TEXTS = {
    "AA01": "画像の輪郭を抽出する",
    "AA02": "画像の雑音を除去する",
    "BB01": "印刷の色を補正する",
}
TREE = [
    {"code": "5B057AA00", "label": "用途"},
    {"code": "5B057AA01", "label": "輪郭抽出", "parent": "5B057AA00"},
    {"code": "5B057AA02", "label": "雑音除去", "parent": "5B057AA00"},
    {"code": "5B057BB01", "label": "色補正"},
]


def record(number, term, themes=("5B057",)):
    labels = {"fterm": [theme + term for theme in themes]}
    return {"id": f"J{number}", "title": TEXTS[term[:4]], "themes": list(themes), "labels": labels}


def ranked(answer, theme="5B057"):
    return [each["label"] for each in answer["tasks"]["fterm"]["themes"][theme]["ranking"]]


@pytest.fixture
def with_tree(new_office, tmp_path):
    path = tmp_path / "tree.jsonl"
    path.write_bytes(b"\n".join(map(orjson.dumps, TREE)))
    return lambda *more: new_office(f"tasks.fterm.definitions={path}", *more)


def test_each_theme_ranks_its_own_terms_and_is_measured_apart(office):
    first = [record(1, "AA01Q"), record(2, "AA02", ["4C083"])]
    answer = office.take([*first, record(3, "AA01", ["5B057", "4C083", "2H001"])])[-1]
    found = {theme: ranked(answer, theme) for theme in answer["tasks"]["fterm"]["themes"]}
    assert found == {"5B057": ["5B057AA01"], "4C083": ["4C083AA02"], "2H001": []}
    themes = office.status["tasks"]["fterm"]["themes"]
    assert {theme: each["map"] for theme, each in themes.items()} == {
        "5B057": 0.5, "4C083": 0, "2H001": 0,
    }  # fmt: skip
    assert office.measures("fterm")["cases"] == 5


def test_a_later_set_replaces_only_the_themes_that_it_names(office):
    office.take([record(1, "AA01", ["5B057", "4C083"]), label("J1", "4C083BB01", scheme="fterm")])
    confirmed = office("explain", "J1", "--json").json["then"]["confirmed"]
    assert sorted(each["symbols"] for each in confirmed) == [["4C083BB01"], ["5B057AA01"]]


def test_the_tree_gives_credit_for_a_near_miss(with_tree):
    office = with_tree()
    (answer,) = office.take([record(1, "AA02") | {"title": "輪郭抽出"}])
    assert ranked(answer)[0] == "5B057AA01"
    measures = office.measures("fterm")
    assert measures["map"] < measures["map_relaxed"] < 1


def test_scores_are_shared_along_the_tree_on_request(with_tree):
    query = [record(1, "BB01") | {"title": "輪郭抽出と輪郭抽出と輪郭抽出、補正"}]
    plain, shared = (
        ranked(with_tree(f"tasks.fterm.selection.tree_sharing={share}").take(query)[0])
        for share in (0, 0.9)
    )
    assert plain[:2] == ["5B057AA01", "5B057BB01"]
    assert shared[:2] == ["5B057AA01", "5B057AA00"]


def test_noun_phrases_of_definitions_survive_as_units():
    text = "臭化リチウム水溶液"
    assert noun_runs(build_tagger(), text)[0][:2] == ["臭化", "リチウム"]
    assert noun_runs(build_tagger(["臭化リチウムを含むもの"]), text)[0][0] == "臭化リチウム"


def test_idle_themes_wait_on_disk_and_lose_nothing(new_office, monkeypatch):
    records = [record(n, list(TEXTS)[n % 3], [f"5B{n % 20:03}"]) for n in range(100)]
    roomy, tight = new_office(), new_office()
    expected = roomy.take(records)
    monkeypatch.setattr(ModelCache, "_themes_overflow", lambda self: len(self._themes) > 2)
    assert tight.take(records) == expected
    assert tight.digest == roomy.digest


def test_two_shards_answer_each_task_and_theme_once(new_office):
    themes = [f"5B{n:03}" for n in range(8)]
    answers = [
        new_office("shard.count=2", f"shard.index={index}").take([record(1, "AA01", themes)])[0]
        for index in range(2)
    ]
    assert [each["shard"] for each in answers] == [0, 1]
    assert sorted(t for each in answers for t in each["tasks"] if t != "fterm") == ["fi", "ipc_ja"]
    assert sorted(t for each in answers for t in each["tasks"]["fterm"]["themes"]) == themes
