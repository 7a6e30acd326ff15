import pytest

from daemon.records import messages
from tests.office import BATTERY, PUMP, label, patent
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


def routes(predictions):
    return {each["tasks"]["cpc"]["route"] for each in predictions}


def easy(lang, count, labelled=True):
    """Patents on two subjects, in the same words whichever language they claim."""
    for n in range(count):
        symbol = (BATTERY, PUMP)[n % 2]
        record = patent(f"{lang}-{labelled}-{n}", symbol, lang=lang)
        yield record | ({"labels": {"cpc": [symbol]}} if labelled else {})


@pytest.mark.parametrize("deep", ["false", "true"])
def test_each_language_earns_its_own_confidence(new_office, deep):
    office = new_office(
        "tasks.cpc.lang=any", "output.audit_share=0", f"tasks.cpc.hierarchical={deep}"
    )
    office.take([*easy("en", 300), *easy("th", 300)])
    english, dutch, thai = (office.take(easy(lang, 4, False)) for lang in ("en", "nl", "th"))
    assert (routes(english), routes(dutch), routes(thai)) == ({"auto"}, {"review"}, {"review"})
    firsts = [each[0]["tasks"]["cpc"]["ranking"][0] for each in (english, dutch)]
    assert firsts[0]["label"] == firsts[1]["label"] == "H01M"

    office.take(easy("nl", 300))
    assert routes(office.take([patent("later", lang="nl")])) == {"auto"}
    office("verify")


def test_a_text_with_no_known_word_is_never_auto(new_office):
    office = new_office("output.audit_share=0")
    # With one label, the first is always right, whatever the text.
    office.take([patent(f"p{n}", labels={"cpc": [BATTERY]}) for n in range(300)])
    unknown = [
        {"id": f"u{n}", "lang": "en", "title": t} for n, t in enumerate(["zzyx"] * 3 + ["of"])
    ]
    known, *others = office.take([patent("known"), *unknown])
    assert routes([known]) == {"auto"} and "no_known_word" not in known["tasks"]["cpc"]
    assert routes(others) == {"review"}
    assert all(each["tasks"]["cpc"]["no_known_word"] for each in others)


def test_a_rebuild_with_more_languages_learns_what_was_skipped(office):
    office.take(
        [written_in("de", labels={"cpc": ["B62L"]}), written_in("ko", labels={"cpc": ["B62K"]})]
    )
    office("rebuild", "--set=tasks.cpc.lang=[en, de, ko, no]")
    assert office.ranking({"id": "x", "lang": "ger", "title": "Felgen"})[0] == "B62L"
    assert office.ranking({"id": "x", "title": "자전거"})[0] == "B62K"
    assert "skipped" in office("classify", office.file([written_in("fr")])).json


@pytest.mark.parametrize("lang", ["xx", "[]", "[en, any]", "und", "7"])
def test_an_unknown_language_is_refused_with_the_choices(office, lang):
    refusal = office("replay", office.file([]), f"--set=tasks.cpc.lang={lang}", status=2)
    assert "tasks.cpc.lang: expected `any`, or one or a list of en, ja, zh" in refusal.err
