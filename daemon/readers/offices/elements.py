"""Plain text from marked-up patent XML."""

from html.entities import html5

from lxml import etree

from daemon.formats.limits import check_text
from daemon.formats.xml_parsing import Element

# Tags that may stand inside a word or a sentence. Every other one parts words.
_INLINE = frozenset(
    {"b", "i", "u", "o", "sub", "sup", "sub2", "sup2", "smallcaps", "ins", "figref"}
    | {
        "claim-ref",
        "crossref",
        "claimreference",
        "patcit",
        "nplcit",
        "text",
        "img",
        "ins-s",
        "ins-e",
    }
)
_CELLS = frozenset({"entry", "td", "th"})
# Formula markup, deleted text, and what ST.96 says about an image or a claim's number.
_NOT_PROSE = frozenset({"math", "image", "claimnumber", "document-id", "del"})
_BREAK = "\0"  # XML cannot hold it


def text_of(element: Element | None) -> str:
    """Return an element's prose, one line for each paragraph."""
    if element is None:
        return ""
    parts: list[str] = []
    _gather(element, parts)
    check_text(sum(map(len, parts)), "text of a section")
    # Unlike a regular expression, `replace` needs no memory for each match.
    text = "".join(parts)
    for space in "\t\r\n\xa0":
        text = text.replace(space, " ")
    while "  " in text:
        text = text.replace("  ", " ")
    lines = text.split(_BREAK)
    return "\n".join(filter(None, map(str.strip, lines)))


def line_of(element: Element | None) -> str:
    return text_of(element).replace("\n", " ")


def value(parent: Element, path: str) -> str:
    """Return the text of the first element at `path`, on one line."""
    return line_of(parent.find(path))


def values(parent: Element, path: str) -> list[str]:
    return [line_of(element) for element in parent.iterfind(path)]


def attribute(element: Element, name: str) -> str:
    return (element.get(name) or "").strip()


def _gather(element: Element, parts: list[str]) -> None:
    if element.text:
        parts.append(element.text)
    for child in element:
        if isinstance(child, etree._Entity):
            # The absent DTD would define these; HTML took its names from the same ISO sets.
            parts.append(html5.get((child.text or "")[1:], " "))
        elif (tag := child.tag.lower()) in _INLINE:
            _gather(child, parts)
        elif tag not in _NOT_PROSE:
            gap = " " if tag in _CELLS else _BREAK
            parts.append(gap)
            _gather(child, parts)
            parts.append(gap)
        if child.tail:
            parts.append(child.tail)
