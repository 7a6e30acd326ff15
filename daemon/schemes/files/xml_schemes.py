"""The scheme XML of the CPC and of the IPC. In both, the nesting is the tree."""

from collections.abc import Iterator

from daemon.schemes.edition import Entry
from daemon.schemes.files.source import Element, Source, line_of
from daemon.schemes.files.tables import Entries
from daemon.schemes.scheme import Scheme

# Levels 3 and 6 are headings over several classes or main groups, under the first one's symbol.
_CPC_HEADINGS = ("3", "6")
_CPC_MAIN_GROUP = 7
# Section, class, subclass and main group; then one dot and more. The rest are notes and headings.
_IPC_ABOVE_DOTS = ("s", "c", "u", "m")
_IPC_DOTS = tuple("123456789ABCDEF")
_REFERENCES = ("reference", "entryReference")


def read_xml(source: Source, scheme: Scheme) -> Entries:
    root = source.xml()
    if root.tag == "class-scheme":
        return _cpc(source, root, scheme, None)
    if root.find(".//ipcEntry") is not None:
        return _ipc(source, root, scheme, None)
    raise source.error(line_of(root), f"<{root.tag}> is neither <class-scheme> nor <IPCScheme>")


def _cpc(source: Source, holder: Element, scheme: Scheme, above: str | None) -> Entries:
    for item in holder.iterfind("classification-item"):
        level, label = item.get("level", ""), above
        if not level.isdecimal():
            raise source.error(line_of(item), "a classification-item has no level")
        if level not in _CPC_HEADINGS:
            with source.at(line_of(item)):
                label = scheme.node(item.findtext("classification-symbol", ""))
            parent = above if int(level) > _CPC_MAIN_GROUP else None
            yield line_of(item), Entry(label, _title(item, "class-title/title-part"), parent)
        yield from _cpc(source, item, scheme, label)


def _ipc(source: Source, holder: Element, scheme: Scheme, above: str | None) -> Entries:
    for item in holder.iterfind("*"):
        kind, label = item.get("kind"), above
        if item.tag == "ipcEntry" and kind in _IPC_ABOVE_DOTS + _IPC_DOTS:
            with source.at(line_of(item)):
                label = scheme.node(item.get("symbol", ""))
            title = _title(item, "textBody/title/titlePart")
            parent = above if kind in _IPC_DOTS else None
            yield line_of(item), Entry(label, title, parent, borrowed=scheme.name != "ipc")
        if item.tag != "textBody":
            yield from _ipc(source, item, scheme, label)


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
