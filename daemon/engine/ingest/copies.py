"""Join a new copy of a patent with the stored one."""

from collections.abc import Iterable, Iterator
from functools import reduce

import xxhash

from daemon.engine.state.history import History
from daemon.records.ids import kind_code
from daemon.records.messages import TEXT_FIELDS, Patent, encode
from daemon.records.publications import Publication
from daemon.store.journal import Journal
from daemon.text.languages import language_code

_BELOW_THE_TITLE = TEXT_FIELDS[1:]


def body_of(patent: Patent) -> bytes:
    """The symbols that a record carries are its label's, and no part of the patent."""
    return encode(patent.model_copy(update={"carried": None}) if patent.carried else patent)


def digest_of(patent: Patent) -> str:
    return xxhash.xxh3_64_hexdigest(body_of(patent))


def publication_of(patent: Patent) -> Publication:
    return Publication.of(patent.id, patent.kind, patent.date)


def newest(journal: Journal, history: History) -> Patent | None:
    """Return a patent's text, unless it is gone. Formats 1 and 2 kept each spelling's apart."""
    last = {each.id: each.seq for each in history.patents}
    if history.patents and "respelled" in history.patents[-1].head:
        last = {history.id: history.patents[-1].seq}
    bodies = (journal.payload(seq, with_body=True).body for seq in sorted(last.values()))
    copies = [Patent.model_validate_json(body) for body in bodies if body]
    return reduce(joined, copies) if copies else None


def next_version(journal: Journal, history: History, sent: Patent) -> Patent | None:
    """Return the version that a message makes, under the patent's first id; None if it is none."""
    if not history.patents:
        return sent
    if not all(history.is_news(each, sent.version) for each in _digests(sent, history.languages)):
        return None
    kind = sent.kind or (kind_code(sent.id) if sent.id != history.id else "") or None
    copy = sent.model_copy(update={"id": history.id, "kind": kind})
    if history.is_replaced_by(sent.version):
        return copy
    if (stored := newest(journal, history)) is None:
        return None if publication_of(copy).precedes(last_publication(journal, history)) else copy
    patent = joined(stored, copy).model_copy(update={"id": history.id, "carried": sent.carried})
    return patent if _differs(stored, patent) else None


def last_publication(journal: Journal, history: History) -> Publication:
    if history.patents and (noted := history.patents[-1].head.get("publication")):
        return Publication.parse(noted)
    text = newest(journal, history)
    return publication_of(text) if text else Publication()


def _digests(patent: Patent, stored_languages: Iterable[str]) -> Iterator[str]:
    """The digest covers `lang`, which another release may have identified or spelled otherwise."""
    yield digest_of(patent)
    for lang in stored_languages:
        same = not patent.states_language or language_code(lang) == patent.lang
        if same and lang != patent.lang:
            yield digest_of(patent.model_copy(update={"lang": lang}))


def joined(stored: Patent, copy: Patent) -> Patent:
    """The later publication wins, and a field that it lacks keeps the other's value."""
    is_older = publication_of(copy).precedes(publication_of(stored))
    earlier, later = (copy, stored) if is_older else (stored, copy)
    fields = _given(earlier) | _given(later)
    if stored.related and copy.related:
        fields["related"] = [*dict.fromkeys([*stored.related, *copy.related])]
    if earlier.known and later.known:
        fields["known"] = earlier.known | later.known
    same_text = all(
        getattr(later, name) in (None, "", getattr(earlier, name)) for name in TEXT_FIELDS
    )
    if (_has_substance(earlier) and not _has_substance(later)) or (
        same_text and not later.states_language
    ):
        fields["lang"] = earlier.lang
    return stored.model_copy(update=fields | {"id": stored.id})


def _differs(stored: Patent, patent: Patent) -> bool:
    """A kind code alone is only another spelling of the number."""
    neutral = {"id": "", "kind": None, "carried": None}
    return encode(stored.model_copy(update=neutral)) != encode(patent.model_copy(update=neutral))


def _given(patent: Patent) -> dict[str, object]:
    return {
        name: value
        for name, value in patent
        if value == 0 or (value.strip() if isinstance(value, str) else value)
    }


def _has_substance(patent: Patent) -> bool:
    return any((getattr(patent, name) or "").strip() for name in _BELOW_THE_TITLE)
