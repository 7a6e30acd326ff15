import pytest

from daemon import messages
from tests.office import label, patent
from tests.text.samples import ABSTRACTS


def written_in(lang, patent_id=None, /, **more):
    return {"id": patent_id or lang, "abstract": ABSTRACTS[lang], **more}


def test_a_patent_that_no_task_takes_says_why_and_is_counted(office):
    office.take([patent("old"), label("old", "H01M10/05")])
    records = [written_in("de"), written_in("zh"), written_in("en"), written_in("de", "second")]
    german, chinese, english, _ = office.take(records)
    assert (german["lang"], german["tasks"]) == ("de", {})
    assert german["skipped"] == "no task takes the language de"
    assert (chinese["lang"], chinese["tasks"]) == ("zh", {})
    assert english["lang"] == "en" and "skipped" not in english

    amended = office.file([written_in("zh", title="刹车"), written_in("en", "thai", lang="th")])
    assert "no task took them: 4 (de 2, und 1, zh 1)" in office("replay", amended).out
    assert office.status["skipped"] == 4
    office("verify")


def test_only_f_term_tasks_and_no_theme_is_a_reason_too(new_office):
    office = new_office("tasks.ipc_ja=null", "tasks.fi=null")
    bare, themed = office.take([written_in("ja"), written_in("ja", "t", themes=["3D049"])])
    assert "names no theme" in bare["skipped"] and "skipped" not in themed


def test_a_shard_skips_nothing_that_another_takes(new_office):
    office = new_office("shard.count=8", "shard.index=7")
    (prediction,) = office.take([written_in("en")])
    assert prediction["tasks"] == {} and "skipped" not in prediction


@pytest.mark.parametrize("version", [{}, {"version": 1}])
def test_a_patent_stays_the_same_when_its_language_is_read_otherwise(office, monkeypatch, version):
    records = [written_in("de", **version), written_in("fr", lang="FRE", **version)]
    with monkeypatch.context() as earlier:
        earlier.setattr(messages, "identify", lambda texts: "en")
        earlier.setattr(messages, "language_code", lambda stated: stated and stated.lower())
        assert [each["lang"] for each in office.take(records)] == ["en", "fre"]
    digest = office.digest

    assert office.take([*records, patent("unrelated", lang="ko")])[0]["id"] == "unrelated"
    assert office.digest == digest
    office("verify")
    (corrected,) = office.take([written_in("de", lang="de", **version)])
    assert corrected["lang"] == "de"
