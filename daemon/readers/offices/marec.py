"""The patent-document XML of the MAREC and CLEF-IP collections."""

from daemon.formats.xml_parsing import Element
from daemon.readers.documents import Document
from daemon.readers.offices import st36
from daemon.readers.offices.elements import attribute, line_of
from daemon.readers.symbols import spell_symbols

# The first is the most faithful spelling.
_NAME_FORMATS = ("original", "intermediate", "epo", "")


def read(root: Element) -> Document:
    for deleted in root.findall(".//*[@status='deleted']"):
        deleted.clear()
    front = st36.child(root, "bibliographic-data")
    office, number, kind = [*attribute(root, "ucid").split("-"), "", ""][:3]
    document = st36.new_document(
        attribute(root, "country") or office,
        attribute(root, "doc-number") or number,
        attribute(root, "kind") or kind,
        attribute(root, "date"),
        attribute(root, "lang"),
    )
    for title in front.iterfind("technical-data/invention-title"):
        document.add_text("title", line_of(title), attribute(title, "lang"))
    st36.add_sections(document, root)
    _add_names(document, "applicants", front.findall("parties/applicants/applicant"))
    _add_names(document, "applicants", front.findall("parties/assignees/assignee"))
    _add_names(document, "inventors", front.findall("parties/inventors/inventor"))
    cited = front.iterfind("technical-data/citations//patcit")
    document.add_list("citations", map(st36.citation, cited))
    application = st36.application(front.find("application-reference/document-id"))
    document.add_relatives(application, family=attribute(root, "family-id"))

    # The reclassified symbols replace the printed ones, but only those say which is the main one.
    listed = st36.listed_symbols(front, "technical-data/classification-ipc")
    printed = spell_symbols("ipc", listed, places=3)
    entries = front.iterfind("technical-data/classifications-ipcr/classification-ipcr")
    current = spell_symbols("ipc", st36.symbols(entries))
    main = [symbol for symbol in printed[:1] if symbol in current]
    document.add_labels("ipc", main + current or printed)
    entries = front.iterfind("technical-data/classifications-cpc/classification-cpc")
    document.add_labels("cpc", st36.symbols(entries))
    return document


def _add_names(document: Document, role: str, parties: list[Element]) -> None:
    document.add_list(role, st36.fullest_names(parties, "format", _NAME_FORMATS))
