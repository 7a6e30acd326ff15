"""Find a label to add: by its symbol, by words of its title, or down the scheme's tree."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from daemon.engine.classifier import Classifier
from daemon.engine.desk.unlisted import Unlisted
from daemon.runtime.errors import Rejected
from daemon.schemes.own import NONE_OF_THESE, OwnScheme, folded
from daemon.schemes.search import search
from daemon.schemes.spelling import SymbolError
from daemon.store.rankings import Scope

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

    def __init__(
        self, classifier: Classifier, unlisted: Unlisted, scheme: str, themes: Sequence[str]
    ) -> None:
        if scheme not in classifier.schemes:
            raise Rejected("invalid_query", "scheme: there is no such scheme")
        self._classifier, self._unlisted = classifier, unlisted
        self._scheme = classifier.schemes[scheme]
        self._themes = tuple(themes) if self._scheme.by_theme else ("",)
        self._defined = {
            each.label: each.title
            for name, task in classifier.tasks.items()
            for theme in (self._themes if task.scheme == scheme else ())
            for each in classifier.labels.definitions.get(Scope(name, theme), ())
        }
        unlisted.add(scheme, [*self._defined, *([NONE_OF_THESE] if self._scheme.is_own else [])])

    def children(self, parent: str | None) -> dict[str, Any]:
        return self._listing(self._children(parent), parent)

    def search(self, query: str) -> dict[str, Any]:
        scheme, typed = self._scheme, []
        with suppress(SymbolError):
            typed.append(scheme.node(query))
        if typed and not scheme.is_own:
            found = [*typed, *self._children(typed[0]), *self._unlisted_with(query)]
        else:
            listed = filter(self._is_offered, search(scheme, query, _MOST_FOUND))
            found = [*listed, *self._unlisted_with(query)][:_MOST_FOUND]
            same = [each for each in found if typed and folded(each) == folded(typed[0])]
            # Any text is a label of an own scheme, so a new one comes last.
            found = [*same, *found] if same else [*found, *typed]
        return self._listing([*dict.fromkeys(found)])

    def own_labels(self, confirmed: Mapping[str, int]) -> dict[str, Any]:
        scheme = self._scheme
        if not isinstance(scheme, OwnScheme):
            raise Rejected("invalid_query", "task: only an own scheme's labels can be edited")
        names = {*scheme.labels("full"), *self._unlisted.all(scheme.name)} - {NONE_OF_THESE}
        labels = [
            {
                "label": label,
                "description": scheme.description(label) or scheme.title(label),
                "confirmed": confirmed.get(label, 0),
            }
            for label in sorted(names, key=_in_reading_order)
        ]
        return {"scheme": scheme.name, "separator": scheme.separator, "labels": labels}

    def _children(self, parent: str | None) -> list[str]:
        scheme, others = self._scheme, self._unlisted.children(self._scheme.name, parent)
        others = [each for each in others if scheme.edition.number(each) is None]
        found = *scheme.children(parent), *sorted(others, key=_in_reading_order)
        return [*filter(self._is_offered, found)]

    def _unlisted_with(self, query: str) -> list[str]:
        labels = self._unlisted.all(self._scheme.name)
        for word in query.casefold().split():
            labels = [e for e in labels if word in f"{e} {self._defined.get(e, '')}".casefold()]
        return sorted(filter(self._is_offered, labels[:_MOST_CHILDREN]), key=_in_reading_order)

    def _is_offered(self, label: str) -> bool:
        return not self._themes or label.startswith(self._themes)

    def _listing(self, labels: Sequence[str], parent: str | None = None) -> dict[str, Any]:
        scheme, unlisted, labels = self._scheme, self._unlisted, labels[:_MOST_CHILDREN]
        trail = [*scheme.ancestors(parent), parent] if parent else []
        entries = [
            {
                "label": label,
                "symbol": self._symbol(label),
                "has_children": bool(
                    scheme.children(label) or unlisted.children(scheme.name, label)
                ),
                "new": scheme.number(label) is None and not unlisted.has(scheme.name, label),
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


def _in_reading_order(label: str) -> str:
    """Main groups go by their number, and subgroups like decimals."""
    group, stroke, rest = label.partition("/")
    return _NUMBER.sub(lambda match: match[0].zfill(5), group.casefold()) + stroke + rest
