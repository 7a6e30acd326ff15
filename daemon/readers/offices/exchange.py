"""The EPO's exchange format, in which OPS answers and DOCDB is delivered."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from daemon.formats.xml_parsing import Element
from daemon.readers.documents import Document
from daemon.readers.offices import st36
from daemon.readers.offices.elements import attribute, line_of, text_of, value
from daemon.runtime.errors import Rejected

ROOTS = ("exchange-document", "fulltext-document")

# The first is the most faithful spelling.
_NAME_FORMATS = ("original", "docdba", "docdb", "epodoc")


def is_withdrawn(root: Element) -> bool:
    """DOCDB says so with a number alone: deleted, or withdrawn before its publication."""
    return attribute(root, "status") in ("D", "CV", "DV")


def read(root: Element) -> Document:
    if attribute(root, "status") == "not found":
        raise Rejected("invalid_document", "OPS did not find the document")
    front = st36.child(root, "bibliographic-data")
    own = next(_in_docdb_format(front, "publication-reference"), front)
    document = st36.new_document(
        attribute(root, "country") or value(own, "country"),
        attribute(root, "doc-number") or value(own, "doc-number"),
        attribute(root, "kind") or value(own, "kind"),
        attribute(root, "date-publ") or value(front, "publication-reference//date"),
        attribute(own, "lang") or value(front, "language-of-publication"),
    )
    texts = [("title", each) for each in front.iterfind("invention-title")]
    texts += [
        (each.tag, each) for each in root if each.tag in ("abstract", "claims", "description")
    ]
    # A text with no language repeats the others, or several of them in one.
    for section, element in sorted(texts, key=lambda each: not attribute(each[1], "lang")):
        lang = attribute(element, "lang")
        if lang or not any(section in sections for sections in document.texts.values()):
            read_text = line_of if section == "title" else text_of
            document.add_text(section, read_text(element), "" if lang.lower() == "ol" else lang)
    for role in ("applicant", "inventor"):
        parties = front.findall(f"parties/{role}s/{role}")
        names = st36.fullest_names(parties, "data-format", _NAME_FORMATS)
        document.add_list(f"{role}s", (name.rstrip(", ") for name in names))
    cited = front.iterfind("references-cited/citation/patcit")
    ids = (id for each in cited for id in _in_docdb_format(each, "."))
    document.add_list("citations", st36.numbers(ids))
    members = _in_docdb_format(root, "patent-family/family-member/publication-reference")
    application = st36.application(next(_in_docdb_format(front, "application-reference"), None))
    document.add_relatives(application, st36.numbers(members), attribute(root, "family-id"))
    _add_labels(document, front)
    return document


def elements_in_json(value: Any) -> Iterator[Element]:
    """Yield the documents in an answer in JSON, where @ marks an attribute and $ the text."""
    if isinstance(value, list):
        for item in value:
            yield from elements_in_json(item)
    elif isinstance(value, dict):
        for key, each in value.items():
            is_document = key.rpartition(":")[2] in ROOTS
            yield from _elements(key, each) if is_document else elements_in_json(each)


def _elements(name: str, content: Any) -> Iterator[Element]:
    for item in content if isinstance(content, list) else [content]:
        element = etree.Element(name.rpartition(":")[2])
        for key, each in item.items() if isinstance(item, dict) else [("$", item or "")]:
            if key == "$":
                element.text = str(each)
            elif not key.startswith("@"):
                element.extend(_elements(key, each))
            elif isinstance(each, str):
                element.set(key[1:].rpartition(":")[2], each)
        yield element


def _in_docdb_format(parent: Element, path: str) -> Iterator[Element]:
    """A number is given in several formats, and only this one has its office and kind apart."""
    for holder in parent.iterfind(path):
        for id in holder.iterfind("document-id"):
            written_as = attribute(id, "document-id-type") or attribute(holder, "data-format")
            if written_as in ("docdb", ""):
                yield id


def _add_labels(document: Document, front: Element) -> None:
    document.add_labels(
        "ipc", st36.symbols(front.iterfind("classifications-ipcr/classification-ipcr"))
    )
    document.add_labels("ipc", st36.listed_symbols(front, "classification-ipc"))
    # The list also holds national schemes, and each symbol once for each office that gave it.
    entries = front.iterfind("patent-classifications/patent-classification")
    document.add_labels("cpc", st36.symbols(filter(_is_cpc, entries)))


def _is_cpc(entry: Element) -> bool:
    schemes = entry.iterfind("classification-scheme")
    return any(attribute(each, "scheme") in ("CPC", "CPCI") for each in schemes)
