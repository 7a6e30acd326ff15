"""Take a start's settings into a state, or refuse those that its model does not fit."""

import shlex
from collections.abc import Mapping

from daemon.config import Settings
from daemon.config.stored import as_flags, model_changes, stored_form
from daemon.engine.durability.open_state import OpenState
from daemon.errors import SettingsError
from daemon.store.epoch import Epoch, all_definitions
from daemon.store.folder import Store
from daemon.store.journal import Kind


def claim(store: Store, settings: Settings) -> None:
    """Give a new state these settings, or refuse those under which its model would differ."""
    if store.writable and store.metadata.epoch is None:
        store.metadata.epoch = Epoch.of(settings)
    epoch = store.metadata.current_epoch()
    stored = Settings.model_validate(epoch.settings)
    changes = model_changes(stored, settings)
    # A reader may run where the files are not.
    if store.writable:
        definitions = all_definitions(settings)
        for name, task in settings.tasks.items():
            if definitions.get(name) != epoch.definitions.get(name):
                changes[f"tasks.{name}.definitions"] = list(map(str, task.definitions))
    if not changes:
        return
    for name, task in settings.tasks.items():
        if name in stored.tasks and stored.tasks[name].serve not in (None, *task.learners):
            changes[f"tasks.{name}.serve"] = task.serve
    fitting = as_flags(model_changes(settings, stored))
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


def lasting_promotions(promoted: Mapping[str, str], old: Settings, new: Settings) -> dict[str, str]:
    """A change of `serve` is the later decision, so it ends a promotion."""
    return {
        name: learner
        for name, learner in promoted.items()
        if name in new.tasks and new.tasks[name].serve == old.tasks[name].serve
    }
