"""Leave out the records that a state has already taken from a file with the same content."""

from collections.abc import Sequence
from typing import NamedTuple

from daemon.arrivals import Arrival
from daemon.store.files import Files, Taken


class Sorted(NamedTuple):
    new: list[Arrival]
    known: list[Arrival]
    taken: dict[str, Taken]
    """How far each file will have been taken, once the new arrivals are."""


def sort_out_known(files: Files, arrivals: Sequence[Arrival]) -> Sorted:
    found = Sorted([], [], {})
    for arrival in arrivals:
        if arrival.place is None:
            found.new.append(arrival)
            continue
        digest, number = arrival.place
        records, labels = found.taken.get(digest) or files.taken(digest)
        is_label = arrival.role == "label"
        (found.new if number > (labels if is_label else records) else found.known).append(arrival)
        found.taken[digest] = (
            Taken(records, max(labels, number)) if is_label else Taken(max(records, number), labels)
        )
    return found
