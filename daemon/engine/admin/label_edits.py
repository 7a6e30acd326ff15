"""Add, describe, rename, merge, move and delete the labels of an own scheme.

Each is one event, which puts new editions in force. One that changes what earlier labels teach
also holds a revision, and leaves a repair owed.
"""

from typing import Any

from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.repairer import Repairer
from daemon.engine.durability.settings_fit import take_editions
from daemon.runtime.errors import SettingsError
from daemon.schemes import OwnScheme
from daemon.schemes.edits import MadeLabel
from daemon.schemes.own import NONE_OF_THESE
from daemon.schemes.revisions import Moves, Revision
from daemon.schemes.spelling import SymbolError, quote
from daemon.store import spellings

MAX_DESCRIPTION_LENGTH = 2000
_EVENTS_RELEARNED_AT_ONCE = 12_000
_LABELS_RELEARNED_AT_ONCE = 1000
"""Within both, learning again takes seconds, so the answer waits for it."""


def edit_label(
    state: OpenState,
    repairer: Repairer,
    scheme: str,
    action: str,
    label: str,
    to: str | None = None,
    description: str | None = None,
) -> dict[str, Any]:
    """Return the label's name afterwards. To rename it to one that exists merges the two."""
    edit = _Edit(state, scheme)
    match action:
        case "add":
            name: str | None = edit.add(label, description)
        case "describe":
            name = edit.add(edit.existing(label), description or "")
        case "rename":
            name = edit.rename(edit.existing(label), to or "")
        case "move":
            name = edit.move(edit.existing(label), edit.existing(to) if to else None)
        case "delete":
            name = None
            edit.delete(edit.existing(label))
        case _:
            raise SettingsError("the action must be add, describe, rename, move or delete")
    classifier = state.classifier
    is_small = (
        classifier.seq <= _EVENTS_RELEARNED_AT_ONCE
        and classifier.evaluator.learned.total() <= _LABELS_RELEARNED_AT_ONCE
    )
    if edit.record() and is_small:
        repairer.repair_now()
    return {"label": name}


class _Edit:
    def __init__(self, state: OpenState, name: str) -> None:
        classifier = state.classifier
        scheme = classifier.schemes.get(name)
        if not isinstance(scheme, OwnScheme):
            raise SettingsError(f"{quote(name)} is not an own scheme, so its labels are fixed")
        self._state, self._scheme, self._seq = state, scheme, classifier.seq + 1
        met = spellings.held(state.store.database, name)
        for task, definitions in classifier.epoch.definitions.items():
            if classifier.settings.tasks[task].scheme == name:
                met += [each.label for each in definitions]
        living = *scheme.labels("full"), *scheme.current(met, 0), *scheme.current(met, self._seq)
        self._labels = {each: None for label in living for each in scheme.path(label)}
        self._made: list[MadeLabel] = []
        self._moves: Moves = {}
        self._parents: dict[str, str] = {}

    def existing(self, text: str) -> str:
        if (label := self._spelled(self._normalised(text))) not in self._labels:
            raise SettingsError(f"{self._scheme.name} has no label {quote(label)}")
        return label

    def add(self, text: str, description: str | None) -> str:
        if description is not None:
            description = " ".join(description.split())
            if len(description) > MAX_DESCRIPTION_LENGTH:
                raise SettingsError(
                    f"a description has at most {MAX_DESCRIPTION_LENGTH} characters"
                )
            if not description.isprintable():
                raise SettingsError("the description holds a control character")
        label = self._spelled(self._normalised(text))
        self._make(label, description)
        return label

    def rename(self, label: str, to: str) -> str:
        scheme, typed = self._scheme, self._normalised(to)
        # A change of case or spacing alone is meant as it is typed.
        name = typed if (name := self._spelled(typed)) == label else name
        if name == label:
            return label
        if scheme.separator and name.startswith(label + scheme.separator):
            raise SettingsError(f"{quote(label)} cannot go below itself")
        for each in self._branch(label):
            self._moves[each] = (self._spelled_below(name, each.removeprefix(label)),)
        self._make(name, None)
        return name

    def move(self, label: str, parent: str | None) -> str:
        scheme = self._scheme
        if parent and label in scheme.path(parent):
            raise SettingsError(f"{quote(label)} cannot go below itself")
        if scheme.separator:
            own_name = label.rpartition(scheme.separator)[2].strip()
            if (name := scheme.separator.join(filter(None, (parent, own_name)))) != label:
                return self.rename(label, name)
        if parent != scheme.parent(label):
            self._parents[label] = parent or ""
            self._make(label, None)
        return label

    def delete(self, label: str) -> None:
        self._moves = dict.fromkeys(self._branch(label), ())

    def record(self) -> bool:
        """Return whether the model must learn again."""
        state, name = self._state, self._scheme.name
        in_force = state.classifier.schemes.in_force.model_copy(deep=True)
        revision = Revision(
            scheme=name,
            seq=self._seq - 1,
            moves=self._moves,
            version=2,
            parents=self._parents,
            edit=True,
        )
        if revision.changes_lessons and state.store.metadata.earliest_start:
            raise SettingsError(
                "retention has dropped text, so the model could not learn this label again; "
                "`patentd reclassify --forget-expired` changes it all the same"
            )
        if self._moves or self._parents:
            in_force.revisions.append(revision)
        if self._made:
            in_force.labels.setdefault(name, []).extend(self._made)
        take_editions(state, in_force)
        return revision.changes_lessons

    def _make(self, label: str, description: str | None) -> None:
        scheme = self._scheme
        # A name that was renamed or deleted would otherwise be translated each time it is sent.
        for each in scheme.path(label):
            if list(scheme.current([each], self._seq)) != [each]:
                self._moves.setdefault(each, (each,))
        if scheme.number(label) is None or description not in (None, scheme.description(label)):
            self._made.append(MadeLabel(label, description, self._seq))

    def _branch(self, label: str) -> list[str]:
        """The label, and those that spell it as their ancestor."""
        below = self._scheme.spelled_lineage
        return [each for each in self._labels if label in below(each)]

    def _spelled_below(self, parent: str, rest: str) -> str:
        return self._spelled(self._normalised(parent + rest)) if rest else parent

    def _normalised(self, text: str) -> str:
        try:
            label = self._scheme.normalise(text)
        except SymbolError as error:
            raise SettingsError(str(error)) from None
        if label == NONE_OF_THESE:
            raise SettingsError(f"{NONE_OF_THESE} is always there, and cannot be changed")
        return label

    def _spelled(self, label: str) -> str:
        """Case and spacing make no new label."""
        scheme, folded = self._scheme, self._scheme.folded(label)
        if label in self._labels:
            return label
        if found := next((each for each in self._labels if scheme.folded(each) == folded), None):
            return found
        parent = scheme.spelled_parent(label)
        return self._spelled(parent) + label.removeprefix(parent) if parent else label
