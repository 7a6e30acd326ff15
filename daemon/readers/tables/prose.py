"""The text of a row: without what a site puts around it, and in one of its languages."""

import html
import re
from collections.abc import Mapping, Sequence

from daemon.readers.documents import Texts, language_to_read
from daemon.readers.headers import Column
from daemon.readers.tables.cells import text_in
from daemon.text.languages import identify

Passage = tuple[str, str]
"""A language, or "" if none is stated, and a text."""

_ABSTRACT_HEADING = re.compile(r"\A\(57\)\s*【要約】\s*(?:（修正有）\s*)?")
# Text from the USPTO's files before 2002 marks a reissue: .[.deleted.]. .Iadd.inserted.Iaddend.
_REISSUE_MARK = re.compile(r"\.\[\.(?:[^.]++|\.(?![\[\]]\.))*+\.\]\.|\.Iadd(?:end)?\.")
_NUMBER = r"[A-Z]{2}[ -]?[A-Z]{0,2}[0-9](?:[0-9/,-]|[A-Z]{2,3}(?=[0-9])){5,16}(?: ?[A-Z][0-9]?\b)?"
_SOURCE = re.compile(
    rf"^ *(?:[(\[]{_NUMBER}[)\]]|(?:Source:|Abstract of) *{_NUMBER}(?: \([A-Z][0-9]?\))?)\s*",
    re.MULTILINE,
)
_LANGUAGE_TAG = re.compile(r"\[([A-Z]{2})\]\s|\((EN|DE|FR|ES|PT|RU|ZH|JA|KO)\)\s")
_MAY_START_MARKED = ("[", "(", "Source:", "Abstract of")
_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li)\b[^<>]{0,200}>\s*", re.IGNORECASE)
_INLINE_TAG = re.compile(
    r"</?(?:span|b|i|u|em|strong|sub|sup|figref)\b[^<>]{0,200}>", re.IGNORECASE
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_MOST_PASSAGES = 20
# In UTF-8. Less is more likely a piece of a formula or a table, and shows no language.
_SHORTEST_TITLE_BYTES, _SHORTEST_PART_BYTES = 10, 40


def text_fields(
    sections: Mapping[str, Sequence[tuple[Column, object]]], languages: Sequence[str]
) -> dict[str, str]:
    """Return each section from its cells, and `lang` if a language is stated or has to be chosen.

    >>> text_fields({"title": [(Column((0,), ""), "(EP2900207) [DE] Topf [EN] Pot")]}, ["en"])
    {'title': 'Pot', 'lang': 'en'}
    """
    offered = [
        (section, column, text)
        for section, filled in sections.items()
        for column, cell in filled
        if (text := _tidied(text_in(cell), column))
    ]
    plain = {
        section: text
        for section, _, text in offered
        if not text.startswith(_MAY_START_MARKED) and " | " not in text
    }
    if len(plain) == len(offered):
        return plain
    passages = [
        (section, column, passage)
        for section, column, text in offered
        for passage in _passages(text)
    ]
    only = {section: passage for section, _, passage in passages}
    if len(only) < len(passages) or any(len(_parts(*each)) > 1 for each in only.items()):
        return _in_one_language(passages, languages)
    fields = {section: text for section, (_, text) in only.items()}
    stated = {lang for lang, _ in only.values()}
    return fields | {"lang": stated.pop()} if len(stated) == 1 and "" not in stated else fields


def _passages(text: str) -> list[Passage]:
    """Return a text, or its parts if it has one for each language or member of a family."""
    parts = [text]
    if _SOURCE.match(text):
        parts = _SOURCE.split(text, _MOST_PASSAGES)
    passages: list[Passage] = []
    for part in parts:
        if _LANGUAGE_TAG.match(part):
            pieces = _LANGUAGE_TAG.split(part, _MOST_PASSAGES)
            tags = (a or b for a, b in zip(pieces[1::3], pieces[2::3], strict=True))
            passages += zip(
                (tag.lower().replace("xx", "") for tag in tags), pieces[3::3], strict=True
            )
        else:
            passages.append(("", part))
    return [(lang, kept) for lang, text in passages if (kept := text.strip(" \n|;"))]


def _in_one_language(
    passages: Sequence[tuple[str, Column, Passage]], languages: Sequence[str]
) -> dict[str, str]:
    texts: Texts = {}
    for section, column, (lang, text) in passages:
        # Identifying a language takes time, and nothing beats the first that is wanted.
        if not languages or section not in texts.get(languages[0], ()):
            for found, part in _by_language(section, (lang or column.lang, text)).items():
                texts.setdefault(found, {}).setdefault(section, part)
    lang = language_to_read(texts, languages)
    # A title in any language is better than none to whoever looks at the patent.
    title = next((each["title"] for each in texts.values() if "title" in each), "")
    return {"title": title} | texts[lang] | {"lang": lang}


def _by_language(section: str, passage: Passage) -> dict[str, str]:
    parts: dict[str, list[str]] = {}
    for part in _parts(section, passage):
        parts.setdefault(passage[0] or identify([part]), []).append(part)
    return {lang: " | ".join(each) for lang, each in parts.items()}


def _parts(section: str, passage: Passage) -> list[str]:
    """Derwent puts a bar between the languages of a text, but also between its paragraphs."""
    lang, text = passage
    if lang or " | " not in text:
        return [text]
    parts = text.split(" | ", _MOST_PASSAGES)
    least = _SHORTEST_TITLE_BYTES if section == "title" else _SHORTEST_PART_BYTES
    return parts if all(len(part.encode(errors="replace")) >= least for part in parts) else [text]


def _tidied(text: str, column: Column) -> str:
    if column.header == "要約" or text.startswith("(57)"):
        # J-PlatPat wraps lines at a fixed width, even inside a word.
        return _ABSTRACT_HEADING.sub("", text.replace("<BR>", ""))
    if ".[." in text or ".Iadd." in text:
        return _REISSUE_MARK.sub("", text).replace("  ", " ").strip()
    if column.is_named and column.header != "inventiontitle":
        return text
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text)) if "<" in text else text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()
