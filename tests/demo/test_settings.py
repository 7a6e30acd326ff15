"""What the demo adds to the settings: a hierarchical task, and the IPC's titles."""

import pytest

from daemon.config import Settings, load_settings
from daemon.demo.depth import with_deep_task
from daemon.demo.titles import with_titles
from scripts.harness import Daemon
from tests.office import patent
from tests.schemes.samples import IPC_TITLES, written


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    (tmp_path / "patentd").mkdir()
    return tmp_path / "patentd"


def test_the_demo_shows_a_path_and_names_the_titles_that_stand_in(cache, office):
    written(cache, IPC_TITLES, "ipc-titles.tsv")
    with Daemon("demo", "--examples", "--state", office.state) as daemon:
        daemon.until(lambda: "Every patent is in" in daemon.log)
        explained = office("explain", "--text", "A lithium battery with a solid electrolyte")
    assert "ACCUMULATORS [IPC title]" in explained.out
    assert "The path of" in daemon.log
    assert "deep" in with_deep_task(Settings(), office.state).tasks


def test_the_users_own_files_come_first(cache):
    written(cache, IPC_TITLES, "ipc-titles.tsv")
    own = load_settings(overrides=["schemes.cpc.files=cpc.zip"])
    assert with_titles(own, print, offline=True).schemes["cpc"] == own.schemes["cpc"]


def test_without_a_network_the_demo_goes_on_without_titles(cache):
    said = []
    assert with_titles(Settings(), said.append, offline=False) == Settings()
    assert "goes on without" in said[-1]
    assert list(cache.iterdir()) == []


def test_no_task_is_added_to_the_users_own_or_to_a_state_without_it(office):
    own = load_settings(overrides=["tasks.ipc=null"])
    assert with_deep_task(own, None) == own
    office.take([patent("a")])
    assert with_deep_task(Settings(), office.state) == Settings()
