"""Dependency triples, with spaCy's real English model."""

from importlib.util import find_spec

import pytest

from daemon.text.parser import load_triples
from scripts.synthetic import corpus
from tests.conftest import ROOT, missing


@pytest.fixture(scope="module")
def model():
    folders = list(ROOT.glob(".tools/conda/**/en_core_web_sm/en_core_web_sm-*"))
    if not (folders or find_spec("en_core_web_sm")):
        missing("spaCy's en_core_web_sm is not installed; see .ci/install")
    return str(folders[0]) if folders else "en_core_web_sm"


def test_passives_turn_active_and_prepositions_fold_in(model):
    found = set(load_triples(model)("Heat is stored at a steady temperature."))
    assert found == {"[store,OBJ,heat]", "[store,PREPat,temperature]", "[temperature,ATTR,steady]"}


def test_triples_are_learned_and_explained(new_office, model):
    office = new_office("features.en.triples=3", f"parser_model={model}")
    stored = {"id": "x", "title": "A tank will store the heat.", "labels": {"cpc": ["F28D20/00"]}}
    office.take([*corpus(10), *(stored | {"id": name} for name in "xyz")])
    assert "[store,OBJ,heat]" in office("explain", "--text", "Heat is stored.").out


def test_a_missing_model_is_named_at_the_start(cli, office):
    settings = "--set=features.en.triples=1", "--set=parser_model=absent"
    assert "cannot load absent" in cli("replay", office.file([]), *settings, status=2).err
