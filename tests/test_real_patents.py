"""Accuracy on real patents, judged by the independent scorer."""

import gzip
import subprocess
import sys

import orjson
import pytest

from learners.evaluation.measures import MEASURES


@pytest.fixture
def replay(cli, shared, tmp_path):
    out = tmp_path / "predictions.jsonl"

    def run(corpus, *options):
        path = shared / "data" / f"{corpus}.jsonl.gz"
        status = cli(
            "replay", path, "--json", "--predictions", out, "--set=output.top=100", *options
        )

        def score(*options):
            command = map(str, [sys.executable, shared / "score.py", path, out, *options])
            return orjson.loads(subprocess.check_output(list(command)))

        return status.json["measures"], score

    run.predictions = out
    return run


def test_japanese_accuracy(replay):
    measures, score = replay("ja-driving", "--label-delay", 50)
    last = score("--task", "fi", "--level", "subgroup", "--last", 1500)
    assert last["map"] >= 0.56 and last["f1_micro"] >= 0.46
    whole = score("--task", "fi", "--level", "subgroup")
    for name in MEASURES:
        assert measures["fi"]["ensemble"]["all"][name] == pytest.approx(whole[name], abs=1e-4)


def test_the_ensemble_is_no_worse_than_its_best_learner(replay):
    learners = replay("us-latam", "--label-delay", 100)[0]["ipc"]
    best = max(each["recent"]["map"] for name, each in learners.items() if name != "ensemble")
    assert learners["ensemble"]["recent"]["map"] >= best - 0.003 > 0.65


def test_every_theme_of_every_patent_is_ranked(replay, shared):
    trees = ",".join(map(str, sorted((shared / "data/definitions").glob("fterm-*"))))
    measures, score = replay("ja-fulltext", f"--set=tasks.fterm.definitions={trees}")
    with gzip.open(shared / "data/ja-fulltext.jsonl.gz") as lines:
        expected = {each["id"]: each.get("themes", []) for each in map(orjson.loads, lines)}
    answers = map(orjson.loads, replay.predictions.read_bytes().splitlines())
    assert {each["id"]: list(each["tasks"]["fterm"]["themes"]) for each in answers} == expected
    found = measures["fterm"]["ensemble"]["all"]
    assert found["map"] == pytest.approx(
        score("--task", "fterm", "--level", "term")["map"], abs=1e-3
    )


def test_subclass_titles_lift_a_cold_start(replay, shared):
    titles = f"--set=tasks.ipc.definitions={shared / 'data/definitions/ipc-titles.tsv'}"
    plain, titled = (
        replay("en-fulltext", *options)[0]["ipc"]["ensemble"]["all"]["map"]
        for options in ([], [titles])
    )
    assert titled > plain + 0.02
