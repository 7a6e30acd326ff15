import gzip

import orjson
import pytest

from daemon.text.languages import identify, language_code
from tests.text.samples import ABSTRACTS


@pytest.mark.parametrize("lang", ABSTRACTS)
def test_an_abstract_goes_to_its_own_language(lang):
    assert identify([ABSTRACTS[lang]]) == lang
    assert identify([ABSTRACTS[lang].upper()]) == lang
    assert identify(["Bicycle brake", ABSTRACTS[lang] * 2]) == lang


@pytest.mark.parametrize(
    ("title", "lang"),
    [
        ("Discharge lamp", "en"),
        ("Anterior cervical retractor", "en"),
        ("Posterior lumbar cage", "en"),
        ("Dispositivo y procedimiento para el secado", "es"),
        ("Vehicle door handle", "en"),
        ("ORGANIC EL DEVICE", "en"),
        ("α-Olefin with a 5 µm coating", "en"),
        ("12345", "en"),
        ("(…)", "en"),
        ("\0\ud800", "en"),
        ("Verfahren zur Herstellung von Polyurethanen", "de"),
        ("COMPOSITION COSMETIQUE COMPRENANT UN POLYMERE", "fr"),
        ("半導体装置", "ja"),
        ("攪拌装置、剝離方法", "ja"),
        ("ＬＥＤ照明", "ja"),
        ("ﾎﾟﾝﾌﾟ", "ja"),
        ("警報装置｛ＭＥＴＨＯＤ　ＡＮＤ　ＤＥＶＩＣＥ　ＦＯＲ　ＡＬＥＲＴＩＮＧ｝", "ja"),
        ("半导体装置", "zh"),
        ("半導體裝置及其製造方法", "zh"),
        ("안테나(BROADBAND PATCH ANTENNA WITH A SLOT)", "ko"),
        ("Устройство для очистки воды", "ru"),
    ],
)
def test_short_titles(title, lang):
    assert identify([title]) == lang


@pytest.mark.parametrize(
    ("stated", "code"),
    [("GER", "de"), ("zh-Hant", "zh"), ("KR", "ko"), ("nb", "no"), ("ＪＰ", "ja"), (None, None)],
)
def test_a_stated_language_has_one_code(stated, code):
    assert language_code(stated) == code


@pytest.mark.parametrize(
    ("corpus", "fields", "allowed"),
    [
        ("ep-titles", ["title"], 0.002),
        ("ja-driving", ["title"], 0.002),
        ("ko-university", ["title"], 0.002),
        ("us-latam", ["title", "abstract"], 0.0005),
    ],
)
def test_few_real_patents_change_language(shared, corpus, fields, allowed):
    with gzip.open(shared / "data" / f"{corpus}.jsonl.gz") as lines:
        records = [orjson.loads(line) for line in lines]
    changed = [r["id"] for r in records if identify(r[name] for name in fields) != r["lang"]]
    assert len(changed) <= allowed * len(records)
