"""Find a label to add: by its symbol, by words of its title, or down the scheme's tree."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from daemon.engine.classifier import Classifier
from daemon.runtime.errors import Rejected
from daemon.schemes.own import NONE_OF_THESE
from daemon.schemes.search import search
from daemon.schemes.spelling import SymbolError
from daemon.store.rankings import Scope
from learners.hierarchy.model import HierarchicalModel

_MOST_FOUND = 40
_MOST_CHILDREN = 1000
_NUMBER = re.compile("[0-9]+")


def described(classifier: Classifier, scheme: str, labels: Iterable[str]) -> dict[str, Any]:
    """Return the title and the path of each label, and of each place on those paths."""
    known = classifier.schemes.get(scheme)
    paths = {label: known.path(label) if known else [label] for label in labels}
    for path in list(paths.values()):
        for depth, step in enumerate(path, 1):
            paths.setdefault(step, path[:depth])
    titles = classifier.labels.titles(scheme, paths)
    return {label: {"title": titles.get(label), "path": path} for label, path in paths.items()}


class Browser:
    """Labels that only examples or definitions have brought stand beside the edition's."""

    def __init__(self, classifier: Classifier, scheme: str, themes: Sequence[str]) -> None:
        if scheme not in classifier.schemes:
            raise Rejected("invalid_query", "scheme: there is no such scheme")
        self._classifier = classifier
        self._scheme = classifier.schemes[scheme]
        self._themes = tuple(themes) if self._scheme.by_theme else ("",)
        scopes = [
            Scope(name, theme)
            for name, task in classifier.tasks.items()
            for theme in self._themes
            if task.scheme == scheme
        ]
        met = {label for scope in scopes for label in _learned(classifier, scope)}
        met |= {d.label for scope in scopes for d in classifier.labels.definitions.get(scope, ())}
        met |= {NONE_OF_THESE} if self._scheme.is_own else set()
        self._unlisted = [label for label in met if self._scheme.edition.number(label) is None]

    def children(self, parent: str | None) -> dict[str, Any]:
        scheme = self._scheme
        listed = [each for each in scheme.children(parent) if self._is_offered(each)]
        others = {label for label, above in self._unlisted_parents().items() if above == parent}
        # H01M10/00 is the main group itself.
        others -= {*listed, f"{parent}/00"}
        return self._listing([*listed, *sorted(others, key=_in_reading_order)], parent)

    def search(self, query: str) -> dict[str, Any]:
        scheme, words = self._scheme, query.casefold().split()
        titles = self._classifier.labels.titles(scheme.name, self._unlisted)
        unlisted = (
            label
            for label in sorted(self._unlisted, key=_in_reading_order)
            if all(word in f"{label} {titles.get(label, '')}".casefold() for word in words)
        )
        typed = []
        with suppress(SymbolError):
            typed.append(scheme.node(query))
        if typed and not scheme.is_own:
            found = [*typed, *scheme.children(typed[0]), *unlisted]
        else:
            listed = filter(self._is_offered, search(scheme, query, _MOST_FOUND))
            found = [*listed, *unlisted][:_MOST_FOUND]
            # Any text is a label of an own scheme, so a new one comes last.
            found = [*typed, *found] if {*typed} <= {*found} else [*found, *typed]
        return self._listing([*dict.fromkeys(found)])

    def _is_offered(self, label: str) -> bool:
        return not self._themes or label.startswith(self._themes)

    def _unlisted_parents(self) -> dict[str, str | None]:
        parents: dict[str, str | None] = {}
        for label in self._unlisted:
            place: str | None = label
            while place and place not in parents:
                parents[place] = self._scheme.parent(place)
                place = parents[place]
        return parents

    def _listing(self, labels: Sequence[str], parent: str | None = None) -> dict[str, Any]:
        scheme, parents, labels = self._scheme, self._unlisted_parents(), labels[:_MOST_CHILDREN]
        trail = [*scheme.ancestors(parent), parent] if parent else []
        inner = {above for label, above in parents.items() if label != f"{above}/00"}
        entries = [
            {
                "label": label,
                "symbol": self._symbol(label),
                "has_children": label in inner or bool(scheme.children(label)),
                "new": label not in parents and scheme.number(label) is None,
            }
            for label in labels
        ]
        named = [*trail, *labels, *filter(None, map(self._symbol, labels))]
        places = described(self._classifier, scheme.name, named)
        return {"entries": entries, "trail": trail, "places": places}

    def _symbol(self, place: str) -> str | None:
        """Return what a patent bears if it belongs at this place; None above a subclass."""
        scheme = self._scheme
        with suppress(SymbolError):
            symbol = scheme.normalise(place)
            is_group = "group" in scheme.levels and scheme.cut(symbol, "group") == symbol
            return f"{symbol}/00" if is_group else symbol
        return None


def _learned(classifier: Classifier, scope: Scope) -> Iterable[str]:
    model = classifier.models.get(scope)
    return chain(*model.labels) if isinstance(model, HierarchicalModel) else model.labels


def _in_reading_order(label: str) -> str:
    """Main groups go by their number, and subgroups like decimals."""
    group, stroke, rest = label.partition("/")
    return _NUMBER.sub(lambda match: match[0].zfill(5), group.casefold()) + stroke + rest
