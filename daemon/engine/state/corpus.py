"""The journal's patents at one position, as the models read them."""

from collections.abc import Collection

from daemon.config import Settings
from daemon.engine.state.history import History
from daemon.engine.state.history_cache import HistoryCache
from daemon.engine.state.patent_vectors import PatentVectors
from daemon.engine.state.payload_cache import PayloadCache
from daemon.engine.state.schemes import Schemes
from daemon.engine.state.tasks import Tasks
from daemon.records.messages import Patent
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.journal import Event
from daemon.text.featurizers import Featurizers, TextRecipe
from daemon.text.languages import known_language
from learners.arrays import Floats
from learners.example import Example
from learners.features.idf import RunningIdf
from learners.features.terms import Terms


class Corpus:
    def __init__(self, store: Store, epoch: Epoch) -> None:
        self.epoch = epoch
        self.seq = 0
        self.journal = store.journal
        self.settings = Settings.model_validate(epoch.settings)
        self.schemes = Schemes(store.editions, epoch.revisions)
        self.schemes.take(self.settings, epoch.editions)
        self.tasks = Tasks(epoch, self.schemes)
        self.payloads = PayloadCache(store.journal)
        self.vectors = PatentVectors(store)
        self.histories = HistoryCache(store.journal, self.tasks)
        self.featurizers = Featurizers(TextRecipe.of(self.settings, epoch.definitions))
        self.idf = {lang: RunningIdf() for lang in sorted(self.tasks.languages)}
        self._links = store.links

    def history(self, patent_id: str) -> History:
        """Return a patent's history, under any spelling of its number."""
        return self.histories.get(patent_id, self.seq)

    def relatives(self, history: History) -> list[History]:
        return self.relatives_of(history.id) if history.id else []

    def relatives_of(self, patent_id: str, names: Collection[str] = ()) -> list[History]:
        """A rebuild or a repair knows the ties that came later."""
        return self._relatives_at(patent_id, max(self.seq, self.tasks.horizon(self.seq)), names)

    def lost_relatives(self, history: History, since: int) -> list[History]:
        """Return those that a new version or an erasure has untied from it."""
        if len(history.patents) < 2 and not history.erased:
            return []
        kept = {each.id for each in self.relatives(history)}
        return [each for each in self._relatives_at(history.id, since) if each.id not in kept]

    def _relatives_at(
        self, patent_id: str, position: int, names: Collection[str] = ()
    ) -> list[History]:
        found = map(self.history, self._links.relatives(patent_id, position, names))
        return [each for each in found if each.last_seq and not each.erased]

    def takes(self, patent: Patent) -> bool:
        """Whether one of this shard's tasks takes the patent's language."""
        return known_language(patent.lang) in self.idf

    def terms_of(self, patent: Patent) -> Terms | None:
        return self.featurizers.terms(patent) if self.takes(patent) else None

    def preview(self, patent: Patent, terms: Terms, vector: Floats | None) -> Example:
        """Return the example that a patent will be once it has been counted."""
        lang = known_language(patent.lang)
        weigh = self.idf[lang].weigh if self.history(patent.id).patents else self.idf[lang].preview
        return Example(weigh(terms), vector, lang)

    def stored_patent(self, patent: Event) -> Patent | None:
        body = self.journal.payload(patent.seq, with_body=True).body
        return Patent.model_validate_json(body) if body else None

    def stored_terms(self, patent: Event) -> Terms | None:
        """Return a journalled patent's terms under today's features; None if its text is gone."""
        stored = self.payloads.terms(patent.seq)
        fingerprint = self.featurizers.fingerprints[known_language(patent.head["lang"])]
        if stored is not None and patent.head["features"] == fingerprint:
            return stored
        text = self.stored_patent(patent)
        return self.featurizers.terms(text) if text else None

    def stored_example(self, history: History) -> Example | None:
        """Return a patent's newest version, unless no task reads it or its text is gone."""
        patent, lang = history.patents[-1], history.lang
        terms = self.stored_terms(patent) if lang in self.idf else None
        if terms is None:
            return None
        return Example(self.idf[lang].weigh(terms), self.vectors.stored(patent), lang)
