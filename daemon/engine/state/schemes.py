"""Each scheme as it stands at one position of the journal."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from daemon.config import Settings
from daemon.schemes import Scheme
from daemon.schemes.edition import NO_EDITION
from daemon.schemes.edits import edited
from daemon.schemes.revisions import Revision, in_order
from daemon.schemes.units import Units
from daemon.store.editions import Editions, InForce
from daemon.store.folder import Store


class Schemes(dict[str, Scheme]):
    """By name. A `Scheme` is replaced when its edition is, so ask for it again each time."""

    def __init__(self, stored: Editions, revisions: Sequence[Revision]) -> None:
        super().__init__()
        self._stored = stored
        self._revisions = revisions
        self._in_files = {"": NO_EDITION}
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
        loaded, self._in_files = self._in_files, {"": NO_EDITION}
        revisions = in_order(self._revisions, in_force.revisions)
        self.clear()
        for name, scheme in settings.all_schemes.items():
            digest = in_force.schemes.get(name, "")
            edition = loaded[digest] if digest in loaded else self._stored.edition(digest)
            self._in_files[digest] = edition
            own = tuple(each for each in revisions if each.scheme == name)
            listed = replace(scheme, edition=edition, revisions=own)
            self[name] = edited(listed, in_force.labels.get(name, ()))
        self.units = {task: self._stored.units(digest) for task, digest in in_force.units.items()}
        self.in_force = in_force
