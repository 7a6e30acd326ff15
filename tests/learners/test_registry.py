"""Add a learner as the architecture page says, to a copy of the package, and use it."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import orjson
import pytest

from daemon.demo import EXAMPLES
from scripts.harness import patentd
from scripts.synthetic import corpus, write
from tests.conftest import ROOT

WITH_TOY = "--set=tasks.cpc.learners=arow,commonest,ensemble"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    patentd("replay", EXAMPLES)  # so that the copy has compiled kernels
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "learners", folder / "learners")
    shutil.copy(Path(__file__).with_name("toy.py"), folder / "learners")
    registry = folder / "learners/registry.py"
    listed = "    __import__('learners.toy').toy.Commonest,\n]\n\nREGISTRY"
    registry.write_text(registry.read_text().replace("]\n\nREGISTRY", listed))
    return folder


def python(checkout, *arguments):
    env = os.environ | {"PYTHONPATH": f"{checkout}{os.pathsep}{ROOT}"}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=checkout, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def measures(checkout, *arguments):
    return orjson.loads(python(checkout, "-m", "daemon", *arguments, "--json"))["measures"]["cpc"]


def test_it_is_configured_served_measured_and_saved(checkout, tmp_path):
    records, out = list(corpus(120)), tmp_path / "predictions.jsonl"
    first, second = (write(tmp_path / f"{n}.jsonl", records[n : n + 60]) for n in (0, 60))
    own = WITH_TOY, "--set=tasks.cpc.serve=commonest", "--set=tasks.cpc.commonest.candidates=2"
    whole = measures(checkout, "replay", first, second, *own, "--predictions", out)
    assert whole["commonest"]["all"]["cases"] == whole["ensemble"]["all"]["cases"] == 120
    assert 0 < whole["commonest"]["all"]["map"] < whole["ensemble"]["all"]["map"]
    answer = orjson.loads(out.read_bytes().splitlines()[-1])["tasks"]["cpc"]
    assert answer["learner"] == "commonest"
    counts = Counter(s for each in records[:-1] for s in {x[:4] for x in each["labels"]["cpc"]})
    assert counts[answer["ranking"][0]["label"]] == max(counts.values())
    state = "--state", tmp_path / "state"
    measures(checkout, "replay", first, *own, *state)
    assert measures(checkout, "replay", second, *own, *state) == whole


def test_a_state_from_before_it_opens_and_takes_late_labels(checkout, tmp_path):
    records, state = list(corpus(60)), ("--state", tmp_path / "state")
    waiting = [each | {"labels": None} for each in records[30:]]
    patentd("replay", write(tmp_path / "first.jsonl", records[:30] + waiting), *state)
    found = measures(checkout, "replay", write(tmp_path / "late.jsonl", records[30:]), *state)
    assert found["ensemble"]["all"]["cases"] == 60
    assert "commonest" not in found


def test_compare_finds_it(checkout, tmp_path):
    grid = tmp_path / "grid.yaml"
    grid.write_text(
        "set: {task.learners: [arow, commonest]}\n"
        "report: [commonest]\n"
        "variants: {one: {task.commonest.candidates: 1}, three: null}\n"
    )
    records = write(tmp_path / "records.jsonl", corpus(60))
    python(checkout, "-m", "daemon", "compare", records, "--grid", grid, "--out", tmp_path)
    assert (tmp_path / "results.csv").read_text().count("commonest") == 2


def test_the_conformance_suite_finds_it(checkout):
    # The package is imported first, as pytest would put the real one ahead of the copy.
    program = "import sys, learners.registry, pytest; sys.exit(pytest.main(sys.argv[1:]))"
    suite = Path(__file__).with_name("test_conformance.py")
    assert " passed" in python(checkout, "-c", program, suite, "-q", "-k", "commonest")


def test_it_compiles_no_kernel_again(checkout):
    program = "from learners.kernels.compiling import _DIGEST; print(_DIGEST)"
    assert python(checkout, "-c", program) == python(ROOT, "-c", program)
