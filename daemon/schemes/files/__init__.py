"""Read a scheme's files into an edition."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import xxhash

from daemon.runtime.errors import SettingsError
from daemon.schemes.edition import Edition, Entry
from daemon.schemes.files.source import Source
from daemon.schemes.files.tables import read_table
from daemon.schemes.files.xml_schemes import read_xml
from daemon.schemes.scheme import Scheme

MAX_DEPTH = 100


def digest_of(scheme: Scheme, paths: Sequence[Path]) -> str:
    """Name what these files give, without parsing them."""
    return _digest(scheme, [Source.read(path) for path in paths])


def read_edition(scheme: Scheme, paths: Sequence[Path]) -> Edition:
    """Where files overlap the later wins, but a borrowed title never replaces the scheme's own."""
    sources, tree = [Source.read(path) for path in paths], _Tree(scheme)
    for source in sources:
        if not sum(map(tree.add_file, source.unzipped())):
            raise source.error(None, f"lists no label of {scheme.name}")
    return Edition.of(_digest(scheme, sources), tree.depth_first())


def packed_edition(scheme: Scheme, paths: Sequence[Path]) -> tuple[str, bytes]:
    edition = read_edition(scheme, paths)
    return edition.digest, edition.to_bytes()


def _digest(scheme: Scheme, sources: Sequence[Source]) -> str:
    hashes = [xxhash.xxh3_128_hexdigest(source.data) for source in sources]
    digest = xxhash.xxh3_128_hexdigest(" ".join([*scheme.spelling_key, *hashes]).encode())
    return f"{'own' if scheme.is_own else scheme.name}-{digest}"


class _Tree:
    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        self._entries: dict[str, Entry] = {}
        self._places: dict[str, tuple[str, int | None]] = {}
        """Where each label was given its parent."""

    def add_file(self, source: Source) -> int:
        read = read_xml if source.starts_with(b"<") else read_table
        listed: dict[str, str | None] = {}
        for line, entry in read(source, self._scheme):
            if listed.setdefault(entry.label, entry.parent) != entry.parent:
                raise source.error(line, f"{entry.label!r} is listed twice, with different parents")
            if entry.parent:
                self._places[entry.label] = source.name, line
            self._add(entry._replace(placed=True) if entry.parent else entry)
        return len(listed)

    def depth_first(self) -> list[Entry]:
        for entry in self._entries.values():
            if entry.parent and entry.parent not in self._entries:
                raise self._error(entry.label, f"its parent {entry.parent!r} is not listed")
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
        name, line = self._places[label]
        return Source(name, b"").error(line, f"{label!r}: {cause}")
