"""A publication as an office gives it, with its text in any number of languages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from daemon.readers.numbers import application_in
from daemon.readers.symbols import spell_symbols
from daemon.records.ids import family_key, names_publication
from daemon.records.messages import MAX_RELATED, TEXT_FIELDS

Texts = dict[str, dict[str, str]]
"""By language, then by section."""


def language_to_read(texts: Texts, wanted: Sequence[str], own: str = "") -> str:
    """Return the wanted language with the most substance, or if none has text, any such.

    A description outweighs claims, those an abstract, and that a title. Of equals, the first wins.
    """
    choices = [lang for lang in wanted if lang in texts] or sorted(texts, key=own.__ne__)
    return max(
        choices, key=lambda lang: [each in texts[lang] for each in TEXT_FIELDS[::-1]], default=""
    )


@dataclass
class Document:
    id: str
    date: str
    lang: str
    kind: str = ""
    family: str = ""
    application: str = ""
    texts: Texts = field(default_factory=dict)
    # Applicants, inventors, citations, themes and related publications.
    lists: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)

    def add_text(self, section: str, text: str, lang: str | None = None) -> None:
        """Keep the first text that is offered for a section in a language."""
        if text:
            self.texts.setdefault((lang or self.lang).lower(), {}).setdefault(section, text)

    def add_list(self, name: str, values: Iterable[str]) -> None:
        if distinct := [value for value in dict.fromkeys(values) if value]:
            self.lists.setdefault(name, distinct)

    def add_labels(self, scheme: str, symbols: Iterable[str]) -> None:
        """Keep the first set that is offered. None is empty, since that would retract."""
        if distinct := spell_symbols(scheme, symbols, places=3):
            self.labels.setdefault(scheme, distinct)

    def add_relatives(
        self, application: str, related: Iterable[str] = (), family: str = ""
    ) -> None:
        self.family = family_key(family)
        self.application = application_in(application, self.id, self.kind)
        others = (id for id in dict.fromkeys(related) if id != self.id and names_publication(id))
        self.add_list("related", islice(others, MAX_RELATED))

    def fill_from(self, older: "Document") -> None:
        """Take from an older version whatever this one lacks."""
        for lang, sections in older.texts.items():
            self.texts[lang] = sections | self.texts.get(lang, {})
        self.family = self.family or older.family
        self.application = self.application or older.application
        self.lists = older.lists | self.lists
        self.labels = older.labels | self.labels

    def fields(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return a labelled record in one language."""
        lang = language_to_read(self.texts, languages, self.lang.lower())
        sections = self.texts.get(lang, {})
        fields = {
            "id": self.id,
            # MAREC writes XX for a language that it does not know.
            "lang": "" if lang == "xx" else lang,
            "date": self.date,
            "kind": self.kind,
            "family": self.family,
            "application": self.application,
            **{section: sections.get(section) for section in TEXT_FIELDS},
            **self.lists,
            "labels": self.labels,
        }
        return {name: value for name, value in fields.items() if value}
