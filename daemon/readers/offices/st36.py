"""The parts of WIPO ST.36 that the offices' formats share."""

import re
from collections.abc import Iterable, Iterator

from daemon.readers.dates import iso_date
from daemon.readers.documents import Document
from daemon.readers.numbers import number_in
from daemon.readers.offices.elements import Element, attribute, line_of, text_of, value
from daemon.readers.symbols import from_parts
from daemon.runtime.errors import Rejected

_SYMBOL_PARTS = ("section", "class", "subclass", "main-group", "subgroup")
# In ST.8's fixed layout, F after the version date and the level marks the first symbol.
_FIRST_FLAG = re.compile(r"(?:19|20)[0-9]{6} ?[ACS]? ?F")
_NOT_SYMBOLS = ("edition", "country", "Edition", "IPOfficeCode")


def new_document(office: str, number: str, kind: str, date: str, lang: str) -> Document:
    if not number:
        raise Rejected("no_id", "the document has no publication number")
    id = number_in(f"{office} {number} {kind}").id
    return Document(id, iso_date(date) or date, lang, kind)


def child(parent: Element, path: str) -> Element:
    found = parent.find(path)
    if found is None:
        raise Rejected("invalid_document", f"the document has no {path}")
    return found


def add_sections(document: Document, root: Element) -> None:
    for section in ("abstract", "claims", "description"):
        for element in root.iterfind(section):
            document.add_text(section, text_of(element), attribute(element, "lang"))


def party_name(party: Element) -> str:
    if whole := value(party, ".//orgname") or value(party, ".//name"):
        return whole
    parts = (value(party, f".//{part}-name") for part in ("first", "middle", "last"))
    return " ".join(filter(None, parts))


def citation(patcit: Element) -> str:
    """Return the id of a cited patent."""
    if number := value(patcit, "document-id/doc-number"):
        office = value(patcit, "document-id/country")
        # Applicants often repeat the office in the number, or give a PCT application's.
        prefix = "" if number.startswith((office, "PCT")) else office
        whole = number_in(f"{prefix} {number} {value(patcit, 'document-id/kind')}").id
        return whole if " " not in whole else number_in(prefix + number).id
    return number_in(attribute(patcit, "ucid") or attribute(patcit, "dnum") or line_of(patcit)).id


def symbols(entries: Iterable[Element]) -> list[str]:
    """Return the symbols of classification-ipcr or classification-cpc entries, main one first."""
    first: list[str] = []
    later: list[str] = []
    for entry in entries:
        if entry.find("section") is None:
            symbol = as_written(entry)
            is_first = bool(_FIRST_FLAG.search(line_of(entry)))
        else:
            symbol = from_parts(*(value(entry, part) for part in _SYMBOL_PARTS))
            is_first = value(entry, "symbol-position") == "F"
        (first if is_first else later).append(symbol)
    return first + later


def as_written(entry: Element) -> str:
    """Return a symbol with its padding, which in a fixed-width field shows where the slash is."""
    written = "".join(map(str, entry.itertext())).strip()
    return written if "/" not in written and "\n" not in written else line_of(entry)


def listed_symbols(parent: Element, path: str) -> Iterator[str]:
    """Yield the main, further and indexing symbols of a list such as classification-ipc."""
    for listing in parent.iterfind(path):
        for entry in listing.iterdescendants("*"):
            if len(entry) == 0 and entry.tag not in _NOT_SYMBOLS:
                yield as_written(entry)
