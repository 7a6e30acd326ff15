"""Find patents by their words. The journal itself is read, so erased text cannot be found."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from daemon.engine.classifier import Classifier
from daemon.engine.portfolio.standing import is_held, own_relatives, settled
from daemon.records.messages import TEXT_FIELDS, Patent
from daemon.runtime.errors import Rejected
from daemon.schemes.search import MAX_WORDS, beginning
from daemon.store.journal import Event, Kind

_WORD_OR_PHRASE = re.compile(r'"([^"]+)"|([^\s"]+)')
_AROUND = 80
_EVENTS_AT_ONCE = 1000


class Found(NamedTuple):
    items: list[dict[str, Any]]
    total: int
    last: int | None
    """The `seq` of the last item."""
    reached: int
    """Events up to this one have yet to be looked at."""


def search(
    classifier: Classifier,
    words: str,
    task: str | None,
    waiting: bool,
    before: int | None,
    limit: int,
) -> Found:
    """Look through one stretch of the journal, from its end, for each word or quoted phrase."""
    parts = [re.findall(r"\w+", a or b) for a, b in _WORD_OR_PHRASE.findall(_plain(words))]
    if not 0 < sum(map(len, parts)) <= MAX_WORDS:
        raise Rejected("invalid_query", f"words: give 1 to {MAX_WORDS} words")
    patterns = [_pattern(each) for each in parts if each]
    until = classifier.seq if before is None else min(classifier.seq, max(0, before - 1))
    after, items, total, last = max(0, until - _EVENTS_AT_ONCE), list[dict[str, Any]](), 0, None
    for event, patent, text in _matches(classifier, patterns, after, until):
        history = classifier.history(event.id)
        if not is_held(history) or history.patents[-1].seq != event.seq:
            continue
        standing = settled(classifier, history, own_relatives(classifier, history)).get(task or "")
        if waiting and standing:
            continue
        total += 1
        if len(items) < limit:
            last = event.seq
            items.append(
                {
                    "id": history.id,
                    "title": patent.title,
                    "excerpt": _excerpt(text[len(_plain(patent.title or "")) :], patterns[0]),
                    "labels": standing.labels if standing else [],
                    "status": standing and standing.status,
                    "revision": history.labels[-1].seq if history.labels else 0,
                }
            )
    return Found(items, total, last, after)


def _matches(
    classifier: Classifier, patterns: Sequence[re.Pattern[str]], after: int, until: int
) -> Iterator[tuple[Event, Patent, str]]:
    for event in reversed([*classifier.journal.events(after, until)]):
        is_own = event.kind == Kind.PATENT and not event.head.get("starter")
        if patent := classifier.stored_patent(event) if is_own else None:
            fields = *(getattr(patent, each) for each in TEXT_FIELDS), *(patent.applicants or ())
            lowered = (text := _plain("\n".join(filter(None, fields)))).lower()
            if all(pattern.search(lowered) for pattern in patterns):
                yield event, patent, text


def _excerpt(text: str, pattern: re.Pattern[str]) -> str:
    found = pattern.search(text.lower())
    start = max(0, found.start() - _AROUND) if found else 0
    return ("…" if start else "") + " ".join(text[start : start + 3 * _AROUND].split())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _pattern(words: list[str]) -> re.Pattern[str]:
    """A word in Latin letters matches where a word begins so. Japanese marks no beginnings."""
    first, *rest = (beginning(word) if word.isascii() else word.lower() for word in words)
    # The check comes after the letters, which lets `re` search for them quickly.
    begins = f"(?<![a-z0-9]{first})" if first.isascii() else ""
    return re.compile(first + begins + "".join(rf"[a-z]*\W*{word}" for word in rest))
