"""The scheme XML of the CPC and of the IPC. In both, the nesting is the tree."""

from collections.abc import Iterator

from daemon.formats.files import Content
from daemon.formats.xml_parsing import Element
from daemon.schemes.edition import Entry
from daemon.schemes.files.source import error, node_at, place_of, xml_in
from daemon.schemes.files.tables import Entries, refuse_cpc
from daemon.schemes.scheme import Scheme

# Levels 3 and 6 are headings over several classes or main groups, under the first one's symbol.
_CPC_HEADINGS = ("3", "6")
_CPC_MAIN_GROUP = 7
# Section, class, subclass and main group; then one dot and more. The rest are notes and headings.
_IPC_ABOVE_DOTS = ("s", "c", "u", "m")
_IPC_DOTS = tuple("123456789ABCDEF")
_REFERENCES = ("reference", "entryReference")


def read_xml(content: Content, scheme: Scheme) -> Entries:
    root = xml_in(content)
    if root.tag == "class-scheme":
        refuse_cpc(content.name, scheme)
        return _cpc(content, root, scheme, None)
    if root.find(".//ipcEntry") is not None:
        return _ipc(content, root, scheme, None)
    raise error(place_of(content, root), f"<{root.tag}> is neither <class-scheme> nor <IPCScheme>")


def _cpc(content: Content, holder: Element, scheme: Scheme, above: str | None) -> Entries:
    for item in holder.iterfind("classification-item"):
        level, label = item.get("level", ""), above
        if not level.isdecimal():
            raise error(place_of(content, item), "a classification-item has no level")
        if level not in _CPC_HEADINGS:
            label = node_at(
                place_of(content, item), scheme, item.findtext("classification-symbol", "")
            )
            parent = above if int(level) > _CPC_MAIN_GROUP else None
            yield (
                place_of(content, item),
                Entry(label, _title(item, "class-title/title-part"), parent),
            )
        yield from _cpc(content, item, scheme, label)


def _ipc(content: Content, holder: Element, scheme: Scheme, above: str | None) -> Entries:
    for item in holder.iterfind("*"):
        kind, label = item.get("kind"), above
        if item.tag == "ipcEntry" and kind in _IPC_ABOVE_DOTS + _IPC_DOTS:
            label = node_at(place_of(content, item), scheme, item.get("symbol", ""))
            title = _title(item, "textBody/title/titlePart")
            parent = above if kind in _IPC_DOTS else None
            yield (
                place_of(content, item),
                Entry(label, title, parent, borrowed=scheme.name != "ipc"),
            )
        if item.tag != "textBody":
            yield from _ipc(content, item, scheme, label)


def _title(item: Element, path: str) -> str:
    parts = (" ".join("".join(_words(part)).split()) for part in item.iterfind(path))
    return "; ".join(filter(None, parts))


def _words(element: Element) -> Iterator[str]:
    if element.tag in _REFERENCES:
        return
    yield " " * (element.tag == "text") + (element.text or "")
    for child in element:
        yield from _words(child)
        yield child.tail or ""
