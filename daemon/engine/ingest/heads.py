"""What the journal keeps of a message beside a patent's text."""

from typing import Any

import xxhash

from daemon.arrivals import Arrival
from daemon.engine.ingest.copies import digest_of, publication_of
from daemon.engine.state.history import History
from daemon.engine.state.spellings import Spellings
from daemon.records.messages import Label, Patent


def label_head(label: Label) -> dict[str, Any]:
    head: dict[str, Any] = {"labels": label.labels}
    if label.source:
        head["source"] = label.source
    if label.confirmed_at:
        head["confirmed_at"] = label.confirmed_at.timestamp()
    return head


def spelled_head(spellings: Spellings, label: Label, *, keep: bool = False) -> dict[str, Any]:
    """Return it with own labels and the source as the state first had them."""
    head = label_head(label) | {"labels": spellings.sets(label.labels, keep=keep)}
    return head | ({"source": spellings.source(label.source, keep=keep)} if label.source else {})


def patent_head(history: History, sent: Patent, patent: Patent, body: bytes) -> dict[str, Any]:
    """`patent` is the version to store, which may join the one that was sent with an older one."""
    digest = xxhash.xxh3_64_hexdigest(body)
    head: dict[str, Any] = {"lang": patent.lang, "digest": digest}
    if patent is not sent:
        head["sent"] = digest_of(sent)
    if patent.version is not None:
        head["version"] = patent.version
    if any(publication := publication_of(patent)):
        head["publication"] = str(publication)
    if patent.known:
        head["known"] = patent.known
    last = history.patents[-1] if history.patents else None
    if carried := sent.carried or (last and last.head.get("carried")):
        head["carried"] = carried
    if last and (last.id != patent.id or "respelled" in last.head):
        head["respelled"] = True
    return head


def marks(arrival: Arrival) -> dict[str, Any]:
    """Tell a back-file's events from live work. A source lets a rebuild leave the starter out."""
    if arrival.intake == "starter":
        return {"backfile": True, "starter": True, "source": "starter"}
    return {"backfile": True} if arrival.intake == "backfile" else {}
