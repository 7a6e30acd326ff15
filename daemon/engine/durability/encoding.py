"""Load a start's encoder, and encode the journalled patents that a new epoch lacks vectors of."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from itertools import islice

from daemon.config import Settings
from daemon.encoder.encoder import Encoder, is_another_model
from daemon.encoder.identity import ModelIdentity
from daemon.encoder.passage import passage
from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.recovery import Progress
from daemon.engine.state.patent_vectors import patent_key
from daemon.engine.state.tasks import Tasks
from daemon.records.messages import Patent
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind
from daemon.text.featurizers import TextRecipe
from daemon.text.languages import known_language
from daemon.text.workers import Workers

Made = Sequence[tuple[int, str, str]]
"""Vectors on their way to the writer: a patent's `seq`, its id, and the vector in hexadecimal."""

_PATENTS_AT_ONCE = 200


def load_encoder(settings: Settings) -> Encoder | None:
    """Raise whatever would keep the settings' encoder from working."""
    model = settings.encoder.model
    return Encoder.of(model, settings.encoder.device) if model else None


def next_identity(store: Store, settings: Settings) -> ModelIdentity | None:
    """Return the model for a rebuild. One that stays as it was need not be there."""
    model, old = settings.encoder.model, store.metadata.current_epoch().encoder
    stays = Settings.model_validate(store.metadata.current_settings()).encoder.model == model
    if model and old and stays and not is_another_model(model, old):
        return old
    if (encoder := load_encoder(settings)) is None:
        return None
    return old if old and encoder.made(old) else encoder.identity


class JournalEncoder:
    """Reads the journal, and hands vectors to `keep`. A kept vector is never made again."""

    def __init__(
        self, store: Store, epoch: Epoch, keep: Callable[[str, Made], None], after: int = 0
    ) -> None:
        settings = Settings.model_validate(epoch.settings)
        model, device = settings.encoder.model, settings.encoder.device
        self.encoder = Encoder(model, epoch.encoder, device) if model and epoch.encoder else None
        self.encoded = 0
        self._recipe = TextRecipe.of(settings, {})
        self._store = store
        self._languages = Tasks(epoch, settings.all_schemes).languages
        self._keep = keep
        self._reached = after

    def catch_up(self, until: int, progress: Progress | None = None, workers: int = 0) -> None:
        if (encoder := self.encoder) is None:
            return
        missing = self._missing(encoder.identity.digest, until)
        with closing(Workers(self._recipe, workers)) if workers else nullcontext() as pool:
            while page := list(islice(missing, _PATENTS_AT_ONCE * max(workers, 1))):
                events, texts = zip(*page, strict=True)
                vectors = pool.vectors(encoder, texts) if pool else encoder.vectors(texts)
                made = [(e.seq, e.id, each.hex()) for e, each in zip(events, vectors, strict=True)]
                self._keep(encoder.identity.digest, made)
                self.encoded += len(made)
                if progress:
                    progress(events[-1].seq, until)
        self._reached = until

    def _missing(self, model: str, until: int) -> Iterator[tuple[Event, str]]:
        journal, vectors = self._store.journal, self._store.vectors
        for event in journal.events(self._reached, until):
            if event.kind != Kind.PATENT or vectors.get(event.seq, model):
                continue
            if known_language(event.head["lang"]) not in self._languages:
                continue
            if body := journal.payload(event.seq, with_body=True).body:
                yield event, passage(Patent.model_validate_json(body))


def add_vectors(state: OpenState, model: str, made: Made) -> None:
    """A patent may have been erased since it was read, or been encoded by another rebuild."""
    store = state.store
    with state.writing():
        for seq, patent_id, vector in made:
            if store.journal.has_text(seq) and not store.vectors.get(seq, model):
                store.vectors.add(seq, model, patent_key(patent_id), bytes.fromhex(vector))
