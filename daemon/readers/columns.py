"""Which column of a table holds which field."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from daemon.errors import Rejected
from daemon.messages import TEXT_FIELDS
from daemon.schemes.spelling import SCHEMES

# A field's own name comes first, then the headers of J-PlatPat, Lens, Google Patents and the like.
_HEADERS = {
    "id": "文献番号|Display Key|Publication Number|Publication No.|Document No.|Document Number"
    "|Patent Number|Patent No.|Patent ID|公報番号",
    "kind": "Kind Code",
    "lang": "Language",
    "date": "Publication Date|公知日|出願日 公知日 登録日|公開日",
    "version": "",
    "title": "発明の名称|発明・考案の名称|Invention Title|Title of Invention|Patent Title",
    "abstract": "要約|Patent Abstract",
    "claims": "請求の範囲|特許請求の範囲",
    "description": "明細書|詳細な説明",
    "applicants": "Applicant|出願人/権利者|出願人|Assignee|Assignees",
    "inventors": "Inventor|Inventor/Author|発明者|発明者/考案者",
    "citations": "Cited Patents|引用文献",
    "themes": "Theme|Theme Codes|テーマコード",
    "ipc": "IPCR Classifications|IPC Classifications|IPCR|labels.ipc|国際特許分類",
    "cpc": "CPC Classifications|labels.cpc",
    "fi": "labels.fi",
    "fterm": "F-terms|Fターム|labels.fterm",
    "source": "",
    "confirmed_at": "",
}
FIELDS = tuple(_HEADERS)

# Such a header is too vague to read unasked, as with "Claims Count" or "Cited IPC".
_HINTS = {
    "title": r"\btitles?\b|名称",
    "abstract": r"\babstracts?\b|要約",
    "claims": r"\bclaims?\b|請求",
    "description": r"\bdescriptions?\b|明細",
    "ipc": r"\bipcr?s?\b",
    "cpc": r"\bcpcs?\b",
    "fi": r"\bfi\b",
    "fterm": r"\bf ?terms?\b|fターム",
}

_MAX_HEADER_LENGTH = 200
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Column(NamedTuple):
    position: int
    header: str


def header_key(header: object) -> str:
    """Return a header without its case, width, spacing and punctuation."""
    text = _folded(header)
    return _NOT_ALPHANUMERIC.sub("", text) or text.strip()


def _folded(header: object) -> str:
    return unicodedata.normalize("NFKC", str(header or "")[:_MAX_HEADER_LENGTH]).casefold()


_KEYS = {
    field: [header_key(header) for header in (field, *headers.split("|")) if header]
    for field, headers in _HEADERS.items()
}
# Beside a publication number, a column called "id" only numbers the rows.
_KEYS["id"].append(_KEYS["id"].pop(0))


def find_columns(row: Sequence[object], mapping: Mapping[str, str]) -> dict[str, Column] | None:
    """Return each field's column if `row` is a header: it names an id, and text or symbols."""
    keys = [header_key(cell) for cell in row]
    mapped = {field: header_key(header) for field, header in mapping.items()}
    if not all(key in keys for key in mapped.values()):
        return None
    free = set(keys) - set(mapped.values())
    chosen = {
        field: key
        for field, known in _KEYS.items()
        if (key := mapped.get(field) or next((key for key in known if key in free), None))
    }
    if "id" not in chosen or not chosen.keys() & {*TEXT_FIELDS, *SCHEMES}:
        return None
    columns = {}
    for field, key in chosen.items():
        places = [index for index, other in enumerate(keys) if other == key]
        exact = [index for index in places if row[index] == mapping.get(field)]
        if len(exact or places) > 1:
            detail = f"columns {places[0] + 1} and {places[1] + 1} both hold {field}; rename one"
            raise Rejected("ambiguous_header", detail)
        columns[field] = Column((exact or places)[0], key)
    return columns


def overlooked(row: Sequence[object], columns: Mapping[str, Column]) -> Iterator[tuple[str, str]]:
    """Yield each field that has no column, with an unread header that seems to name it."""
    taken = {column.position for column in columns.values()}
    for position, header in enumerate(row):
        words = _NOT_ALPHANUMERIC.sub(" ", _folded(header))
        for field, hint in _HINTS.items():
            if position not in taken and field not in columns and re.search(hint, words, re.ASCII):
                yield field, str(header)[:_MAX_HEADER_LENGTH]


def no_header(rows: Sequence[Sequence[object]], mapping: Mapping[str, str]) -> Rejected:
    """Say why none of `rows` is a header, without quoting them."""
    keys = {header_key(cell) for row in rows for cell in row}
    if missing := [header for header in mapping.values() if header_key(header) not in keys]:
        detail = f"the table has no column {', '.join(map(repr, missing))}, which --column names"
    elif "id" in mapping or keys & set(_KEYS["id"]):
        detail = "no column of text or symbols is known; name one, as in --column title=HEADER"
    elif any(keys & set(_KEYS[field]) for field in (*TEXT_FIELDS, *SCHEMES)):
        detail = "no column of ids is known; name one, as in --column id=HEADER"
    else:
        detail = (
            "not patent XML, JSON or a table with a known header; "
            "name a table's columns, as in --column id=HEADER --column title=HEADER"
        )
    return Rejected("unknown_columns", detail)
