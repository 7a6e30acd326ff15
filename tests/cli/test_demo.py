import subprocess
import sys

from scripts.harness import Daemon


def test_the_examples_stream_and_the_page_stays_up_until_stopped():
    with Daemon("demo", "--examples") as daemon:
        daemon.until(lambda: "Every patent is in" in daemon.log)
        assert daemon.metric("patentd_patents_total") == 33
        assert (
            daemon.metric("patentd_prequential_map", task="cpc", learner="arow", window="all") > 0.5
        )
        assert daemon.get("/")[0] == 200
        assert daemon.stop() == 0


def test_without_a_network_it_points_to_the_examples(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    error = cli("demo", status=1).err
    assert "network" in error and "--examples" in error
    assert list((tmp_path / "patentd").iterdir()) == []


def test_a_download_with_another_hash_is_refused(cli, tmp_path, monkeypatch):
    wheel = tmp_path / "er_evaluation-2.3.0-py3-none-any.whl"
    info = tmp_path / "er_evaluation-2.3.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: er-evaluation\nVersion: 2.3.0\n")
    (info / "WHEEL").write_text("Wheel-Version: 1.0\n")
    subprocess.run([sys.executable, "-m", "zipfile", "-c", wheel, info], check=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    assert "HASHES" in cli("demo", status=1).err
