import io
import sys

import pytest
import yaml

from scripts.harness import Daemon
from scripts.synthetic import corpus
from tests.office import BATTERY, patent
from tests.schemes.samples import IPC_TITLES, written


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    (tmp_path / "patentd").mkdir()
    written(tmp_path / "patentd", IPC_TITLES, "ipc-titles.tsv")


def test_later_commands_need_only_the_state(office, tmp_path, monkeypatch):
    office("init", "--scheme=CPC", "--depth=subgroup", "--lang=en,no")
    text = (tmp_path / "patentd.yaml").read_text()
    assert text.startswith("#") and len(text.splitlines()) < 30
    monkeypatch.chdir("/")
    office("load", office.file(corpus(40)))
    (answer,) = office.take([patent("a", BATTERY)])
    assert list(answer["tasks"]) == ["cpc"]
    path = answer["tasks"]["cpc"]["path"]
    assert (path[0]["label"], path[-1]["label"]) == ("H01M", BATTERY) and path[0]["title"]
    (tmp_path / "http.yaml").write_text("http: {write: true}")
    with Daemon("serve", "--state", office.state, "--config", tmp_path / "http.yaml") as daemon:
        daemon.wait_ready()
    office("rebuild", "--config", tmp_path / "patentd.yaml")
    assert list(office.status["tasks"]) == ["cpc"]


def test_a_terminal_is_asked_what_the_flags_leave_open(office, tmp_path, monkeypatch):
    answers = io.StringIO("tech,ipc\nde\n")
    answers.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", answers)
    office("init")
    tasks = yaml.safe_load((tmp_path / "patentd.yaml").read_text())["tasks"]
    assert tasks["tech"] == {"scheme": "tech", "level": "full", "lang": "de", "hierarchical": False}
    assert tasks["ipc"]["hierarchical"] and tasks["cpc"] is None


@pytest.mark.parametrize(
    ("flag", "cause"),
    [("--level=deep", "the levels of ipc"), ("--lang=xx", "expected `any`"), ("--units=no", "no")],
)
def test_a_wrong_answer_leaves_nothing_in_the_way(office, flag, cause):
    assert cause in office("init", flag, status=2).err
    office("init")


def test_it_overwrites_neither_a_state_nor_a_file(new_office):
    office = new_office()
    office("init")
    assert "holds a state" in office("init", "--out=other.yaml", status=2).err
    assert "exists" in new_office()("init", status=2).err


def test_a_file_with_settings_of_the_state_replaces_them_all(office, tmp_path):
    office.take(corpus(20), "--set=output.top=1")
    assert len(office.take([patent("a")])[0]["tasks"]["cpc"]["ranking"]) == 1
    (tmp_path / "own.yaml").write_text("memory: {ceiling_mb: 900}")
    (answer,) = office.take([patent("b")], "--config=own.yaml")
    assert len(answer["tasks"]["cpc"]["ranking"]) > 1
