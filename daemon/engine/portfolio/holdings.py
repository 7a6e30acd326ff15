"""Every patent of a portfolio in a few fields, read from the journal when first asked for."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daemon.engine.classifier import Classifier
from daemon.engine.portfolio.standing import Standing, invention_of, is_held, settled
from daemon.engine.state.history import History
from daemon.runtime.errors import Rejected
from daemon.store.journal import Event, Kind

MOST_PATENTS = 200_000
_EVENTS_AT_ONCE = 500
_MOST_APPLICANTS = 10
_YEAR = re.compile("(?<![0-9])(?:1[7-9]|20)[0-9]{2}")


class Holding(NamedTuple):
    id: str
    invention: int
    year: int | None
    applicants: Sequence[str]
    settled: Mapping[str, Standing]
    routed: Mapping[str, tuple[str, ...]]
    """By task, the labels that were published as `auto`."""


class Holdings(dict[int, Holding]):
    """By the `seq` of each patent's first version. They are kept in memory only."""

    def __init__(self) -> None:
        super().__init__()
        self.seq = 0
        self._read_at = 0
        """The journal's head when text was first read."""

    def advance(self, classifier: Classifier) -> bool:
        """Take in a few hundred events, and return whether there are more."""
        if classifier.evaluator.counts["patents"] > MOST_PATENTS:
            self.clear()
            raise Rejected("invalid_query", f"this is for at most {MOST_PATENTS:,} patents")
        end = min(classifier.seq, self.seq + _EVENTS_AT_ONCE)
        events = [*classifier.journal.events(self.seq, end)]
        self._read_at = self._read_at or classifier.seq
        # Retention does not say whose text it has dropped, so all are read again.
        if any(e.kind == Kind.ERASE and not e.id and e.seq > self._read_at for e in events):
            self.clear()
            self.seq = self._read_at = 0
            return True
        changed = {h.id: h for h in map(classifier.history, {e.id: 0 for e in events if e.id})}
        for history in changed.values():
            # One with a later event is left until that is reached.
            if history.last_seq <= end:
                relatives = classifier.relatives(history)
                self._take(classifier, history, relatives)
                self._update_family(classifier, history, relatives)
            for each in classifier.lost_relatives(history, self.seq):
                self._take(classifier, each, classifier.relatives(each))
        self.seq = end
        return end < classifier.seq

    def _take(self, classifier: Classifier, history: History, relatives: Sequence[History]) -> None:
        if not history.patents:
            return
        seq = history.patents[0].seq
        if not is_held(history):
            self.pop(seq, None)
            return
        patent = classifier.stored_patent(history.patents[-1])
        year = _YEAR.search(patent.date or "") if patent else None
        names = (patent.applicants or ())[:_MOST_APPLICANTS] if patent else ()
        self[seq] = Holding(
            history.id,
            invention_of(history, relatives),
            int(year[0]) if year else None,
            [sys.intern(" ".join(name.split())) for name in names if name.strip()],
            settled(classifier, history, relatives),
            _routed(classifier, history.patents[-1]),
        )

    def _update_family(
        self, classifier: Classifier, history: History, relatives: Sequence[History]
    ) -> None:
        # Those read at the start have seen their whole family already.
        if history.last_seq > self._read_at:
            for each in relatives:
                self._take(classifier, each, classifier.relatives(each))


def _routed(classifier: Classifier, patent: Event) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for summary, order in classifier.payloads.get(patent.seq).rankings:
        if summary.route == "auto" and (task := summary.task) in classifier.tasks:
            names = classifier.labels.symbols(summary.scope).names
            labels = [names[n] for n in order[summary.served, : summary.selected[summary.served]]]
            found[task] = *found.get(task, ()), *classifier.tasks.current(task, labels, patent.seq)
    return found
