import csv

import pytest

from daemon.compare.grid import BUILT_IN, load_grid
from daemon.config import load_settings
from scripts.synthetic import corpus, write


def test_a_grid_gives_a_paired_table_and_a_plot(cli, tmp_path):
    patents, grid = write(tmp_path / "patents.jsonl", corpus(200)), tmp_path / "grid.yaml"
    grid.write_text(
        "set: {task.learners: [arow]}\n"
        "variants: {plain: , again: , '=$titles$': {text.abstract: 0}, twice: {passes: 2}}\n"
    )
    cli("compare", patents, "--grid", grid, "--last", 200, "--out", tmp_path)
    with (tmp_path / "results.csv").open() as file:
        plain, again, titles, twice = csv.DictReader(file)
    replayed = cli("replay", patents, "--json").json["measures"]["cpc"]["arow"]["all"]
    assert float(plain["map"]) == pytest.approx(replayed["map"], abs=1e-4)
    assert float(again["map_gain"]) == float(again["map_ci95"]) == float(twice["map_gain"]) == 0
    assert float(titles["map_gain"]) < -float(titles["map_ci95"]) < 0
    assert titles["variant"] == "'=$titles$"
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_a_wrong_variant_is_refused_before_any_runs(cli, tmp_path):
    patents, grid = write(tmp_path / "patents.jsonl", corpus(20)), tmp_path / "grid.yaml"
    grid.write_text("vary: {text.titel: [1, 2]}\n")
    assert "features.en.titel" in cli("compare", patents, "--grid", grid, status=2).err


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_shipped_grid_holds_distinct_valid_variants(name):
    variants = load_grid(name).expand("cpc", "en")
    distinct = {(load_settings(None, v.overrides).model_dump_json(), v.protocol) for v in variants}
    assert len(distinct) == len(variants)
