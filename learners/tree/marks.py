"""What a step says of single labels: that they are known, withheld, hinted or cited."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from sys import intern

import numpy as np

from learners.arrays import Flags, Floats, Ids
from learners.example import Example, TermVector
from learners.features.occurrences import word_id
from learners.kernels.batch import Terms
from learners.kernels.candidates import is_among
from learners.kernels.compiling import kernel
from learners.tree.labels import LevelLabels

INSIDE, ON_THE_WAY, WITHHELD, HINTED, ABOVE_A_HINT, CITED = (1 << bit for bit in range(6))
"""`INSIDE` and `WITHHELD` hold for all below the label. A known symbol is below `ON_THE_WAY`."""
MARK_BITS = 6
"""A mark is one of these, with the label in the bits above."""

_HINTS_LENGTH = 0.6


def with_hints(example: Example) -> Example:
    """Add the hints to the terms, so that the learners weigh them as they do words."""
    x = example.terms
    terms = _joined(x.ids, x.values, x.established, _hint_ids(example.hints))
    return example._replace(terms=TermVector(*terms, x.words, x.length))


def unseen(labels: LevelLabels, example: Example) -> list[str]:
    """Return what an example's known symbols and hints would offer, and a level lacks."""
    cuts, prefix = [labels.cut(symbol) for symbol in example.known], f"{labels.tree.extends}:"
    hints = example.hints if labels.tree.extends else ()
    hinted = [hint.removeprefix(prefix) for hint in hints if hint.startswith(prefix)]
    cuts += [symbol for symbol in hinted if labels.cut(symbol) == symbol]
    return [cut for cut in cuts if cut and cut not in labels.ids]


def marks_of(
    labels: LevelLabels, example: Example, cited: Sequence[str], withheld: Sequence[str]
) -> list[int]:
    marks = [label << MARK_BITS | mark for label, mark in _hinted(labels, example.hints)]
    for symbol in example.known:
        if (cut := labels.cut(symbol)) and cut != symbol:
            marks.append(labels.ids[cut] << MARK_BITS | ON_THE_WAY)
        else:
            marks += [label << MARK_BITS | INSIDE for label in _covered(labels, symbol)]
    for symbol in withheld:
        if labels.level == labels.tree.depth - 1:
            symbol = labels.cut(symbol) or symbol
        marks += [label << MARK_BITS | WITHHELD for label in _covered(labels, symbol)]
    if not labels.above:
        cuts = (labels.cut(symbol) for symbol in cited)
        marks += [labels.ids[cut] << MARK_BITS | CITED for cut in cuts if cut in labels.ids]
    return marks


def _covered(labels: LevelLabels, symbol: str) -> Sequence[int]:
    """Below the top, a mark passes down from parents and broader labels."""
    if not labels.above:
        return labels.under(symbol)
    return [labels.ids[symbol]] if symbol in labels.ids else []


def _hinted(labels: LevelLabels, hints: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """The offices' schemes share most spellings, so a hint may name a label."""
    symbols = [each for each in _symbols(hints) if each in labels.ids]
    ancestors = {labels.tree.parent(symbol) for symbol in symbols}
    for symbol in symbols:
        yield labels.ids[symbol], ABOVE_A_HINT if symbol in ancestors else HINTED


@lru_cache(maxsize=2**13)
def _symbols(hints: tuple[str, ...]) -> list[str]:
    return [intern(hint.partition(":")[2]) for hint in hints]


@lru_cache(maxsize=2**13)
def _hint_ids(hints: tuple[str, ...]) -> Ids:
    """A queue's patents are ranked again after each label."""
    return np.array([*{word_id(f"\0{hint}"): None for hint in hints}], np.uint32)


@kernel
def _joined(ids: Ids, values: Floats, established: Flags, hints: Ids) -> Terms:
    most, count = len(ids) + len(hints), len(ids)
    joined = np.empty(most, np.uint32), np.empty(most, np.float32), np.empty(most, np.bool_)
    for i in range(count):
        joined[0][i], joined[1][i], joined[2][i] = ids[i], values[i], established[i]
    for hint in hints:
        joined[0][count], joined[2][count] = hint, True
        joined[1][count] = _HINTS_LENGTH / np.sqrt(len(hints))
        count += not is_among(hint, ids)  # type: ignore[arg-type]
    return joined[0][:count], joined[1][:count], joined[2][:count]
