import os
import shutil
import signal
import sys
from pathlib import Path
from typing import NamedTuple

import orjson
import pytest

from daemon.cli.main import main
from scripts import broker as kafka
from scripts.harness import Topics
from tests.office import Office

ROOT = Path(__file__).resolve().parent.parent


def missing(reason):
    """Skip on a user's machine; in CI, everything must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def tool(name):
    """Return a program's path, from those that .ci/install fetched or else from PATH."""
    search = os.pathsep.join([str(ROOT / ".tools/conda/bin"), os.environ["PATH"]])
    return shutil.which(name, path=search) or missing(f"{name} is not installed; see .ci/install")


def require_kafka():
    if problem := kafka.missing_tool():
        missing(problem)


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real patents in ../shared/data are not here")
    return folder


@pytest.fixture(scope="session")
def broker():
    """The address of the broker named in PATENTD_TEST_KAFKA, or of one started here."""
    if address := os.environ.get("PATENTD_TEST_KAFKA"):
        yield address
        return
    require_kafka()
    with kafka.Broker() as started:
        yield started.address


@pytest.fixture
def topics(broker):
    return Topics(broker)


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_outside():
    for name in list(os.environ):
        if name.startswith("PATENTD_") and name != "PATENTD_TEST_KAFKA":
            del os.environ[name]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return orjson.loads(self.out)

    @property
    def lines(self):
        return [orjson.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capfd, monkeypatch):
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["patentd", *map(str, arguments)])
        handlers = {each: signal.getsignal(each) for each in (signal.SIGTERM, signal.SIGINT)}
        with pytest.raises(SystemExit) as ended:
            main()
        for number, handler in handlers.items():
            signal.signal(number, handler)
        sys.stdout.flush()
        result = Result(ended.value.code or 0, *capfd.readouterr())
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def new_office(cli, tmp_path):
    return lambda *settings: Office(cli, tmp_path, *settings)


@pytest.fixture
def office(new_office):
    return new_office()
