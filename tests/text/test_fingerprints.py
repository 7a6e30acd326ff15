"""Stored terms are used as they are only while the same text would give the same terms."""

from daemon.config import load_settings
from daemon.text.featurizers import Featurizers, TextRecipe
from learners.features.stop_words import STOP_WORDS


def fingerprints():
    return Featurizers(TextRecipe.of(load_settings(), {})).fingerprints


def test_other_stop_words_change_the_fingerprint_of_their_language_alone(monkeypatch):
    before = fingerprints()
    monkeypatch.setitem(STOP_WORDS, "de", STOP_WORDS["de"] | {"uhr"})
    assert [lang for lang, each in fingerprints().items() if each != before[lang]] == ["de"]
