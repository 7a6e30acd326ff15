"""From unlabelled patents to a sorted set: orders, families, progress, counts and the search."""

import time
from collections import Counter
from types import SimpleNamespace

import pytest

from daemon.arrivals import from_files
from daemon.engine.desk import pace
from daemon.engine.desk.orders import Selection
from daemon.engine.desk.queue import Queue
from daemon.engine.portfolio import holdings
from daemon.engine.portfolio.counts import Bar
from daemon.engine.portfolio.standing import standings
from daemon.readers import Record
from daemon.runtime.errors import Rejected
from scripts.synthetic import TOPICS, corpus
from tests.engine.desk.conftest import desk_of, engine_of, ids, queue, send
from tests.office import BATTERY, IMAGE, PUMP, label, patent

OTHER_TASKS = (f"tasks.{name}=null" for name in ("cpc", "ipc", "ipc_ja", "fi", "fterm"))
SETTINGS = "schemes.tech={}", "tasks.tech={scheme: tech, level: full, lang: [en, ja]}", *OTHER_TASKS
NAMES = {symbol: words.split()[0] for symbol, words in TOPICS.items()}


@pytest.fixture
def office(new_office):
    return new_office(*SETTINGS)


def own(patent_id, *labels):
    return label(patent_id, *labels, scheme="tech")


def opened(office, count):
    """Take patents sorted by topic, as a search export may be, and return their topics."""
    records = sorted(corpus(count), key=lambda each: each["labels"]["cpc"][0])
    truth = {each["id"]: NAMES[each.pop("labels")["cpc"][0]] for each in records}
    office.take(records)
    return truth


def work(engine, truth, pages, limit=10, **selection):
    read = []
    for _ in range(pages):
        while engine.desk.catch_up(Selection(**selection), engine.classifier.seq):
            pass
        page = ids(engine.desk.review(Selection(**selection), None, limit)["items"])
        send(engine, [own(each, truth[each]) for each in page])
        read += page
    return read


def test_the_queue_follows_todays_model_and_the_record_stays(office):
    office.take([patent("pump", PUMP), patent("cell"), patent("a", PUMP), patent("b")])
    with engine_of(office) as engine:
        before = engine.record_of("pump")
        assert [each["selected"] for each in queue(engine.desk)] == [[]] * 4
        send(engine, [own("a", "Pumps"), own("b", "Cells")])
        page = engine.desk.review(Selection(), None, 10)
        assert [each["selected"][0] for each in page["items"]] == ["Pumps", "Cells"]
        assert ids(queue(engine.desk, within="Cells")) == ["cell"]
        assert engine.record_of("pump") == before


def test_a_long_queue_catches_up_within_its_share_of_the_time(office, monkeypatch):
    truth, clock, rerank = opened(office, 300), [0.0], Queue.rerank

    def slowly(queue, seqs):
        clock[0] += len(seqs) / 10
        rerank(queue, seqs)

    monkeypatch.setattr(Queue, "rerank", slowly)
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    with engine_of(office) as engine:
        send(engine, [own(each, truth[each]) for each in [*truth][::30]])
        assert engine.desk.review(Selection(), None, 1)["ranked"] < 0.1
        while clock[0] < 120:
            clock[0] += 0 if engine.desk.rerank() else 0.05
        # All of it is 29 s of work, and a fifth of that time is 24 s.
        assert 0.7 < engine.desk.review(Selection(), None, 1)["ranked"] < 0.9
        while clock[0] < 180:
            clock[0] += 0 if engine.desk.rerank() else 0.05
        assert engine.desk.review(Selection(), None, 1)["ranked"] == 1


def test_informative_starts_with_a_spread_and_likely_hunts_a_label(office):
    truth = opened(office, 300)
    with engine_of(office) as engine:
        start = work(engine, truth, 2, order="informative")
        assert {truth[each] for each in start} == {*NAMES.values()}
        work(engine, truth, 3, order="informative")
        assert not engine.desk.hunted
        hunted = work(engine, truth, 2, order="likely", label="pump")
        assert Counter(truth[each] for each in hunted)["pump"] >= 12
        assert len({*hunted} - {*engine.desk.hunted}) <= 1
        for wrong in ({"order": "likely"}, {"label": "pump"}):
            with pytest.raises(Rejected, match="label"):
                queue(engine.desk, **wrong)


def test_one_confirmation_settles_a_family_until_it_is_retracted(new_office):
    office = new_office(*SETTINGS[:2], "tasks.ipc=null")
    family = [patent(name, family="7") for name in "abc"]
    office.take([*family, {"id": "ko", "title": "리튬 이차 전지", "family": "7"}, patent("d")])
    with engine_of(office) as engine:
        desk = engine.desk
        assert "d" in ids(queue(desk, task="tech", order="likely", label="Cells"))[:2]
        send(engine, [own("b", "Cells"), label("a", BATTERY), patent("late", family="07")])
        assert ids(queue(desk, task="tech")) == ["d"]
        assert ids(queue(desk, task="cpc")) == ["b", "c", "d", "late"]
        assert ids(queue(desk)) == ["d"]
        view = desk.view("c")
        assert view["settled_by"] == {"tech": "b"}
        assert {"id": "b", "title": None, "labels": {"tech": ["Cells"]}} in view["relatives"][:2]
        found = standings(engine.classifier, [*map(engine.classifier.history, "bcd")])
        assert [each["tech"][:2] for each in found] == [
            (["Cells"], status) for status in ("confirmed", "family", "suggested")
        ]
        progress = desk.progress("tech")
        assert [progress[key] for key in ("labelled", "by_family", "waiting")] == [1, 4, 1]
        send(engine, [own("b")])
        assert ids(queue(desk, task="tech")) == ["a", "b", "c", "d", "late"]
        assert desk.progress("tech")["by_family"] == 0


def test_only_random_draws_narrow_the_ranges(office):
    truth = opened(office, 400)
    with engine_of(office) as engine:
        desk = engine.desk
        work(engine, truth, 1, 50)
        biased = desk.progress()
        assert (biased["labelled"], biased["waiting"], biased["sampled"]) == (50, 350, 0)
        assert (biased["accuracy"]["low"], biased["accuracy"]["high"]) == (0, 1)
        assert biased["labels"][0]["total"]["high"] == 400

        work(engine, truth, 6, order="informative")
        assert desk.progress()["sampled"] == 15
        work(engine, truth, 4, order="random")
        progress = desk.progress()
        assert progress["sampled"] == 55
        assert progress["accuracy"]["high"] - progress["accuracy"]["low"] < 0.4
        assert sum(each["confirmed"] for each in progress["labels"]) == 150

        # Next week's patents had no chance to be drawn.
        send(engine, [patent(f"new {n}", IMAGE) for n in range(300)])
        assert desk.progress()["sampled"] < 20


def test_progress_outlives_a_restart_and_needs_no_daemon(office):
    truth = opened(office, 100)
    with engine_of(office) as engine:
        work(engine, truth, 3, order="random")
        before = engine.desk.progress()
    with engine_of(office, writable=False) as engine:
        assert engine.desk.progress() == before
    office("rebuild")
    with desk_of(office) as desk:
        assert desk.progress()["sampled"] == before["sampled"] == 30


def test_counts_are_by_invention_and_each_opens_its_patents(office):
    acme, bolt = {"applicants": ["Acme"]}, {"applicants": ["Bolt", "ACME. [US]"]}
    office.take(
        [
            patent("a", family="1", date="2019-05-01", **acme),
            patent("a2", family="1", date="2021-01-01", **acme),
            patent("b", date="2021-03-01", **bolt),
            patent("c", PUMP, **bolt),
            patent("gone", PUMP, date="1999-01-01", applicants=["Secret"]),
            own("a2", "Cells"),
            own("c", "Pumps"),
        ]
    )
    with engine_of(office) as engine:
        desk = engine.desk
        assert "Secret" in str(desk.progress() and desk.portfolio(None))
        engine.erase("gone")
        found = desk.progress() and desk.portfolio(None)
        assert found["inventions"] == 3 and "Secret" not in str(found)
        assert [[*each.values()] for each in found["labels"]] == [["Cells", 1, 1], ["Pumps", 1, 0]]
        assert [[*each.values()] for each in found["years"] if each["label"]] == [
            [None, "Pumps", 1, 0],
            [2019, "Cells", 1, 0],
            [2021, "Cells", 0, 1],
        ]
        assert [[*each.values()] for each in found["applicants"] if not each["label"]] == [
            ["Acme", None, 2, 1],
            ["Bolt", None, 1, 1],
        ]
        for row in (*found["labels"], *found["years"], *found["applicants"]):
            year = row["year"] or 0 if "year" in row else None
            for status in ("confirmed", "suggested"):
                bar = Bar(row["label"], year, row.get("applicant"), status)
                assert desk.behind(None, bar, 0, 10)["total"] == row[status]
        assert ids(desk.behind(None, Bar("Cells", 2019), 0, 10)["items"]) == ["a2"]


@pytest.mark.parametrize("end", ["erased", "moved"])
def test_a_family_that_loses_its_labelled_member_waits_again(office, end):
    office.take([patent("a", family="1"), patent("b", family="1"), own("a", "Cells")])
    with engine_of(office) as engine:
        assert engine.desk.progress()["by_family"] == 1
        if end == "erased":
            engine.erase("a")
        else:
            engine.ingest([*from_files([Record(patent("a", family="2"), "")])])
        progress = engine.desk.progress()
        assert (progress["by_family"], progress["waiting"]) == (0, 1)


def test_a_state_too_large_for_a_portfolio_is_refused(office, monkeypatch):
    monkeypatch.setattr(holdings, "MOST_PATENTS", 1)
    office.take([patent("a"), patent("b")])
    with desk_of(office) as desk, pytest.raises(Rejected, match="at most 1 patents"):
        desk.progress()


def test_words_find_the_text_that_the_state_still_holds(new_office, monkeypatch):
    office = new_office(*SETTINGS, "retention.text_days=1")
    titles = {
        "a": "Solid-state Batteries",
        "b": "A battery whose state is solid",
        "c": "Consolidated battery",
        "ja": "全固体電池の正極",
        "old": "A solid battery",
    }
    office.take([{"id": key, "title": title} for key, title in titles.items()])
    office.take([{"id": "old", "title": "A pump", "version": 2}, own("a", "Cells")])
    with engine_of(office) as engine:

        def found(words, waiting=False):
            return ids(engine.desk.search(words, None, waiting, None, 10).items)

        assert found("ＳＯＬＩＤ battery") == ["b", "a"]
        assert found('"solid state"') == ["a"]
        assert found("solid", waiting=True) == ["b"]
        assert found("固体 正極") == ["ja"]
        with pytest.raises(Rejected, match="words"):
            found("(.*")
        later = time.time() + 2 * 86_400
        monkeypatch.setattr(time, "time", lambda: later)
        engine.apply_retention(
            engine.classifier.settings.retention.model_copy(update={"text_days": 1})
        )
        assert found("solid") == ["b"]
        engine.erase("b")
        assert found("solid") == []
