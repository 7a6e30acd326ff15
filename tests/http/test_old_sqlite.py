"""RHEL 9 has SQLite 3.34, so a daemon and its desk must run on that."""

import os
import subprocess
import sys

from scripts import synthetic
from scripts.harness import Daemon
from tests.conftest import ROOT, missing
from tests.http.conftest import WRITE, client_of
from tests.office import PUMP, label, split

LIBRARY = ROOT / ".tools/sqlite-3.34/lib"
# A Python that was built against a later SQLite names functions that nothing here calls.
PRELUDE = """
import os, sys
sys.setdlopenflags(os.RTLD_LAZY)
import sqlite3
assert sqlite3.sqlite_version.startswith("3.34."), sqlite3.sqlite_version
"""


def test_a_day_at_the_desk(tmp_path):
    if not LIBRARY.is_dir():
        missing("SQLite 3.34 is not installed; see .ci/install")
    # As `sitecustomize` it also reaches the daemon's child processes.
    (tmp_path / "sitecustomize.py").write_text(PRELUDE)
    paths = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    env = os.environ | {"LD_LIBRARY_PATH": str(LIBRARY), "PYTHONPATH": paths}
    state = "--state", tmp_path / "state"

    def run(*arguments):
        command = sys.executable, *map(str, arguments)
        return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE).stdout

    assert run("-c", "import sqlite3; print(sqlite3.sqlite_version)").startswith(b"3.34.")
    records = synthetic.corpus(60) + split(synthetic.corpus(20, 1, "N"))[0]
    run("-m", "daemon", "replay", synthetic.write(tmp_path / "old.jsonl", records), *state)
    with (
        Daemon("serve", *state, WRITE, env=env) as daemon,
        client_of(daemon.wait_ready()) as client,
    ):
        for message in (label("N0", PUMP), label("P1", PUMP), label("P2")):
            assert client.post("/v1/labels", json=message).status_code == 202
        run("-m", "daemon", "erase", "P3", *state)
        for query in ("uncertainty", "informative", "likely&label=F04D", "newest&task=cpc"):
            assert client.get(f"/v1/review?order={query}").json()["total"] == 20
        for path in (
            "/v1/review?class=F&known=F04D",
            "/v1/progress?task=cpc",
            "/page/patent?id=N1",
            "/page/overview?task=cpc",
            "/page/scheme?name=cpc&parent=F04D",
            "/page/search?words=pump",
            "/page/portfolio?task=cpc",
        ):
            assert client.get(path).status_code == 200, path
        assert daemon.stop() == 0
        assert "ERROR" not in daemon.log
    for command in ("verify", "report", "export"):
        assert run("-m", "daemon", command, *state)
