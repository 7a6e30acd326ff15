import json
import subprocess
import sys
from pathlib import Path

from tests.readers.documents import JPO_ST96, uspto


def convert(*arguments, stdin=b""):
    command = [sys.executable, "-c", "from daemon.cli.main import main; main()", "convert"]
    root = Path(__file__).parents[2]
    return subprocess.run([*command, *arguments], cwd=root, input=stdin, capture_output=True)


def test_its_output_converts_to_itself():
    first = convert("-", stdin=(uspto() + JPO_ST96).encode())
    ids = [json.loads(line)["id"] for line in first.stdout.splitlines()]
    assert (first.returncode, first.stderr, ids) == (0, b"", ["US7654321", "JP2010012345A"])
    assert convert("-", stdin=first.stdout).stdout == first.stdout


def test_rejected_input_is_placed_and_the_status_is_1():
    table = "Réf,Classes\na,A47J\nb,nonsense\n".encode("cp1252")
    columns = ("--column", "id=Réf", "--column", "cpc=Classes")
    result = convert("-", "--encoding", "cp1252", *columns, stdin=table)
    assert result.returncode == 1
    assert json.loads(result.stdout) == {"id": "a", "labels": {"cpc": ["A47J"]}}
    assert b"stdin:3: invalid_symbol" in result.stderr


def test_bad_usage_gives_status_2():
    result = convert("-", "--column", "title")
    assert result.returncode == 2
    assert b"FIELD=HEADER" in result.stderr
