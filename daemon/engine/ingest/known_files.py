"""Leave out what a file has given before, so that an old row never undoes a later change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import orjson

from daemon.arrivals import Arrival
from daemon.engine.ingest.copies import digest_of
from daemon.engine.ingest.heads import label_head
from daemon.records.ids import publication_key
from daemon.records.messages import Parsed
from daemon.store.file_rows import Count, FileRows, Part

_FAULTS = "!"


class Sorted(NamedTuple):
    new: list[Arrival]
    known: int
    counts: dict[Part, Count]
    """To be stored with the new arrivals."""


def sort_out_known(rows: FileRows, arrivals: Sequence[Arrival]) -> Sorted:
    """Within one file the last word stands: a set may come back, also after one that is new."""
    stored = rows.counts([*{publication_key(e.id or ""): None for e in arrivals if e.reading}])
    changing = {(*part[:2], count.reading) for part, count in stored.items() if count.taken}
    counts: dict[Part, Count] = {}

    def is_new(part: Part, reading: int) -> bool:
        given, last_reading, met, _ = counts.get(part) or stored.get(part) or Count()
        met = met + 1 if reading == last_reading else 1
        taken = met > given or (*part[:2], reading) in changing
        if taken and part.sort != _FAULTS:
            changing.add((*part[:2], reading))
        counts[part] = Count(max(given, met), reading, met, int(taken and part.sort != _FAULTS))
        return taken

    new = []
    for arrival in arrivals:
        if not (reading := arrival.reading):
            new.append(arrival)
            continue
        patent, label, rejections = arrival.parsed
        if patent:
            part = Part.of_patent(patent.id, digest_of(patent), patent.states_language)
            patent = patent if is_new(part, reading) else None
        if label:
            head, in_record = label_head(label), label.publication is not None
            sets = {
                name: symbols
                for name, symbols in label.labels.items()
                if is_new(Part.of_set(label.id, name, head, in_record), reading)
            }
            if sets != label.labels:
                label = label.model_copy(update={"labels": sets}) if sets else None
        if rejections and not is_new(_faults_of(arrival), reading):
            rejections = ()
        left = Parsed(patent, label, rejections)
        if any(left):
            new.append(arrival if left == arrival.parsed else replace(arrival, parsed=left))
    return Sorted(new, len(arrivals) - len(new), counts)


def _faults_of(arrival: Arrival) -> Part:
    said = orjson.dumps([each.reason for each in arrival.parsed.rejections])
    original = arrival.original_bytes() or arrival.origin.topic.encode(errors="replace")
    return Part.of(arrival.id or "", _FAULTS, said + original)
