"""Read a scheme's files into an edition."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import xxhash

from daemon.formats.files import Content
from daemon.formats.kinds import Format
from daemon.formats.streams import CHUNK_BYTES
from daemon.runtime.errors import SettingsError
from daemon.schemes.edition import Edition, Entry
from daemon.schemes.files.source import error, read_parts
from daemon.schemes.files.tables import read_table
from daemon.schemes.files.xml_schemes import read_xml
from daemon.schemes.scheme import Scheme

# An edition is held whole while it is read. The CPC has 260,000 entries of 17 million characters.
MAX_ENTRIES = 600_000
MAX_CHARACTERS = 64 * 2**20
MAX_DEPTH = 100


def digest_of(scheme: Scheme, paths: Sequence[Path]) -> str:
    """Name what these files give, without parsing them."""
    digest = xxhash.xxh3_128_hexdigest(
        " ".join([*scheme.spelling_key, *map(_hash, paths)]).encode()
    )
    return f"{'own' if scheme.is_own else scheme.name}-{digest}"


def read_edition(scheme: Scheme, paths: Sequence[Path]) -> Edition:
    """Where files overlap the later wins, but a borrowed title never replaces the scheme's own."""
    digest, tree = digest_of(scheme, paths), _Tree(scheme)
    for path in paths:
        if not sum(read_parts(path, tree.add_file)):
            raise error(str(path), f"lists no label of {scheme.name}")
    return Edition.of(digest, tree.depth_first())


def packed_edition(scheme: Scheme, paths: Sequence[Path]) -> tuple[str, bytes]:
    edition = read_edition(scheme, paths)
    return edition.digest, edition.to_bytes()


def _hash(path: Path) -> str:
    digest = xxhash.xxh3_128()
    try:
        with path.open("rb") as file:
            chunk = file.read(CHUNK_BYTES)
            # A state of format 2 may hold the French titles of WIPO's archive under its plain hash.
            if chunk.startswith(b"PK") and chunk[30:33] in (b"EN_", b"FR_"):
                digest.update(b"EN_")
            while chunk:
                digest.update(chunk)
                chunk = file.read(CHUNK_BYTES)
    except OSError as cause:
        raise error(str(path), cause.strerror) from None
    return digest.hexdigest()


class _Tree:
    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        self._entries: dict[str, Entry] = {}
        self._places: dict[str, str] = {}
        """Where each label was given its parent."""
        self._count = self._characters = 0

    def add_file(self, content: Content) -> Iterator[int]:
        """Yield the number of labels in it."""
        read = read_xml if content.format is Format.XML else read_table
        listed: dict[str, str | None] = {}
        for where, entry in read(content, self._scheme):
            self._count += 1
            self._characters += len(entry.label) + len(entry.title) + len(entry.description)
            if self._count > MAX_ENTRIES or self._characters > MAX_CHARACTERS:
                limit = f"{MAX_ENTRIES:,} entries or {MAX_CHARACTERS:,} characters"
                raise error(where, f"the scheme's files hold more than {limit}")
            if listed.setdefault(entry.label, entry.parent) != entry.parent:
                raise error(where, f"{entry.label!r} is listed twice, with different parents")
            if entry.parent:
                self._places[entry.label] = where
            self._add(entry._replace(placed=True) if entry.parent else entry)
        yield len(listed)

    def depth_first(self) -> list[Entry]:
        self._find_parents()
        self._place_by_spelling()
        children = defaultdict(list)
        for entry in self._entries.values():
            children[entry.parent].append(entry)
        ordered, stack = [], [(entry, 1) for entry in reversed(children.pop(None, []))]
        while stack:
            entry, depth = stack.pop()
            if depth > MAX_DEPTH and entry.placed:
                raise self._error(entry.label, f"it lies more than {MAX_DEPTH} levels deep")
            ordered.append(entry)
            stack += ((child, depth + 1) for child in reversed(children.pop(entry.label, [])))
        if children:
            raise self._cycle_above(next(iter(children.values()))[0].label)
        return ordered

    def _add(self, entry: Entry) -> None:
        if old := self._entries.get(entry.label):
            winner, loser = (old, entry) if entry.borrowed > old.borrowed else (entry, old)
            titled, placed = winner if winner.title else loser, winner if winner.parent else loser
            entry = titled._replace(parent=placed.parent, placed=placed.placed)
        self._entries[entry.label] = entry

    def _find_parents(self) -> None:
        """A parent of the user's own may be typed in another case or spacing than its row."""
        entries = self._entries
        orphans = [each for each in entries.values() if each.parent and each.parent not in entries]
        listed = {self._scheme.folded(label): label for label in entries} if orphans else {}
        for entry in orphans:
            if not (parent := listed.get(self._scheme.folded(entry.parent or ""))):
                raise self._error(entry.label, f"its parent {entry.parent!r} is not listed")
            entries[entry.label] = entry._replace(parent=parent)

    def _place_by_spelling(self) -> None:
        """Place the other labels by their spelling, and add the ancestors which that implies."""
        for entry in list(self._entries.values()):
            while not entry.parent and (parent := self._scheme.spelled_parent(entry.label)):
                self._entries[entry.label] = entry._replace(parent=parent)
                if parent in self._entries:
                    break
                entry = self._entries[parent] = Entry(parent, borrowed=entry.borrowed)

    def _cycle_above(self, label: str) -> SettingsError:
        seen: dict[str, None] = {}
        while label not in seen:
            seen[label] = None
            label = self._entries[label].parent or ""
        cycle = list(seen)[list(seen).index(label) :]
        blamed = next(each for each in cycle if each in self._places)
        shown = " → ".join([*cycle[:10], label])
        return self._error(blamed, f"its parents form a cycle: {shown}")

    def _error(self, label: str, cause: str) -> SettingsError:
        return error(self._places[label], f"{label!r}: {cause}")
