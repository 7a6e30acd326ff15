"""From one XML document's bytes to its tree, touching nothing outside those bytes."""

import codecs
import re

from lxml import etree

from daemon.formats.limits import count_marks
from daemon.runtime.errors import Rejected

Element = etree._Element

# libxml2 lets entities expand a document five times over, to tags as well as to text.
MAX_DECLARING_BYTES = 2**20
BYTES_PER_NODE = 100

# Files that declare these use the vendors' extra characters too, such as circled digits.
_SUPERSETS = {"shift_jis": "cp932", "euc_jp": "euc_jis_2004"}
_ALIASES = {"windows-31j": "cp932", "x-sjis": "cp932", "x-euc-jp": "euc_jp"}
_INTERNAL_ENTITY = re.compile(rb"""<!ENTITY\s+[^\s%]+\s+["']""")
_MULTIPLYING = re.compile(rb"""<!ENTITY\s++(?:%\s++)?[^\s%<]++\s++["']|<!ELEMENT|<!ATTLIST""")
# A reissue marks the start and the end of each deletion, which may span elements.
_DELETION_MARK = re.compile(rb"<(?:\?delete-(start|end)|DEL-([SE]))\b[^<>]*>")
_TAG = re.compile(rb"<[^<>!][^<>]*>")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?[\w.-]{1,40};)", re.DOTALL)

_NAME = rb"[A-Za-z_][\w:.-]*+"
_ATTRIBUTE = rb"""\s++%s\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')""" % _NAME
# A word in angle brackets, as in <Example>, is a tag only if the document closes it.
_BARE_LESS_THAN = re.compile(
    rb"(?P<kept><!\[CDATA\[.*?(?:\]\]>|\Z))|<(?=(?P<word>[A-Z][a-z]++[0-9]*+)>)"
    rb"|<(?![!?]|/?%s(?:%s)*+\s*+/?>)" % (_NAME, _ATTRIBUTE),
    re.DOTALL,
)
_END_TAG = re.compile(rb"</([A-Z]\w*+)")
_PREFIX = re.compile(rb"[<\s]([A-Za-z]\w{0,19}):[A-Za-z]")
_DECLARATION = re.compile(rb"""<\?xml\s[^>]{0,100}?encoding\s*=\s*["']([\w.-]{1,40})""")


class _NothingOutside(etree.Resolver):
    """Answers any request for a DTD or an entity with nothing, whatever the parser's flags."""

    def resolve(self, url: str, public_id: str, context: object) -> object:  # type: ignore[override]
        return self.resolve_string("", context, base_url=None)


def count_nodes(data: bytes) -> int:
    """Bound a document's tags, attributes and entities without parsing it. Text takes room too."""
    return count_marks(data, b"<=&") + len(data) // BYTES_PER_NODE


def parse(data: bytes, encoding: str, first_line: int) -> Element:
    """Return the root, with namespaces removed. `first_line` is its line in the file."""
    data = _to_utf8(data, encoding)
    _check_declarations(data)
    data = _without_deleted_text(data)
    try:
        return _parse(data, first_line)
    except Rejected:
        return _parse(_with_marks_escaped(data), first_line)


def parse_fragment(data: bytes, encoding: str, first_line: int) -> Element:
    """Like `parse`, for an element that was cut from under its namespaces and its DOCTYPE."""
    prefixes = set(_PREFIX.findall(data)) - {b"xml", b"xmlns"}
    declared = b"".join(b' xmlns:%s="urn:%s"' % (prefix, prefix) for prefix in prefixes)
    whole = b'<!DOCTYPE whole SYSTEM "absent"><whole%s>%s</whole>' % (declared, data)
    return parse(whole, encoding, first_line)[0]


def declared_encoding(data: bytes) -> str | None:
    declaration = _DECLARATION.match(data)
    return declaration[1].decode() if declaration else None


def _with_marks_escaped(data: bytes) -> bytes:
    """Some office files have a bare & or < in their text, which can mean only one thing."""
    closed = set(_END_TAG.findall(data))

    def escaped(found: re.Match[bytes]) -> bytes:
        return found[0] if found["kept"] or found["word"] in closed else b"&lt;"

    data = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data)
    return _BARE_LESS_THAN.sub(escaped, data)


def _check_declarations(data: bytes) -> None:
    """Refuse a DOCTYPE in a large document that could multiply what `count_nodes` saw."""
    if len(data) > MAX_DECLARING_BYTES and _MULTIPLYING.search(data):
        detail = (
            f"a document that defines its own entities or attributes is limited to "
            f"{MAX_DECLARING_BYTES:,} bytes"
        )
        raise Rejected("too_large", detail)


def _without_deleted_text(data: bytes) -> bytes:
    """Keep only the tags between the marks of a deletion. One that never ends deletes nothing."""
    if b"<?delete-" not in data and b"<DEL-" not in data:
        return data
    kept = []
    position, deleting = 0, False
    for mark in _DELETION_MARK.finditer(data):
        starts = (mark[1] or mark[2]) in (b"start", b"S")
        between = data[position : mark.start()]
        kept.append(b"".join(_TAG.findall(between)) if deleting and not starts else between)
        position, deleting = mark.end(), starts
    return b"".join((*kept, data[position:]))


def _to_utf8(data: bytes, encoding: str) -> bytes:
    try:
        codec = codecs.lookup(_ALIASES.get(encoding.lower(), encoding)).name
        if codec.startswith(("utf-16", "utf-32")):
            # Its tags were legible as single bytes, so an editor has saved it as something else.
            raise UnicodeError
        if codec in ("utf-7", "unicode-escape", "raw-unicode-escape", "idna", "punycode"):
            # These can spell tags that `count_nodes` does not see.
            raise LookupError
        return data.decode(_SUPERSETS.get(codec, codec)).encode()
    except LookupError:
        raise Rejected("invalid_encoding", f"declares the unknown encoding {encoding}") from None


def _parse(data: bytes, first_line: int) -> Element:
    # Nothing outside the file is ever loaded, and libxml2 bounds what internal entities expand to.
    parser = etree.XMLParser(
        encoding="utf-8",
        load_dtd=False,
        no_network=True,
        resolve_entities="internal" if _INTERNAL_ENTITY.search(data) else False,  # type: ignore[arg-type]
        remove_comments=True,
        remove_pis=True,
    )
    parser.resolvers.add(_NothingOutside())
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        # libxml2's own message may quote the text, so only the name of the error is passed on.
        errors = parser.error_log.filter_from_errors()
        cause = errors[0].type_name.partition("_")[2].replace("_", " ").lower() if errors else ""
        line = first_line + (error.lineno or 1) - 1
        raise Rejected("invalid_xml", f"{cause or 'not well-formed'} at line {line}") from None
    if b"xmlns" in data:
        # The JPO's prefixes differ between patents and utility models; the names do not.
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
    return root
