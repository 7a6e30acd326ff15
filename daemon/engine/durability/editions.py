"""Bring the settings' scheme files and unit tables into a state."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import orjson
import xxhash

from daemon.config import Settings
from daemon.engine.state.schemes import Schemes
from daemon.runtime.processes import SPAWN, follow_parent
from daemon.schemes import Scheme
from daemon.schemes.definitions import Definition
from daemon.schemes.edition import NO_EDITION, Edition
from daemon.schemes.edits import edited
from daemon.schemes.files import digest_of, packed_edition
from daemon.schemes.units import read_units
from daemon.store.editions import InForce
from daemon.store.epoch import all_definitions
from daemon.store.folder import Store
from daemon.store.journal import Kind

log = logging.getLogger(__name__)

_LARGE_BYTES = 2**20


class Read(NamedTuple):
    """What the files hold. Reading changes nothing, so a bad file leaves the state untouched."""

    in_force: InForce
    new: dict[str, bytes]

    def keep_in(self, store: Store) -> InForce:
        for digest, packed in self.new.items():
            store.editions.keep(digest, packed)
        return self.in_force


def read_editions(store: Store, settings: Settings, *, reread: bool) -> Read:
    """Without `reread`, files that the state already names are taken to be as they were."""
    is_new = store.metadata.epoch is None
    before = Settings() if is_new else Settings.model_validate(store.metadata.current_settings())
    stored = InForce() if is_new else store.metadata.current_editions()
    read = Read(InForce(labels=stored.labels, revisions=stored.revisions), {})

    def digest(paths: Sequence[Path], known: str | None, from_files: Callable[[], str]) -> str:
        gone = next((path for path in paths if not path.exists()), None)
        if known and reread and gone:
            log.warning("%s is gone; the state's own copy stays in force", gone)
        return known if known and (gone or not reread) else from_files()

    for name, given in settings.schemes.items():
        if given.files:
            known = stored.schemes.get(name) if given == before.schemes.get(name) else None
            reader = partial(_edition, store, settings.all_schemes[name], given.files, read.new)
            read.in_force.schemes[name] = digest(given.files, known, reader)
    for name, task in settings.tasks.items():
        if task.units:
            old = before.tasks.get(name)
            is_same = old and (old.scheme, old.units) == (task.scheme, task.units)
            reader = partial(_units, settings.all_schemes[task.scheme], task.units, read.new)
            known = stored.units.get(name) if is_same else None
            read.in_force.units[name] = digest([task.units], known, reader)
    return read


def definitions_for(store: Store, settings: Settings) -> dict[str, list[Definition]]:
    """Read each task's definitions. Where its files are gone, the state's own copy stays."""
    stored, kept = store.metadata.current_epoch().definitions, {}
    before = Settings.model_validate(store.metadata.current_settings()).tasks
    for name, task in settings.tasks.items():
        gone = next((path for path in task.definitions if not path.exists()), None)
        if gone and name in stored and task.definitions == before[name].definitions:
            log.warning("%s is gone; the state's own copy stays in force", gone)
            kept[name] = stored[name]
    others = {name: task for name, task in settings.tasks.items() if name not in kept}
    return kept | all_definitions(settings.model_copy(update={"tasks": others}))


def reshaped_schemes(store: Store, settings: Settings, read: Read) -> list[str]:
    """Name the own schemes whose new tree would make a confirmed label teach something else."""
    stored = store.metadata.current_editions()
    return [
        name
        for name in settings.schemes_cut_by_tree
        if (digest := read.in_force.schemes.get(name)) != stored.schemes.get(name)
        and (old := Schemes.latest(store).get(name))
        and _moves_a_confirmed_label(store, old, _loaded(store, read, digest))
    ]


def _loaded(store: Store, read: Read, digest: str | None) -> Edition:
    if digest in read.new:
        return Edition.from_bytes(digest, read.new[digest])
    return store.editions.edition(digest) if digest else NO_EDITION


def _moves_a_confirmed_label(store: Store, old: Scheme, edition: Edition) -> bool:
    made = store.metadata.current_editions().labels.get(old.name, ())
    new = edited(replace(old, edition=edition), made)
    return any(
        old.path(label) != new.path(label)
        for event in store.journal.events(0, store.journal.head())
        if event.kind == Kind.LABEL
        for label in old.current(event.head["labels"].get(old.name, ()), event.seq)
    )


def _edition(store: Store, scheme: Scheme, paths: Sequence[Path], new: dict[str, bytes]) -> str:
    if (digest := digest_of(scheme, paths)) in store.editions:
        return digest
    if sum(path.stat().st_size for path in paths) < _LARGE_BYTES:
        digest, packed = packed_edition(scheme, paths)
    else:
        log.info("reading the new edition of %s", scheme.name)
        # Parsing all of the CPC takes 200 MB, and only a child gives it all back.
        with ProcessPoolExecutor(1, SPAWN, follow_parent) as child:
            digest, packed = child.submit(packed_edition, scheme, paths).result()
    new[digest] = packed
    return digest


def _units(scheme: Scheme, path: Path, new: dict[str, bytes]) -> str:
    packed = orjson.dumps(read_units(scheme, path).listed)
    digest = f"units-{xxhash.xxh3_128_hexdigest(packed)}"
    new[digest] = packed
    return digest


def schemes_for(store: Store, settings: Settings) -> Schemes:
    """Return the schemes as a reader with these settings sees them."""
    schemes = Schemes(store.editions, store.metadata.current_epoch().revisions)
    schemes.take(settings, read_editions(store, settings, reread=False).keep_in(store))
    return schemes
