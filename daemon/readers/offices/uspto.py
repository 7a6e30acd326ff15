"""USPTO grants and applications, XML 4.0 and later."""

from daemon.readers.documents import Document
from daemon.readers.offices import st36
from daemon.readers.offices.elements import Element, attribute, value


def read(root: Element) -> Document:
    front = st36.child(root, root.tag.replace("us-patent", "us-bibliographic-data"))
    publication = st36.child(front, "publication-reference/document-id")
    number, kind, date = (value(publication, part) for part in ("doc-number", "kind", "date"))
    document = st36.new_document("US", number, kind, date, attribute(root, "lang") or "en")
    document.add_text("title", value(front, "invention-title"))
    st36.add_sections(document, root)
    _add_parties(document, front)
    document.add_list("citations", map(st36.citation, front.iterfind("*/*/patcit")))
    # Only the front page's own children: citations and the field of search hold symbols too.
    ipc = front.iterfind("classifications-ipcr/classification-ipcr")
    document.add_labels("ipc", st36.symbols(ipc))
    document.add_labels("ipc", st36.listed_symbols(front, "classification-ipc"))
    main = front.findall("classifications-cpc/main-cpc//classification-cpc")
    further = front.findall("classifications-cpc/further-cpc//classification-cpc")
    document.add_labels("cpc", st36.symbols(main) + st36.symbols(further))
    return document


def _add_parties(document: Document, front: Element) -> None:
    applicants = front.findall("*/applicants/applicant") + front.findall("*/*/us-applicant")
    # Until 2012 the inventors had to be the applicants, and were listed only as such.
    inventing = [party for party in applicants if party.get("app-type") == "applicant-inventor"]
    others = [party for party in applicants if party.get("app-type") != "applicant-inventor"]
    owners = others + front.findall("assignees/assignee")
    document.add_list("applicants", map(st36.party_name, owners or inventing))
    inventors = front.findall("*/inventors/inventor") or inventing
    document.add_list("inventors", map(st36.party_name, inventors))
