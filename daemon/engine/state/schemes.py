"""Each scheme as it stands at one position of the journal."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from daemon.config import Settings
from daemon.schemes import Scheme
from daemon.schemes.edition import NO_EDITION
from daemon.schemes.revisions import Revision
from daemon.schemes.units import Units
from daemon.store.editions import Editions, InForce
from daemon.store.folder import Store


class Schemes(dict[str, Scheme]):
    """By name. A `Scheme` is replaced when its edition is, so ask for it again each time."""

    def __init__(self, stored: Editions, revisions: Sequence[Revision]) -> None:
        super().__init__()
        self._stored = stored
        self._revisions = revisions
        self.in_force = InForce()
        self.units: dict[str, Units] = {}
        """Of the tasks that have them."""

    @classmethod
    def latest(cls, store: Store) -> Self:
        """Return the schemes at the journal's head, without loading a model."""
        metadata = store.metadata
        schemes = cls(store.editions, metadata.current_epoch().revisions)
        settings = Settings.model_validate(metadata.current_settings())
        schemes.take(settings, metadata.current_editions())
        return schemes

    def take(self, settings: Settings, in_force: InForce) -> None:
        loaded = {each.edition.digest: each.edition for each in self.values()} | {"": NO_EDITION}
        self.clear()
        for name, scheme in settings.all_schemes.items():
            digest = in_force.schemes.get(name, "")
            edition = loaded[digest] if digest in loaded else self._stored.edition(digest)
            revisions = tuple(each for each in self._revisions if each.scheme == name)
            self[name] = replace(scheme, edition=edition, revisions=revisions)
        self.units = {task: self._stored.units(digest) for task, digest in in_force.units.items()}
        self.in_force = in_force
