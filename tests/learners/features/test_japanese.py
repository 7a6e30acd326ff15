import pytest

from daemon.text.japanese import build_tagger
from learners.features.japanese import noun_runs
from learners.features.occurrences import compound_id, word_id
from tests.learners.features.counting import counts, featurizer


@pytest.fixture(scope="module")
def tagger():
    return build_tagger()


def test_nouns_and_their_runs_are_terms(tagger):
    terms = featurizer(tagger, bigrams=0.5).terms({"title": "臭化リチウムを溶かす"})
    assert dict(zip(terms.ids.tolist(), terms.counts.tolist(), strict=True)) == {
        word_id("臭化"): 100,
        word_id("リチウム"): 100,
        compound_id("臭化-リチウム"): 50,
    }


def test_a_suffix_belongs_to_its_run(tagger):
    runs = noun_runs(tagger, "反射性排尿収縮抑制作用を持つ薬剤")
    assert ["-".join(run) for run in runs] == ["反射-性-排尿-収縮-抑制-作用", "薬剤"]


def test_signs_and_reference_numerals_end_a_run(tagger):
    assert noun_runs(tagger, "電池１２電極（端子）") == [["電池"], ["電極"], ["端子"]]


def test_headings_line_breaks_and_widths_make_no_difference(tagger):
    found = counts(featurizer(tagger), abstract="(57)【要約】【課題】ﾘﾁｳﾑの電<BR>池とリチウム")
    assert found == {"リチウム": 2, "電池": 1}


def test_character_pairs_leave_out_grammar_and_signs(tagger):
    pairs = featurizer(tagger, japanese_character_bigrams=0.4)
    found = counts(pairs, title="速く、そして")
    assert found == {"速く": 0.4}


def test_a_defined_phrase_survives_as_one_noun():
    assert noun_runs(build_tagger(["臭化リチウムを用いるもの"]), "臭化リチウム") == [
        ["臭化リチウム"]
    ]


def test_the_description_is_cut_at_two_characters_a_word(tagger):
    found = counts(featurizer(tagger, description_words=3), description="電池と電極と端子")
    assert set(found) == {"電池", "電極"}


@pytest.mark.parametrize(
    "gap", ["\0", " " * 100_000, "\ud800"], ids=["nul", "many spaces", "lone surrogate"]
)
def test_text_goes_on_after_what_stops_mecab(tagger, gap):
    reader = featurizer(tagger, bigrams=1, japanese_character_bigrams=1)
    assert reader.terms({"title": f"電池{gap}端子"}) == reader.terms({"title": "電池、端子"})
    assert word_id("端子") in reader.terms({"title": f"電池{gap}端子"}).ids


def test_over_a_million_characters_are_read_to_the_end(tagger):
    text = "電池を充電する" * 160_000 + "、端子"
    assert word_id("端子") in featurizer(tagger).terms({"description": text}).ids


def test_a_long_run_of_one_script_reaches_mecab_in_short_pieces(tagger):
    pieces = []

    class Watched:
        def parse(self, piece):
            pieces.append(piece)
            return tagger.parse(piece)

    noun_runs(Watched(), "ア" * 5000)
    assert "".join(pieces) == "ア" * 5000
    assert max(map(len, pieces)) < 1000
