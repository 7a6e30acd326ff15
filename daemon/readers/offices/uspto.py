"""USPTO grants and applications, XML 4.0 and later."""

from daemon.formats.xml_parsing import Element
from daemon.readers.documents import Document
from daemon.readers.offices import st36
from daemon.readers.offices.elements import attribute, value


def read(root: Element) -> Document:
    front = st36.child(root, root.tag.replace("us-patent", "us-bibliographic-data"))
    publication = st36.child(front, "publication-reference/document-id")
    number, kind, date = (value(publication, part) for part in ("doc-number", "kind", "date"))
    document = st36.new_document("US", number, kind, date, attribute(root, "lang") or "en")
    document.add_text("title", value(front, "invention-title"))
    st36.add_sections(document, root)
    applicants = front.findall("*/applicants/applicant") + front.findall("*/*/us-applicant")
    st36.add_parties(document, front, applicants)
    # A continuation or a division is another invention, so only the same application's count.
    filed = value(front, "application-reference/document-id/doc-number")
    earlier = front.findall("us-related-documents/related-publication/document-id")
    earlier += front.findall("pct-or-regional-publishing-data/document-id")
    document.add_relatives(
        f"{filed[:2]}/{filed[2:]}" if len(filed) == 8 else filed, st36.numbers(earlier)
    )
    document.add_list("citations", map(st36.citation, front.iterfind("*/*/patcit")))
    # Only the front page's own children: citations and the field of search hold symbols too.
    ipc = front.iterfind("classifications-ipcr/classification-ipcr")
    document.add_labels("ipc", st36.symbols(ipc))
    document.add_labels("ipc", st36.listed_symbols(front, "classification-ipc"))
    main = front.findall("classifications-cpc/main-cpc//classification-cpc")
    further = front.findall("classifications-cpc/further-cpc//classification-cpc")
    document.add_labels("cpc", st36.symbols(main) + st36.symbols(further))
    return document
