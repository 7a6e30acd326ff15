import gzip
import os
import pty
import subprocess
import threading
from contextlib import suppress

import orjson

from scripts.harness import PATENTD, wait_until
from scripts.synthetic import corpus, write
from tests.office import patent


def test_labels_are_held_back_by_the_delay_and_released_at_the_end(office):
    answers = office.take(corpus(10), "--label-delay", 3)
    assert [each["tasks"]["cpc"]["labels_learned"] for each in answers] == [0] * 4 + [*range(1, 7)]
    assert office.status["labels"] == 10


def test_a_delay_longer_than_the_input_is_pointed_out(cli, tmp_path):
    path = write(tmp_path / "input.jsonl", corpus(10))
    assert "holds every label" in cli("replay", path, "--label-delay", 10).err
    assert not cli("replay", path, "--label-delay", 3).err


def test_a_window_is_printed_only_where_it_differs_from_all(cli, tmp_path):
    few, many = (write(tmp_path / f"{count}.jsonl", corpus(count)) for count in (10, 1100))
    assert "recent" not in cli("replay", few).out
    assert "recent" in cli("replay", many).out


def test_a_broken_line_is_reported_and_the_rest_goes_through(cli, tmp_path):
    first, second = map(orjson.dumps, corpus(2))
    path = tmp_path / "input.jsonl.gz"
    path.write_bytes(gzip.compress(b"\n".join([first, b'{"title": "xylophonic', second])))
    result = cli("replay", path, status=1)
    assert ".gz:2: invalid_json" in result.err and "xylophonic" not in result.err
    assert "patents 2, labels 2, dead letters 1" in result.out
    assert "passive_aggressive" in result.out


def test_a_missing_file_creates_no_state(office):
    assert "No such file" in office("replay", "absent.jsonl", status=2).err
    assert not office.state.exists()


def test_predictions_never_overwrite_the_input(cli, tmp_path):
    path = write(tmp_path / "input.jsonl", corpus(2))
    cli("replay", path, "--predictions", path, status=2)
    assert len(path.read_bytes().splitlines()) == 2


def test_very_long_and_odd_text_gets_its_answer(office):
    records = [
        {"id": "long", "description": "固体電解質を備える電池。" * 140_000},
        {"id": "run", "abstract": "ア" * 300_000},
        {"id": "nul", "title": "電池\0" + " " * 70_000 + "電極"},
        patent("nul\0", title="a\0b " + "x" * 100_000),
    ]
    answers = office.take(records, "--set=features.ja.description_words=all")
    assert [each["id"] for each in answers] == [each["id"] for each in records]


def test_a_pipe_goes_through_with_a_bar_on_the_terminal():
    terminal, screen = pty.openpty()
    lines = b"\n".join(map(orjson.dumps, corpus(5)))
    command = [*PATENTD, "replay", "-", "--predictions", "-"]
    environment = os.environ | {"TERM": "xterm"}
    shown = bytearray()

    def watch():
        # A terminal that nobody reads fills up, and then blocks the bar.
        with suppress(OSError):
            while True:
                shown.extend(os.read(terminal, 4096))

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    done = subprocess.run(
        command, input=lines, stdout=subprocess.PIPE, stderr=screen, env=environment, check=True
    )
    assert [orjson.loads(line)["id"] for line in done.stdout.splitlines()][-1] == "P4"
    os.close(screen)
    watcher.join()
    assert b"Replaying" in shown


def test_a_killed_replay_leaves_no_temporary_state(tmp_path):
    command, environment = [*PATENTD, "replay", "-"], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        wait_until(lambda: list(tmp_path.glob("*/journal.sqlite")), 180)
        process.kill()
    wait_until(lambda: not list(tmp_path.iterdir()), 30)
