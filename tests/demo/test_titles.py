"""The IPC's titles, standing in for the CPC's in the demo."""

import pytest

from daemon.config import Settings, load_settings
from daemon.demo.titles import with_titles
from scripts.harness import Daemon
from tests.schemes.samples import IPC_TITLES, written


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    (tmp_path / "patentd").mkdir()
    return tmp_path / "patentd"


def test_the_demo_names_the_titles_that_stand_in(cache, office):
    written(cache, IPC_TITLES, "ipc-titles.tsv")
    with Daemon("demo", "--examples", "--state", office.state) as daemon:
        daemon.until(lambda: "Every patent is in" in daemon.log)
        explained = office("explain", "--text", "A lithium battery with a solid electrolyte")
    assert "ACCUMULATORS [IPC title]" in explained.out


def test_the_users_own_files_come_first(cache):
    written(cache, IPC_TITLES, "ipc-titles.tsv")
    own = load_settings(overrides=["schemes.cpc.files=cpc.zip"])
    assert with_titles(own, print, offline=True).schemes["cpc"] == own.schemes["cpc"]


def test_without_a_network_the_demo_goes_on_without_titles(cache):
    said = []
    assert with_titles(Settings(), said.append, offline=False) == Settings()
    assert "goes on without" in said[-1]
    assert list(cache.iterdir()) == []
