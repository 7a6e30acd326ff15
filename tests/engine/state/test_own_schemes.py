"""A user's own scheme, from the settings to the predictions."""

from contextlib import closing

import orjson
import pytest

from daemon.arrivals import Origin, from_bytes
from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.store.folder import Store
from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent
from tests.schemes.samples import written

NAMES = {BATTERY: "電池 / Solid state", PUMP: "Fluids, pumps"}


def tech(level="full", **scheme):
    return f"schemes.tech={scheme}", f"tasks.tech={{scheme: tech, level: {level}, lang: en}}"


def labelled(count=60, names=NAMES):
    records = corpus(count)
    for each in records:
        own = [names[symbol] for symbol in each["labels"]["cpc"] if symbol in names]
        each["labels"]["Tech"] = own or ["(none)"]
    return records


def answer(office, symbol):
    return office("classify", office.file([patent("x", symbol)])).json["tasks"]["tech"]


def test_free_text_learns_exactly_as_symbols_do(new_office):
    records, symbols, office = corpus(80), new_office(), new_office(*tech())
    symbols.take(records)
    for each in records:
        each["labels"] = {"tech": [f"分野 {own[:4].lower()}" for own in each["labels"]["cpc"]]}
    office.take(records)
    assert office.measures("tech") == symbols.measures("cpc")
    assert office.ranking(patent("x"), "tech")[0] == "分野 h01m"
    assert list(office.status["tasks"]["tech"]["sections"]) == ["all"]
    office("verify")


def test_none_of_these_is_learned_and_stands_alone(new_office):
    office = new_office(*tech(), "tasks.tech.selection.minranks=3")
    office.take(labelled())
    assert answer(office, IMAGE)["selected"] == ["(none)"]
    assert answer(office, BATTERY)["selected"] == [NAMES[BATTERY], NAMES[PUMP]]
    office.take([patent("a"), label("a", "(none)", "New", scheme="tech")], status=1)
    assert office("explain", "a", "--json").json["then"]["confirmed"][0]["symbols"] == ["New"]


def test_a_level_cuts_at_the_separator_which_then_shapes_the_model(new_office):
    office = new_office(*tech(1, separator="/"))
    office.take(labelled())
    assert office.ranking(patent("x"), "tech")[0] == "電池"
    options = *office.settings, "--set=schemes.tech.separator=>"
    assert "schemes.tech.separator" in office("replay", office.file([]), *options, status=2).err


def test_a_tree_may_grow_but_moving_a_confirmed_label_takes_a_rebuild(new_office, tmp_path):
    rows = "label,title,parent\nEnergy,All of energy,\nMachines,,\ncell,,Energy\n"
    tree = written(tmp_path, rows + "pump,,Machines\n", "tech.csv")
    office = new_office(*tech(1, files=[str(tree)]))
    office.take(labelled(names={BATTERY: "cell", PUMP: "pump"}))
    assert answer(office, BATTERY)["ranking"][0]["title"] == "All of energy"
    tree.write_text(rows + "pump,,Machines\nfan,,Machines\n")
    office.take([patent("a", PUMP), label("a", "fan", scheme="tech")])
    assert office.status["unknown_symbols"] == {"tech": 0}
    office("verify")
    tree.write_text(rows + "pump,,Energy\nfan,,Energy\n")
    assert "patentd rebuild" in office("replay", office.file([]), *office.settings, status=2).err
    office("rebuild")
    assert answer(office, PUMP)["selected"] == ["Energy"]
    office.take([patent("b")])
    office("verify")


def test_a_scheme_is_ignored_until_the_settings_name_it(office):
    records = labelled()
    office.take(records)
    assert (
        "none of the schemes"
        in office("replay", office.file([label("a", "x", scheme="tech")]), status=1).err
    )
    office.settings = [f"--set={each}" for each in tech()]
    refusal = office("replay", office.file([]), *office.settings, status=2).err
    assert "--set 'schemes.tech=" in refusal.splitlines()[-1]
    office("rebuild", *office.settings)
    assert office.status["tasks"]["tech"]["labels_learned"] == 0
    office.take(records)
    assert office.status["tasks"]["tech"]["labels_learned"] == len(records)


def test_reclassify_renames_a_branch(new_office, tmp_path):
    office = new_office(*tech(separator="/"))
    office.take(labelled())
    office("reclassify", "tech", written(tmp_path, "old,new\n電池,Cells\n"))
    assert office.ranking(patent("x"), "tech")[0] == "Cells / Solid state"
    office("verify")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (tech()[1:], "name an own one under `schemes`"),
        (tech("subclass"), "tasks.tech.level: the levels of tech are 1, 2"),
        (["schemes.CPC={}"], "differs from cpc only in case"),
        (["schemes.cpc.separator=/"], "only an own scheme"),
        (["schemes.cpc.files=absent.zip"], "absent.zip: No such file"),
    ],
)
def test_unfit_settings_are_refused(cli, office, settings, message):
    options = (f"--set={each}" for each in settings)
    assert message in cli("replay", office.file([]), *options, status=2).err


def test_a_deleted_label_is_refused_by_name_until_it_is_added_again(tmp_path):
    sent = orjson.dumps(label("x", "Oops", scheme="tech"))
    with Store(tmp_path, writable=True) as store, closing(Engine(store)) as engine:
        engine.start(load_settings(None, tech()))

        def send(raw):
            schemes = engine.classifier.schemes
            engine.ingest([from_bytes(raw, "either", Origin("topic", 0, 0), schemes=schemes)])
            return engine.classifier.history("x").symbols("tech")

        send(orjson.dumps(patent("x")))
        assert send(sent) == ["Oops"]
        engine.edit_label("tech", "delete", "Oops")
        assert send(sent) == []
        assert "was deleted" in next(iter(store.dead_letters.all())).letter["detail"]
        engine.edit_label("tech", "add", "Oops")
        assert send(sent) == ["Oops"]
