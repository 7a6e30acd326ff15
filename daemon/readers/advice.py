"""What an unread column seems to hold. A guess is only ever shown to the user, never acted on."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from daemon.readers.cells import text_in
from daemon.readers.columns import Header, header_key, header_words, understand
from daemon.readers.numbers import number_in
from daemon.readers.records import ReadOptions
from daemon.records.ids import is_publication
from daemon.records.messages import TEXT_FIELDS
from daemon.runtime.errors import Rejected

Cells = Sequence[object]

# Such a header is too vague to read unasked, as with "Claims Count" or "Cited IPC".
_HINTS = {
    "title": r"\btit(?:les?|el|re)\b|名称",
    "abstract": r"\babstracts?\b|要約",
    "claims": r"\bclaims?\b|請求",
    "description": r"\bdescriptions?\b|明細",
    "ipc": r"\bipcr?s?\b|\binternational\b.*\bclass",
    "cpc": r"\bcpcs?\b|\bcooperative\b",
    "fi": r"\bfi\b",
    "fterm": r"\bf ?terms?\b|fターム",
}
_ID_HINT = re.compile(r"\b(?:id|no|nr|ref|reference|docket|case|key)\b|number|nummer|番号")
_SYMBOL = re.compile(r"\W{0,3}([A-HY][0-9]{2}[A-Z])(?![A-Za-z])[ -]*0*([0-9]*/?[0-9]*)")
_TERM = re.compile(r"\W{0,3}[0-9][A-Z][0-9]{3} ?[A-Z]{2}[0-9]{2}")
_ONLY_FI = re.compile(r"[/:][0-9]+(?:,[0-9]{3}\b|@[A-Z])")
_ONLY_CPC = re.compile(r"\bY[0-9]{2}[A-Z]|[A-H][0-9]{2}[A-Z] ?2[0-9]{3}/")
_SHOWN_COLUMNS = 500
_SHOWN_CHARACTERS = 300
_LONGEST_HEADER = 60
_LONGEST_TITLE = 150


def flag(field: str, header: str) -> str:
    return f"--column {field}={shlex.quote(' '.join(header.split()))}"


def shortened(cells: Cells) -> list[str]:
    """Return as much of a row as a guess needs."""
    # An unread Parquet column may hold images.
    texts = ("" if isinstance(cell, bytes) else text_in(cell) for cell in cells[:_SHOWN_COLUMNS])
    return [text[:_SHOWN_CHARACTERS] for text in texts]


def overlooked(
    header: Header, sample: Sequence[Cells], options: ReadOptions
) -> Iterator[tuple[str, str]]:
    """Yield each unread header, with the missing field that it or its cells seem to hold."""
    columns = _columns(header, sample)
    schemes = [scheme for scheme in options.schemes if scheme in header.columns]
    read = [at for scheme in schemes for at in header.columns[scheme].positions]
    labels = "".join("".join(columns.get(at, ())) for at in read).replace(" ", "")
    for position, texts in columns.items():
        if header.field_at(position):
            continue
        words = header_words(header.names[position])
        hinted = [field for field, hint in _HINTS.items() if re.search(hint, words, re.ASCII)]
        missing = [field for field in hinted if field not in header.columns]
        if missing and not _mostly(str.isdigit, texts):
            yield header.names[position], missing[0]
        elif scheme := _scheme(texts, header):
            # A column of main symbols, or of subclasses, only repeats one that is read.
            starts = ("".join(found.groups()) for found in map(_SYMBOL.match, texts) if found)
            if scheme == "fterm" or not all(start in labels for start in starts):
                yield header.names[position], scheme


def no_header(rows: Sequence[Cells], options: ReadOptions) -> Rejected:
    """Say why none of `rows` is a header, and which flags would read the table."""
    keys = {header_key(cell) for row in rows for cell in row}
    if missing := [name for name in options.columns.values() if header_key(name) not in keys]:
        detail = f"the table has no column {', '.join(map(repr, missing))}, which --column names"
        return Rejected("unknown_columns", detail)
    top = max(range(len(rows)), key=lambda at: sum(map(bool, rows[at])), default=0)
    header = understand(rows[top] if rows else (), options)
    if "id" in header.columns:
        cause, example = "no column of text or symbols is known", "--column title=HEADER"
    elif header.columns.keys() & {*TEXT_FIELDS, *options.schemes}:
        cause, example = "no column of ids is known", "--column id=HEADER"
    else:
        cause = "not patent XML, JSON or a table with a known header"
        example = "--column id=HEADER --column title=HEADER"
    if guesses := _guess(header, rows[top + 1 :], options):
        flags = " ".join(
            flag(field, name) for field, name in {**options.columns, **guesses}.items()
        )
        return Rejected("unknown_columns", f"{cause}; try {flags}")
    return Rejected("unknown_columns", f"{cause}; name the columns, as in {example}")


def _guess(header: Header, sample: Sequence[Cells], options: ReadOptions) -> dict[str, str]:
    """Return headers for the missing fields, if they would make the table readable."""
    guesses: dict[str, str] = {}

    def add(field: str, name: str) -> Header:
        guesses.setdefault(field, name)
        return understand(header.names, replace(options, columns={**options.columns, **guesses}))

    columns = _columns(header, sample)
    names = header.names
    if any(
        len(name) > _LONGEST_HEADER or _is_number(name) or _SYMBOL.match(name) for name in names
    ):
        return {}
    columns = {at: texts for at, texts in columns.items() if header_key(names[at])}
    if "id" not in header.columns:
        free = [at for at in columns if not header.field_at(at)]
        ids = [at for at in free if _mostly(_is_number, columns[at])]
        ids.sort(key=lambda at: not re.search("pub|pn|öffent|公", header_words(names[at])))
        ids += [at for at in free if _ID_HINT.search(header_words(names[at]))]
        if ids:
            header = add("id", names[ids[0]])
    for _ in _HINTS:
        found = overlooked(header, sample, options)
        if fresh := next((each for each in found if each[0] and each[1] not in guesses), None):
            header = add(fresh[1], fresh[0])
    # With nothing to show that the row is a header, it may be patent text, which is never quoted.
    if not header.columns:
        return {}
    for at, texts in columns.items():
        if header.field_at(at) or not texts:
            continue
        if _mostly(_is_prose, texts):
            field = "abstract" if max(map(len, texts)) > _LONGEST_TITLE else "title"
        elif len(set(texts)) == len(texts) and not any(" " in text for text in texts):
            field = "id"
        else:
            continue
        if field not in header.columns:
            header = add(field, names[at])
    spare = [at for at in columns if not header.field_at(at) and _mostly(str.isalpha, columns[at])]
    if spare and header.columns.keys().isdisjoint(TEXT_FIELDS):
        header = add("title", names[spare[0]])
    has_content = header.columns.keys() & {*TEXT_FIELDS, *options.schemes}
    return guesses if "id" in header.columns and has_content else {}


def _columns(header: Header, sample: Sequence[Cells]) -> dict[int, list[str]]:
    """Return the cells that are not empty, by position."""
    columns = zip_longest(header.names[:_SHOWN_COLUMNS], *map(shortened, sample), fillvalue="")
    found = dict(zip(range(len(header.names)), columns, strict=False))
    return {position: list(filter(None, cells[1:])) for position, cells in found.items()}


def _scheme(texts: list[str], header: Header) -> str | None:
    if _mostly(_TERM.match, texts):
        return None if "fterm" in header.columns else "fterm"
    if not _mostly(_SYMBOL.match, texts):
        return None
    if any(map(_ONLY_FI.search, texts)):
        return "fi"
    return "cpc" if "ipc" in header.columns or any(map(_ONLY_CPC.search, texts)) else "ipc"


def _mostly(test: Callable[[str], object], texts: list[str]) -> bool:
    return 2 * sum(map(bool, map(test, texts))) > len(texts)


def _is_number(text: str) -> bool:
    return is_publication(number_in(text).id)


def _is_prose(text: str) -> bool:
    return (" " in text or not text.isascii()) and 2 * sum(map(str.isalpha, text)) > len(text)
