import re
import socket
import sys
from itertools import pairwise
from os import environ

import pytest

from daemon.config import load_settings
from scripts.harness import Daemon
from tests.conftest import ROOT
from tests.deploy.programs import DEPLOY, run

UNIT = DEPLOY / "systemd/patentd.service"


def values(key):
    return re.findall(rf"^{key}=(.*)$", UNIT.read_text().replace("\\\n", ""), re.M)


def arguments(folder):
    """Return those of ExecStart, with each of its folders moved to this one."""
    command = values("ExecStart")[0].replace("/var/lib/patentd", str(folder / "state"))
    for name in ("/etc/patentd", "${CREDENTIALS_DIRECTORY}"):
        command = command.replace(name, str(folder))
    return command.split()[1:]


def test_the_unit_has_no_specifier_newer_than_the_documented_systemd():
    assert set(re.findall("%.", UNIT.read_text())) <= {"%C"}
    for path in (UNIT, ROOT / "docs/deploy.md"):
        assert "systemd 247 or newer" in path.read_text()


@pytest.mark.parametrize(("key", "ok"), [("WatchdogSec", True), ("WatchdogSek", False)])
def test_systemd_accepts_the_unit_and_would_notice_a_misspelling(tmp_path, key, ok):
    # systemd wants the program to exist.
    text = UNIT.read_text().replace("/opt/patentd/bin/patentd", sys.executable)
    (tmp_path / UNIT.name).write_text(text.replace("WatchdogSec", key))
    run("systemd-analyze", "verify", "--recursive-errors=no", tmp_path / UNIT.name, ok=ok)


def test_exposure_is_at_most_2():
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", UNIT)


def test_wrong_settings_end_with_the_status_that_is_not_restarted(cli, tmp_path):
    (tmp_path / "config.yaml").write_text("kafak: {}")
    result = cli(*arguments(tmp_path), status=int(values("RestartPreventExitStatus")[0]))
    assert "kafak" in result.err


def test_credentials_reach_the_settings_and_default_to_none(tmp_path):
    overrides = [value for flag, value in pairwise(arguments(tmp_path)) if flag == "--set"]
    for name, default in (each.split(":") for each in values("SetCredential")):
        (tmp_path / name).write_text(default.encode().decode("unicode_escape"))
    settings = load_settings(None, overrides)
    assert (settings.http.read_token(), settings.kafka.sasl.read_password()) == (None, None)

    for name, _ in (each.split(":") for each in values("LoadCredential")):
        (tmp_path / name).write_text(f"my {name}\n")
    assert settings.http.read_token() == "my http-token"
    assert settings.kafka.sasl.read_password() == "my kafka-password"


def test_the_daemon_speaks_the_notify_protocol(topics, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{topics.group}")
        manager.settimeout(300)

        def hear(wanted):
            while wanted not in (lines := manager.recv(4096).decode().splitlines()):
                pass
            return lines

        env = environ | {"NOTIFY_SOCKET": f"@{topics.group}", "WATCHDOG_USEC": "900000"}
        with Daemon("run", "--state", tmp_path, *topics.settings, env=env) as daemon:
            hear("READY=1")
            assert "is at seq 0" in daemon.log
            for _ in range(2):
                assert {"WATCHDOG=1", "EXTEND_TIMEOUT_USEC=900000"} < set(hear("STATUS=working"))
            daemon.process.terminate()
            hear("STOPPING=1")
            assert daemon.process.wait(90) == 0
