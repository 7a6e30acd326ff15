"""The terms that the models of snapshot formats 1 and 2 kept of each patent.

Once retention has dropped a patent's text, they are all that the index can be given of it.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from daemon.store import parts
from learners.arrays import Ids

_PLACES, _NUMBERS = 2**17, 2**24


def kept_terms(snapshot: Path, checksums: Mapping[str, str]) -> dict[int, Ids]:
    """Return, by key, a patent's terms as `Neighbours.put_kept` takes them."""
    kept: dict[int, Ids] = {}
    for name in sorted(name for name in checksums if name.startswith("model.")):
        state = parts.read(snapshot / name, checksums[name])
        for key, terms in _of_tree(state) if "neighbours.entries" in state else _of_flat(state):
            if len(terms) > len(kept.get(key, ())):
                kept[key] = terms
    return kept


def _of_tree(state: parts.State) -> Iterator[tuple[int, Ids]]:
    """A hierarchical model had a row of terms and weights for each patent, strongest first."""
    keys = state["neighbours.keys"][: state["neighbours.patents"]].tolist()
    rows = zip(keys, state["neighbours.entries"], state["neighbours.steps"], strict=False)
    for key, entries, steps in rows:
        yield key, (entries[:, 0] & 0xFFFFFF00 | steps)[steps > 0]


def _of_flat(state: parts.State) -> Iterator[tuple[int, Ids]]:
    """A flat one had only postings: a term (32 bits), a patent's number (24) and a weight."""
    if not (patents := state.get("stacker.neighbours.patents")):
        return
    postings = state["stacker.neighbours.postings"].ravel()
    ages = (patents - 1 - (postings >> 8 & _NUMBERS - 1).astype(np.int64)) % _NUMBERS
    live = (postings > 0) & (ages < min(patents, _PLACES))
    postings, places = postings[live], (patents - 1 - ages[live]) % _PLACES
    order = np.lexsort((~postings & 255, places))
    terms = (postings >> 32 & 0xFFFFFF00 | postings & 255).astype(np.uint32)[order]
    found, starts = np.unique(places[order], return_index=True)
    keys = state["stacker.neighbours.keys"][found].tolist()
    yield from zip(keys, np.split(terms, starts[1:]), strict=False)
