"""A publication as an office gives it, with its text in any number of languages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from daemon.readers.symbols import spell_symbols
from daemon.records.messages import TEXT_FIELDS


@dataclass
class Document:
    id: str
    date: str
    lang: str
    kind: str = ""
    # By language, then by section.
    texts: dict[str, dict[str, str]] = field(default_factory=dict)
    # Applicants, inventors, citations and themes.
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
        if distinct := spell_symbols(scheme, symbols, fixed_width=True):
            self.labels.setdefault(scheme, distinct)

    def fill_from(self, older: "Document") -> None:
        """Take from an older version whatever this one lacks."""
        for lang, sections in older.texts.items():
            self.texts[lang] = sections | self.texts.get(lang, {})
        self.lists = older.lists | self.lists
        self.labels = older.labels | self.labels

    def fields(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return a labelled record in the first of `languages` that has text, or else its own."""
        choices = (*languages, self.lang.lower(), *self.texts)
        lang = next((choice for choice in choices if choice in self.texts), "")
        sections = self.texts.get(lang, {})
        fields = {
            "id": self.id,
            # MAREC writes XX for a language that it does not know.
            "lang": "" if lang == "xx" else lang,
            "date": self.date,
            **{section: sections.get(section) for section in TEXT_FIELDS},
            **self.lists,
            "labels": self.labels,
        }
        return {name: value for name, value in fields.items() if value}
