"""JPO gazettes: ST.36 until 2021, ST.96 since 2022."""

import re

from daemon.formats.xml_parsing import Element
from daemon.readers.documents import Document
from daemon.readers.numbers import number_in
from daemon.readers.offices import st36
from daemon.readers.offices.elements import attribute, text_of, value, values
from daemon.runtime.errors import Rejected

ST96_KINDS = {
    "UnexaminedPatentPublication": "A",
    "InternationalPatentPublication": "A",
    "RegisteredPatentPublication": "B",
    "RegisteredUtilityModelPublication": "U",
}
_PRINTED_KIND = re.compile(r"[(（]([A-Z])")


def read_st36(root: Element) -> Document:
    if root.find("bibliographic-data") is None:
        detail = "a gazette of amendments or corrections is not supported; it has no front page"
        raise Rejected("unsupported_format", detail)
    front = st36.child(root, "bibliographic-data")
    publication = st36.child(front, "publication-reference/document-id")
    printed_kind = _PRINTED_KIND.search(value(publication, "kind"))
    kind = printed_kind[1] if printed_kind else value(publication, "kind")
    # On a grant, the date beside the number is that of registration, not of publication.
    issued = value(front, "dates-of-public-availability/printed-with-grant//date")
    document = st36.new_document(
        "JP",
        value(publication, "doc-number"),
        attribute(root, "kind-of-st16") or kind,
        issued or value(publication, "date"),
        "ja",
    )
    document.add_text("title", value(front, "invention-title"))
    for section in ("abstract", "claims", "description"):
        _add_section(document, root, section, f".//contents-of-amendment/{section}")
    document.add_list("applicants", map(st36.party_name, front.iterfind("parties//applicant")))
    document.add_list("inventors", map(st36.party_name, front.iterfind("parties//inventor")))
    cited = front.findall("references-cited//patcit") + root.findall(".//description//patcit")
    document.add_list("citations", map(st36.citation, cited))
    earlier = values(front, "previously-published-document/document-id/doc-number")
    earlier += values(front, "pct-or-regional-publishing-data/document-id/doc-number")
    filed = value(front, "application-reference/document-id/doc-number")
    document.add_relatives(filed, map(_earlier_publication, earlier))
    document.add_list("themes", values(front, "theme-code-info/theme-code"))
    document.add_labels("ipc", st36.listed_symbols(front, "classification-ipc"))
    document.add_labels("fi", st36.listed_symbols(front, "classification-national"))
    document.add_labels("fterm", values(front, "f-term-info/f-term"))
    return document


def read_st96(root: Element) -> Document:
    front = st36.child(root, f"{root.tag}BibliographicData")
    utility = root.tag == "RegisteredUtilityModelPublication"
    invention = "UtilityModel" if utility else "Patent"
    publication = st36.child(front, f"{invention}PublicationIdentification")
    number, date = value(publication, "PublicationNumber"), value(publication, "PublicationDate")
    document = st36.new_document("JP", number, ST96_KINDS[root.tag], date, "ja")
    document.add_text("title", value(front, "InventionTitle"))
    for tag in ("Abstract", "Claims", "Description"):
        _add_section(document, root, tag, f".//AmendmentContentsBag/{tag}")
    for role, tag in (("applicants", "Applicant"), ("inventors", "Inventor")):
        parties = front.iterfind(f"{root.tag}PartyBag//{tag}")
        document.add_list(role, (value(party, ".//EntityName") for party in parties))
    cited = values(front, "ReferenceCitationBag//PatentCitationText")
    cited += values(root, ".//Description//PatentCitationText")
    document.add_list("citations", (number_in(text).id for text in cited))
    earlier = values(front, "PreviouslyPublishedDocument//PublicationNumber")
    earlier += values(front, "InternationalPublishingData//PublicationNumber")
    filed = value(front, "ApplicationIdentification//ApplicationNumberText")
    document.add_relatives(filed, map(_earlier_publication, earlier))
    document.add_list("themes", values(front, "ThemeCodeInformationBag/ThemeCodeInformation"))
    document.add_labels("ipc", st36.listed_symbols(front, "IPCClassification"))
    document.add_labels("fi", st36.listed_symbols(front, "NationalClassification"))
    document.add_labels("fterm", values(front, "FtermInformationBag/FtermInformation"))
    return document


def _earlier_publication(number: str) -> str:
    return number_in(number, "JP").id


def _add_section(document: Document, root: Element, tag: str, amended: str) -> None:
    """Take a section as filed; where that is blank, the last amendment holds the real one."""
    for element in (root.find(tag), *reversed(root.findall(amended))):
        document.add_text(tag.lower(), text_of(element))
