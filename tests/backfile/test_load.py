import random
import subprocess
import time

import pytest

from daemon.backfile import sample
from daemon.store.folder import Store
from daemon.store.journal import Kind
from scripts.harness import PATENTD, Daemon
from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent


def by_class(records):
    return sorted(records, key=lambda each: each["labels"]["cpc"])


def load(office, records, *options, status=0):
    return office("load", office.file(records), *office.settings, *options, status=status)


def journalled_patents(office):
    with Store(office.state, writable=False) as store:
        events = store.journal.events(0, store.journal.head())
        return [each for each in events if each.kind == Kind.PATENT]


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(sample, "RANKED_LAST", 30)
    monkeypatch.setattr(sample, "_THINNING", 10)


def test_the_order_of_rows_changes_neither_the_model_nor_its_rebuild(new_office, small_sample):
    records = corpus(200)
    shuffled, in_order = new_office(), new_office()
    printed = load(shuffled, records).out
    assert load(in_order, by_class(records)).out == printed
    assert "p_at_1" in printed
    in_order("rebuild")
    assert in_order.digest == shuffled.digest
    in_order("verify")


def test_everything_is_learned_and_only_a_sample_is_ranked(office, small_sample):
    load(office, [patent("waiting", PUMP), *corpus(200)])
    assert office.status["tasks"]["cpc"]["labels_learned"] == 200
    assert 40 < office.measures()["cases"] < 80
    *_, last = patents = journalled_patents(office)
    assert not any("unranked" in each.head for each in patents[-31:])
    assert last.id == "waiting"
    then = office("explain", "waiting", "--json").json["then"]["suggested"][0]
    assert then["tasks"]["cpc"]["ranking"][0]["label"] == "F04D"


def test_older_patents_come_first_unless_the_dates_follow_the_class(new_office):
    def dates_as_loaded(records):
        office = new_office()
        dates = {each["id"]: str(1800 + n) for n, each in enumerate(records)}
        load(office, [each | {"date": dates[each["id"]]} for each in reversed(records)])
        return [dates[each.id] for each in journalled_patents(office)]

    assert (dates := dates_as_loaded(corpus(150))) == sorted(dates)
    assert (dates := dates_as_loaded(by_class(corpus(150)))) != sorted(dates)


def test_only_the_sets_that_stand_are_learned(new_office):
    right = [patent("US8930553B2") | label("US8930553B2", PUMP), patent("c")]
    noisy = [
        patent("US8930553B2") | label("US8930553B2", BATTERY),
        patent("c") | label("c", PUMP, confirmed_at="2026-02-01"),
        label("US 8,930,553", PUMP),
        label("c", IMAGE, confirmed_at="2026-01-01"),
    ]
    clean, corrected = new_office(), new_office()
    load(clean, [*right, label("c", PUMP)])
    load(corrected, noisy)
    assert corrected.digest == clean.digest
    load(corrected, [patent("retracted") | label("retracted", IMAGE), label("retracted")])
    assert corrected.ranking(patent("new")) == ["F04D"]


def test_after_a_kill_it_goes_on_and_has_left_no_text_behind(new_office, tmp_path, monkeypatch):
    office, whole = new_office(), new_office()
    file = office.file(corpus(1500))
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with subprocess.Popen([*PATENTD, "load", file, "--state", office.state]) as process:
        while not (office.state / "journal.sqlite").exists() or not journalled_patents(office):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert list(temporary.iterdir()) == []
    assert 0 < office.status["patents"] < 1500
    office("load", file)
    whole("load", file)
    assert (office.digest, office.measures()) == (whole.digest, whole.measures())


def test_a_second_load_undoes_no_correction_and_brings_no_erased_patent_back(office):
    records = [patent("a") | label("a", BATTERY), patent("gone", title="xylophonic"), *corpus(20)]
    load(office, records)
    office.take([label("a", PUMP)])
    office("erase", "gone")
    random.Random(0).shuffle(records)
    assert "erased before" in load(office, [*records, patent("new")], status=1).err
    rows = {row["id"]: row for row in office("export").lines}
    assert rows["a"]["labels"] == {"cpc": [PUMP]} and "new" in rows
    assert not office.holds("xylophonic")


def test_bad_input_is_named_and_the_rest_is_loaded(office):
    assert "name the files" in office("load", status=2).err
    assert "No such file" in office("load", "absent.csv", status=2).err
    assert not office.state.exists()
    assert ":2: no_text" in load(office, [patent("a"), {"id": "b"}], status=1).err
    assert (office.status["patents"], office.status["dead_letters"]) == (1, 1)


def test_replay_prints_no_measures_for_a_file_sorted_by_class(cli, office):
    file = office.file(by_class(corpus(200)))
    result = cli("replay", file)
    assert "patentd load" in result.err and "p_at_1" not in result.out
    assert "p_at_1" not in cli("replay", file, "--json").out
    assert "p_at_1" in cli("replay", office.file(corpus(200))).out


def test_load_and_replay_hand_their_files_to_a_running_daemon(new_office):
    served, alone = new_office("output.top=2"), new_office("output.top=2")
    day = [patent("today", PUMP)]
    with Daemon("serve", "--state", served.state, *served.settings) as daemon:
        daemon.wait_ready()
        printed = served("load", served.file(corpus(60))).out
        answers = served.take(day)
        assert (
            "other values" in served("load", served.file(day), "--set=tasks.cpc=null", status=2).err
        )
    assert printed == load(alone, corpus(60)).out
    assert answers == alone.take(day)
    assert served.digest == alone.digest
