"""The parts of WIPO ST.36 that the offices' formats share."""

import re
from collections.abc import Iterable, Iterator

from daemon.formats.xml_parsing import Element
from daemon.readers.dates import iso_date
from daemon.readers.documents import Document
from daemon.readers.numbers import number_in
from daemon.readers.offices.elements import attribute, line_of, text_of, value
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


def add_parties(document: Document, front: Element, applicants: list[Element]) -> None:
    # Until 2012 the inventors had to be the applicants for the US, and were listed only as such.
    inventing = [party for party in applicants if party.get("app-type") == "applicant-inventor"]
    others = [party for party in applicants if party.get("app-type") != "applicant-inventor"]
    owners = others + front.findall("assignees/assignee")
    document.add_list("applicants", map(party_name, owners or inventing))
    inventors = front.findall("*/inventors/inventor") or inventing
    document.add_list("inventors", map(party_name, inventors))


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


def fullest_names(parties: list[Element], key: str, formats: Iterable[str]) -> list[str]:
    """Each party is listed once in each spelling, but a spelling may cover only some parties."""
    spellings = (
        [party_name(party) for party in parties if attribute(party, key) == each]
        for each in formats
    )
    return max(spellings, key=len) or list(map(party_name, parties))


def numbers(ids: Iterable[Element]) -> Iterator[str]:
    """Yield the publication of each document-id."""
    for each in ids:
        parts = (value(each, part) for part in ("country", "doc-number", "kind"))
        yield number_in(" ".join(filter(None, parts))).id


def application(id: Element | None) -> str:
    """Return the application of a document-id, in which the EPO marks a PCT one with W."""
    if id is None:
        return ""
    office, number, kind = (value(id, part) for part in ("country", "doc-number", "kind"))
    return number and office + number + kind


def symbols(entries: Iterable[Element]) -> list[str]:
    """Return the symbols of classification-ipcr or classification-cpc entries, main one first."""
    first: list[str] = []
    later: list[str] = []
    for entry in entries:
        if entry.find("section") is None:
            symbol = value(entry, "classification-symbol") or as_written(entry)
            is_flagged = bool(_FIRST_FLAG.search(line_of(entry)))
        else:
            symbol = from_parts(*(value(entry, part) for part in _SYMBOL_PARTS))
            is_flagged = False
        is_first = is_flagged or value(entry, "symbol-position") == "F"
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
