"""The EPO's publication XML, ep-patent-document 1.0 and later."""

from daemon.formats.xml_parsing import Element
from daemon.readers.documents import Document
from daemon.readers.numbers import number_in
from daemon.readers.offices import st36
from daemon.readers.offices.elements import attribute, line_of, value, values


def read(root: Element) -> Document:
    front = st36.child(root, "SDOBI")
    document = st36.new_document(
        attribute(root, "country") or "EP",
        attribute(root, "doc-number") or value(front, "B100/B110"),
        attribute(root, "kind") or value(front, "B100/B130"),
        attribute(root, "date-publ") or value(front, "B100/B140/date"),
        attribute(root, "lang"),
    )
    lang = ""
    for entry in front.iterfind("B500/B540/*"):
        if entry.tag == "B541":
            lang = line_of(entry)
        elif entry.tag == "B542":
            document.add_text("title", line_of(entry), attribute(entry, "lang") or lang)
    st36.add_sections(document, root)

    # A grant names proprietors in place of applicants.
    for path in ("B700/B710/B711", "B700/B730/B731"):
        document.add_list("applicants", map(_name, front.iterfind(path)))
    document.add_list("inventors", map(_name, front.iterfind("B700/B720/B721")))
    cited = [number_in(text).id for text in values(front, "B500/B560/B561/text")]
    for path in ("search-report-data//patcit", "ep-reference-list//patcit"):
        cited += map(st36.citation, root.iterfind(path))
    document.add_list("citations", cited)
    international = (number_in(text).id for text in values(front, "B800/B870/B871/dnum/pnum"))
    document.add_relatives(value(front, "B200/B210"), international)

    document.add_labels("ipc", st36.symbols(front.iterfind("B500/B510EP/classification-ipcr")))
    # Before 2006: the main symbol, further ones, additional information and indexing codes.
    tags = ("B511", "B512", "B513", "B514", "B515")
    entries = (entry for tag in tags for entry in front.iterfind(f"B500/B510/{tag}"))
    document.add_labels("ipc", map(st36.as_written, entries))
    document.add_labels("cpc", st36.symbols(front.iterfind("B500/B520EP//classification-cpc")))
    return document


def _name(party: Element) -> str:
    return " ".join(filter(None, (value(party, "fnm"), value(party, "snm"))))
