"""The labelled patents that are most like a given one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from daemon.engine.classifier import Classifier
from daemon.engine.state.history import History
from daemon.records.messages import Patent
from daemon.store.journal import Event
from daemon.text.languages import known_language
from learners.example import Example

LISTED = 10
_NEAREST, _COMPARED = 128, 30


class Reach(NamedTuple):
    patents: int
    limit: int
    by: Literal["words", "vectors"]


def of(
    classifier: Classifier,
    patent: Patent | None,
    scheme: str | None = None,
    within: Sequence[str] = (),
) -> tuple[list[dict[str, Any]], Reach]:
    """Return a patent's precedents, of a scheme and under some of its symbols, and the reach."""
    index = classifier.neighbours
    patents = index.count(with_text=True)
    reach = Reach(patents, patents, "vectors" if index.has_vectors else "words")
    if patent is None or (terms := classifier.terms_of(patent)) is None:
        return [], reach
    lang = known_language(patent.lang)
    asked = Example(classifier.idf[lang].weigh(terms), classifier.vectors.of(patent), lang)
    nearest = index.nearest(asked, -1, scheme, within, _NEAREST)
    found: Iterable[tuple[float, Event]]
    found = islice(_inventions(classifier, classifier.history(patent.id), nearest), _COMPARED)
    if not index.has_vectors:
        found = ((_cosine(classifier, asked, event), event) for _, event in found)
    best = sorted(found, key=lambda pair: -pair[0])[:LISTED]
    return [_entry(classifier, *pair) for pair in best if pair[0] > 0], reach


def _inventions(
    classifier: Classifier, own: History, nearest: Iterable[tuple[int, float]]
) -> Iterator[tuple[float, Event]]:
    """Yield the nearest patent with text of each invention, but never the patent itself."""
    seen = {own.id}
    for seq, similarity in nearest:
        event = classifier.journal.event(seq)
        history = classifier.history(event.id)
        # During a pause the index is behind the journal.
        if history.id not in seen and history.sets and classifier.journal.has_text(seq):
            seen.update(each.id for each in (history, *classifier.relatives(history)))
            yield similarity, event


def _cosine(classifier: Classifier, asked: Example, patent: Event) -> float:
    """The index knows only a patent's strongest terms, under the idf of its day."""
    terms = classifier.stored_terms(patent)
    assert terms is not None
    x, y = asked.terms, classifier.idf[asked.lang].weigh(terms)
    _, in_x, in_y = np.intersect1d(x.ids, y.ids, assume_unique=True, return_indices=True)
    return min(float(x.values[in_x] @ y.values[in_y]), 1)


def _entry(classifier: Classifier, similarity: float, patent: Event) -> dict[str, Any]:
    history, text = classifier.history(patent.id), classifier.stored_patent(patent)
    return {
        "id": history.id,
        "title": text and text.title,
        "similarity": round(similarity, 4),
        "labels": confirmed_labels(classifier, history),
    }


def confirmed_labels(classifier: Classifier, history: History) -> dict[str, list[str]]:
    """Return each scheme's confirmed symbols, as its revisions have left them."""
    labels: dict[str, list[str]] = {}
    for (name, _), confirmed in history.sets.items():
        scheme = classifier.schemes.get(name)
        symbols = scheme.current(*confirmed) if scheme else confirmed.symbols
        labels[name] = [*dict.fromkeys([*labels.get(name, ()), *symbols])]
    return labels
