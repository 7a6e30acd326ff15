"""Unpack the states that earlier releases wrote, and compare them with those releases' answers."""

import json
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

both = pytest.mark.parametrize("name", ["busy", "erased"])

_KILLED_AT_A_STATEMENT = """
import itertools, os, sqlite3, sys
from pathlib import Path
from daemon.store.folder import Store

connect, count = sqlite3.connect, itertools.count(1)

def trace(statement):
    if statement.lstrip().startswith(sys.argv[2]) and next(count) == int(sys.argv[3]):
        os.kill(os.getpid(), 9)

def traced(*arguments, **options):
    sql = connect(*arguments, **options)
    sql.set_trace_callback(trace)
    return sql

sqlite3.connect = traced
Store(Path(sys.argv[1]), writable=True).close()
"""


def unpack(office, folder, stored_format, name):
    with tarfile.open(
        Path(__file__).with_name(f"format_{stored_format}") / f"{name}.tar.xz"
    ) as tar:
        tar.extractall(folder, filter="data")
    office.state = folder / "state"
    office.expected = json.loads((folder / "expected.json").read_text())
    return office


def format_of(office):
    with closing(sqlite3.connect(office.state / "journal.sqlite")) as sql:
        return sql.execute("PRAGMA user_version").fetchone()[0]


def migrate_until_killed(office, statement, occurrence=1):
    """Return whether the migration came to that statement."""
    command = [sys.executable, "-c", _KILLED_AT_A_STATEMENT, office.state, statement]
    status = subprocess.run([*command, str(occurrence)], check=False).returncode
    assert status in (0, -9)
    return status == -9


def assert_holds(found, expected, path=""):
    """Allow added keys."""
    if isinstance(expected, dict):
        for key in expected.keys() - {"model_digest"}:
            assert_holds(found[key], expected[key], f"{path}.{key}")
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_holds(one, other, path)
    else:
        assert found == pytest.approx(expected), path


def rankings(answer):
    """Return a prediction's ranked labels, by task and theme."""
    return {
        (task, theme): [each["label"] for each in ranked["ranking"]]
        for task, entry in answer["tasks"].items()
        for theme, ranked in entry.get("themes", {"": entry}).items()
    }
