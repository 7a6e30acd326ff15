"""What commands print: users' text stays on its line, and settings apply."""

import logging
import subprocess

import orjson
import pytest

from daemon.config.model import Log
from daemon.runtime.logs import configure_logs
from scripts.harness import PATENTD
from scripts.synthetic import corpus
from tests.office import BATTERY, label, patent


@pytest.mark.parametrize("newline", ["\n", "\r", "\u2028", "\x85"])
def test_a_newline_in_an_id_a_source_or_a_file_name_forges_no_line(office, tmp_path, newline):
    forged = f"x{newline}FORGED"
    records = [patent(forged, title=forged), label(forged, BATTERY, source=forged), {"id": forged}]
    file = office.file(records).rename(tmp_path / forged)
    results = [
        office("replay", file, status=1),
        office("explain", forged),
        office("explain", forged + "2", status=1),
        office("dead-letters"),
        office("dead-letters", "retry", status=1),
        office("erase", forged),
    ]
    lines = [line for each in results for line in (each.out + each.err).splitlines()]
    assert sum("FORGED" in line for line in lines) >= 6
    assert not [line for line in lines if line.startswith("FORGED")]


def test_a_table_without_labels_is_pointed_out_once_and_only_where_it_should_teach(
    office, tmp_path
):
    (tmp_path / "new.csv").write_text("id,title\nx,Battery anode\n")
    assert office("replay", tmp_path / "new.csv").err.count("no label") == 1
    assert "no label" not in office("classify", tmp_path / "new.csv").err


def test_a_log_message_is_one_line(capfd):
    configure_logs(Log())
    logging.getLogger("daemon.test").warning("about %s", "x\nFORGED")
    assert capfd.readouterr().err.endswith("about x\\nFORGED\n")


@pytest.mark.parametrize("target", [["P1"], ["--text", "battery"]])
def test_explain_takes_settings_as_classify_does(office, tmp_path, target):
    office.take(corpus(30))
    (tmp_path / "serve.yaml").write_text("tasks: {cpc: {serve: mtc}}")
    settings = "--config", tmp_path / "serve.yaml", "--set=output.top=2"
    answer = office("explain", *target, "--json", *settings).json["today"]["tasks"]["cpc"]
    assert (answer["learner"], len(answer["ranking"])) == ("mtc", 2)
    assert "rebuild" in office("explain", *target, "--set=features.en.bigrams=0", status=2).err
    assert office.status["tasks"]["cpc"]["served"] == "ensemble"


@pytest.mark.parametrize("name", ["/dev/stdout", "/proc/self/fd/1"])
def test_predictions_on_standard_output_are_all_that_is_there(office, name):
    command = [*PATENTD, "replay", office.file(corpus(3)), "--predictions", name]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    assert [orjson.loads(line)["id"] for line in lines] == ["P0", "P1", "P2"]
