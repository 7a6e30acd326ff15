"""Lay the labels that users have made, described, renamed or moved over a scheme's files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import xxhash

from daemon.schemes.edition import Edition, Entry
from daemon.schemes.scheme import Scheme


class MadeLabel(NamedTuple):
    """Under its name at `seq`. Later revisions carry it along, as they do a confirmed label."""

    label: str
    description: str | None
    """None leaves the description as it is."""
    seq: int


def edited(scheme: Scheme, made: Sequence[MadeLabel]) -> Scheme:
    """Return the scheme with an edition that follows these labels and its own edits."""
    edits = replace(scheme, revisions=tuple(each for each in scheme.revisions if each.edit))
    if not (made or edits.revisions):
        return scheme
    entries = _listed_in_files(edits)
    _add_made(scheme, made, entries)
    for revision in edits.revisions:
        for label, parent in revision.parents.items():
            if (name := _today(edits, label, revision.seq + 1)) in entries:
                parent_today = _today(edits, parent, revision.seq + 1)
                entries[name] = entries[name]._replace(parent=parent_today, placed=True)
    ordered = list(_depth_first(scheme, entries))
    digest = f"edited-{xxhash.xxh3_128_hexdigest(repr(ordered).encode())}"
    return replace(scheme, edition=Edition.of(digest, ordered))


def _today(scheme: Scheme, label: str, written_at: int) -> str:
    return next(iter(scheme.current([label], written_at)), "") if label else ""


def _listed_in_files(edits: Scheme) -> dict[str, Entry]:
    edition, entries = edits.edition, dict[str, Entry]()
    for number in range(len(edition)):
        label = edition.labels[number]
        # A label that is merged into a listed one takes that one's title and place.
        if not (name := _today(edits, label, 0)) or (name != label and name in entries):
            continue
        placed = edition.placed[number] and not (name != label and edits.spelled_parent(name))
        above = (_today(edits, each, 0) for each in reversed(edits.ancestors(label)))
        parent = next((each for each in above if each not in ("", name)), None) if placed else None
        title, description = edition.titles[number], edition.descriptions[number]
        entries[name] = Entry(name, title, parent, description, placed=bool(parent))
    return entries


def _add_made(scheme: Scheme, made: Sequence[MadeLabel], entries: dict[str, Entry]) -> None:
    for label, description, seq in made:
        if not (name := _today(scheme, label, seq)):
            continue
        # Marked as borrowed, they do not make a list that other labels would be missing from.
        entry = entries.setdefault(name, Entry(name, borrowed=True))
        if description is not None and (name == label or not entry.description):
            entries[name] = entry._replace(description=description)


def _depth_first(scheme: Scheme, entries: dict[str, Entry]) -> Iterator[Entry]:
    """Add the ancestors that are implied. New files may close a cycle, which is then cut."""
    children: defaultdict[str | None, list[Entry]] = defaultdict(list)
    waiting = list(entries.values())
    for entry in waiting:
        parent = entry.parent or scheme.spelled_parent(entry.label)
        if parent and parent not in entries:
            entries[parent] = Entry(parent, borrowed=True)
            waiting.append(entries[parent])
        children[parent].append(entry._replace(parent=parent))
    seen = set()
    for top in (*children[None], *waiting):
        stack = [top._replace(parent=None)]
        while stack:
            if (entry := stack.pop()).label not in seen:
                seen.add(entry.label)
                yield entry
                stack += reversed(children[entry.label])
