import pytest

from learners.features.featurizer import Featurizer
from learners.features.terms import Terms
from learners.settings import FeatureSettings
from tests.learners.features.counting import counts, featurizer


def test_forms_of_a_word_share_a_stem():
    assert counts(featurizer(), title="Pumps pumping PUMPED ｐｕｍｐ") == {"Pumps": 4}


def test_stop_words_numbers_and_single_letters_are_no_terms():
    found = counts(featurizer(), title="wherein the said 12 x CO2 sensors")
    assert found == {"CO2": 1, "sensors": 1}


def test_bigrams_skip_stop_words_and_keep_their_order():
    found = counts(featurizer(bigrams=0.5), title="heat pump of the heat")
    assert found == {"heat": 2, "pump": 1, "heat pump": 0.5, "pump of the heat": 0.5}


def test_bigrams_cross_neither_sentences_nor_sections():
    found = counts(featurizer(bigrams=0.5), title="heat. pump", abstract="valve")
    assert found == {"heat": 1, "pump": 1, "valve": 1}


def test_each_section_has_its_weight():
    weighted = featurizer(title=2, abstract=1, claims=0.3, description=0, metadata=0.1)
    found = counts(
        weighted, title="rotor", abstract="rotor", claims="hub", description="mast", metadata="Acme"
    )
    assert found == {"rotor": 3, "hub": 0.3, "Acme": 0.1}


def test_only_the_description_is_cut_to_its_first_words():
    found = counts(featurizer(description_words=2), claims="aa bb cc", description="dd\n ee ff")
    assert set(found) == {"aa", "bb", "cc", "dd", "ee"}


@pytest.mark.parametrize(
    "gap", ["\0", " " * 50_000, "\ud800", "—", "\xa0"], ids=lambda gap: ascii(gap[0])
)
def test_text_goes_on_after_an_odd_character(gap):
    assert counts(featurizer(), title=f"heat{gap}pump") == {"heat": 1, "pump": 1}


def test_a_count_stops_at_its_ceiling_rather_than_wrapping():
    assert counts(featurizer(), title="pump " * 700) == {"pump": 655.35}


def test_terms_do_not_depend_on_what_was_read_before():
    used, sections = featurizer(bigrams=1), {"title": "heat pumps w17"}
    used.terms({"description": " ".join(f"w{n}" for n in range(140_000))})  # overflows the cache
    assert used.terms(sections) == featurizer(bigrams=1).terms(sections)


def test_no_text_gives_no_terms():
    assert len(featurizer().terms({})) == 0


def test_triples_are_terms_of_their_own():
    settings = FeatureSettings(title=2, bigrams=0, triples=0.5)
    parsing = Featurizer("en", settings, triples=lambda _: ["[store,OBJ,heat]"])
    assert counts(parsing, title="heat") == {"heat": 2, "[store,OBJ,heat]": 1}
    with pytest.raises(ValueError, match="parser"):
        Featurizer("en", settings)


def test_stored_terms_come_back_and_damaged_ones_are_refused():
    terms = featurizer(bigrams=1).terms({"title": "heat pump valve"})
    assert Terms.from_bytes(terms.to_bytes()) == terms
    with pytest.raises(ValueError, match="stored terms"):
        Terms.from_bytes(terms.to_bytes()[:-1])
