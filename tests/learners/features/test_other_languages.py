import pytest

from daemon.text.languages import LANGUAGES
from learners.features.featurizer import Featurizer
from learners.features.snowball import ALGORITHMS
from learners.features.stop_words import STOP_WORDS
from learners.settings import FeatureSettings


def words(lang, text):
    featurizer = Featurizer(lang, FeatureSettings(bigrams=0))
    return sorted(featurizer.spellings({"title": text}).values())


def terms(lang, text):
    return Featurizer(lang, FeatureSettings()).terms({"title": text})


@pytest.mark.parametrize(
    ("lang", "one", "other"),
    [
        ("de", "Die Bremsen der Fahrräder", "eine Bremse für das Fahrrad"),
        ("fr", "Procédé de freinage", "LES PROCEDES DU FREINAGE"),
        ("es", "Los frenos de las bicicletas", "un freno para bicicleta"),
        ("ru", "Тормоза для велосипедов", "тормоз велосипеда"),
    ],
)
def test_inflections_accents_and_stop_words_make_no_difference(lang, one, other):
    assert terms(lang, one) == terms(lang, other)
    assert len(terms(lang, one)) == 3


@pytest.mark.parametrize(
    ("lang", "nouns"),
    [
        ("cs", "byt den hodina místo"),
        ("da", "lille stor vand"),
        ("de", "uhr weg waren zeit mittel"),
        ("es", "sal estado sentido sistema trabajo"),
        ("fi", "suuri vuosi kuusi"),
        ("fr", "pièce or son état valeur"),
        ("it", "stato lavoro tempo peso"),
        ("nl", "was haar weg"),
        ("pt", "corrente sistema estado ponto"),
        ("ro", "apă pană pește"),
        ("ru", "машина вода дверь земля окно"),
        ("sv", "liten stor dag"),
        ("tr", "su yer yüz"),
    ],
)
def test_only_function_words_are_dropped(lang, nouns):
    assert words(lang, nouns) == sorted(nouns.split())


def test_every_language_with_a_code_is_stemmed_or_paired():
    assert set(LANGUAGES) - set(ALGORITHMS) == {"ja", "zh", "ko", "und"}
    assert set(STOP_WORDS) == set(ALGORITHMS)
    assert all(words(lang, "xylophon") == ["xylophon"] for lang in ALGORITHMS)


def test_chinese_and_korean_give_character_pairs_and_english_words():
    assert words("zh", "刹车片，泵ＬＥＤ") == sorted(["刹车", "车片", "泵", "LED"])
    assert words("ko", "패치 안테나(the antennas)") == sorted(["패치", "안테", "테나", "antennas"])
    assert terms("ko", "antennas") == terms("en", "antenna")


def test_another_language_keeps_its_words_whole():
    assert words("und", "phanh xe đạp") == ["phanh", "xe", "đạp"]
