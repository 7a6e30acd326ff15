"""Take a start's settings into a state, or refuse those that its model does not fit."""

import shlex
from collections.abc import Mapping

from daemon.config import Settings
from daemon.config.stored import as_flags, model_changes, stored_form
from daemon.encoder.encoder import Encoder
from daemon.engine.durability.editions import definitions_for, read_editions, reshaped_schemes
from daemon.engine.durability.encoding import load_encoder
from daemon.engine.durability.open_state import OpenState
from daemon.runtime.errors import SettingsError
from daemon.store.editions import InForce
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.journal import Kind


def claim(store: Store, settings: Settings, encoder: Encoder | None = None) -> InForce:
    """Give a new state these settings, or refuse those under which its model would differ.

    Return the editions that their files hold, which the state then keeps.
    """
    read = read_editions(store, settings, reread=store.writable)
    if store.writable and store.metadata.epoch is None:
        encoder = encoder or load_encoder(settings)
        identity = encoder.identity if encoder else None
        with store.database.transaction():
            store.metadata.epoch = Epoch.of(settings, read.keep_in(store), identity)
    epoch = store.metadata.current_epoch()
    stored = Settings.model_validate(epoch.settings)
    changes = model_changes(stored, settings)
    restoring = model_changes(settings, stored)
    if encoder and epoch.encoder and not encoder.made(epoch.encoder):
        changes["encoder.model"] = encoder.model
        if stored.encoder != settings.encoder:
            restoring["encoder.model"] = stored.encoder.model
    # A reader may run where the files are not.
    if store.writable:
        definitions = definitions_for(store, settings)
        for name, task in settings.tasks.items():
            if definitions.get(name) != epoch.definitions.get(name):
                changes[f"tasks.{name}.definitions"] = list(map(str, task.definitions))
    for name in reshaped_schemes(store, settings, read):
        changes[f"schemes.{name}.files"] = list(map(str, settings.schemes[name].files))
    if not changes:
        return read.keep_in(store)
    for name, task in settings.tasks.items():
        if name in stored.tasks and stored.tasks[name].serve not in (None, *task.learners):
            changes[f"tasks.{name}.serve"] = task.serve
    fitting = as_flags(restoring)
    keep = f"To keep the model, add:\n  {fitting}\n" if fitting else ""
    raise SettingsError(
        f"the model in {store.folder} was built with other values of {', '.join(changes)}.\n{keep}"
        "To retrain it from the journal with the new values:\n"
        f"  patentd rebuild --state {shlex.quote(str(store.folder))} {as_flags(changes)}"
    )


def take_settings(state: OpenState, settings: Settings) -> None:
    """Journal a change that needs no rebuild. A reader applies it only in memory."""
    classifier, stored = state.classifier, stored_form(settings)
    if stored == stored_form(classifier.settings):
        return
    classifier.promoted = lasting_promotions(classifier.promoted, classifier.settings, settings)
    if not state.store.writable:
        classifier.configure(stored)
        return
    with state.writing():
        state.record(Kind.SETTINGS, stored)
        state.store.metadata.later_settings = stored
        state.store.metadata.promoted = classifier.promoted


def take_editions(state: OpenState, in_force: InForce) -> None:
    """Journal new editions. A reader applies them only in memory."""
    if in_force == state.classifier.schemes.in_force:
        return
    if not state.store.writable:
        state.classifier.take_editions(in_force)
        return
    with state.writing():
        state.record(Kind.EDITION, in_force.model_dump())
        state.store.metadata.later_editions = in_force


def lasting_promotions(promoted: Mapping[str, str], old: Settings, new: Settings) -> dict[str, str]:
    """A change of `serve` is the later decision, so it ends a promotion."""
    return {
        name: learner
        for name, learner in promoted.items()
        if name in new.tasks and new.tasks[name].serve == old.tasks[name].serve
    }
