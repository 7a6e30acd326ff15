"""International applications as WIPO publishes them."""

from daemon.formats.xml_parsing import Element
from daemon.readers.documents import Document
from daemon.readers.offices import st36
from daemon.readers.offices.elements import attribute, line_of, value

ROOTS = ("wo-patent-document", "wo-published-application", "wo-international-application-status")

_SERIAL_DIGITS = 6


def read(root: Element) -> Document:
    front = root.find("wo-bibliographic-data")
    front = st36.child(root, "bibliographic-data") if front is None else front
    own = "publication-reference/document-id"
    date = value(front, f"{own}/date") or attribute(root, "date-published")
    document = st36.new_document(
        "WO",
        _with_year(value(front, f"{own}/doc-number") or attribute(root, "doc-number"), date),
        value(front, f"{own}/kind") or attribute(root, "kind"),
        date,
        attribute(root, "lang")
        or value(front, "language-of-publication")
        or attribute(front, "lang"),
    )
    for title in front.iterfind("invention-title"):
        document.add_text("title", line_of(title), attribute(title, "lang"))
    st36.add_sections(document, root)
    st36.add_parties(document, front, front.findall("parties/applicants/applicant"))
    document.add_list("citations", map(st36.citation, root.iterfind("search-report-data//patcit")))
    document.add_relatives(_application(front))
    document.add_labels(
        "ipc", st36.symbols(front.iterfind("classifications-ipcr/classification-ipcr"))
    )
    document.add_labels("ipc", st36.listed_symbols(front, "classification-ipc"))
    document.add_labels(
        "cpc", st36.symbols(front.iterfind("classifications-cpc//classification-cpc"))
    )
    return document


def _with_year(number: str, date: str) -> str:
    """The standard's own example gives a serial number alone."""
    return f"{date[:4]}/{number}" if number.isdigit() and len(number) <= _SERIAL_DIGITS else number


def _application(front: Element) -> str:
    filed = "application-reference/document-id"
    office, number, date = (
        value(front, f"{filed}/{part}") for part in ("country", "doc-number", "date")
    )
    number = _with_year(number.removeprefix("PCT").lstrip("/"), date)
    return number and f"PCT/{office if number[0].isdigit() else ''}{number}"
