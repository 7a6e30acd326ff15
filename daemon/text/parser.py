"""Load the optional spaCy parser behind dependency triples."""

from collections.abc import Callable, Iterator

from daemon.runtime.errors import SettingsError
from learners.features.triples import triples

# The parser's memory grows with the text of one call.
_CHUNK_CHARACTERS = 20_000


def load_triples(model: str) -> Callable[[str], Iterator[str]]:
    try:
        import spacy
    except ImportError:
        raise SettingsError("features.en.triples needs spaCy: pip install '.[triples]'") from None
    try:
        parser = spacy.load(model, exclude=["ner"])
    except OSError:
        raise SettingsError(
            f"parser_model: spaCy cannot load {model}; "
            "run `python -m spacy download en_core_web_sm`, or name a model's folder"
        ) from None

    def parse(text: str) -> Iterator[str]:
        for start in range(0, len(text), _CHUNK_CHARACTERS):
            # Without a zone, spaCy keeps every string that it has ever seen.
            with parser.memory_zone():
                found = list(triples(parser(text[start : start + _CHUNK_CHARACTERS])))
            yield from found

    return parse
