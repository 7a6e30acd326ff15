from learners.features.featurizer import Featurizer
from learners.features.terms import COUNT_UNIT
from learners.settings import FeatureSettings

WORDS_ONLY = {
    **dict.fromkeys(("title", "abstract", "claims", "description"), 1),
    **dict.fromkeys(("metadata", "bigrams", "triples", "japanese_character_bigrams"), 0),
    "description_words": "all",
}


def featurizer(tagger=None, **settings):
    return Featurizer("ja" if tagger else "en", FeatureSettings(**WORDS_ONLY | settings), tagger)


def counts(featurizer, **sections):
    """Return each term's weighted count, under the spelling that it first has."""
    terms, spelled = featurizer.terms(sections), featurizer.spellings(sections)
    pairs = zip(terms.ids.tolist(), terms.counts.tolist(), strict=True)
    return {spelled[term]: count / COUNT_UNIT for term, count in pairs}
