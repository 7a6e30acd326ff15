"""What the network is told about each candidate, with each input scaled to about ±1."""

import numpy as np

from learners.arrays import Flags, Floats
from learners.kernels.batch import Batch
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import clip, f32, log
from learners.ranker import pool as field
from learners.ranker.pool import Pool

AT_TOP, BELOW_TOP = 26, 34
"""The numbers of inputs, beside the two for each member."""
OCCASIONAL = range(14, 21)
"""The inputs that are 0 without titles, hints or known symbols."""
_LARGEST_SCORE = 6


@kernel
def describe(batch: Batch, pool: Pool, has_known: Flags, is_top: bool, width: int) -> Floats:
    """Return the inputs of each step's first candidates, as [step, input, candidate]."""
    others = AT_TOP if is_top else BELOW_TOP
    inputs = np.empty((len(pool.counts), others + 2 * len(pool.scores), width), np.float32)
    for at in range(len(pool.counts)):
        count = min(pool.counts[at], width)
        if not count:
            continue
        x, fields = inputs[at], pool.fields[at]
        terms = batch.texts.starts[at + 1] - batch.texts.starts[at]
        _describe_patent(x, fields, count, terms, has_known[at])
        _describe_labels(x, fields, count)
        if is_top:
            _describe_leaders(x, fields, count)
        else:
            _describe_relatives(x, fields, count)
        for member in range(len(pool.scores)):
            row, scores = others + 2 * member, pool.scores[member, at]
            for rank in range(count):
                x[row, rank] = clip(scores[rank], f32(_LARGEST_SCORE))
            _write_gaps(x[row], x[row + 1], count)
        for row in range(len(x) if count < width else 0):
            for rank in range(count, width):
                x[row, rank] = 0
    return inputs


@inlined
def _root(value: f32) -> f32:
    return f32(f32(3) * np.sqrt(value))


@inlined
def _write_gaps(values: Floats, gaps: Floats, count: int) -> None:
    highest = values[0]
    for at in range(count):
        highest = max(highest, values[at])
    for at in range(count):
        gaps[at] = highest - values[at]


@kernel
def _describe_patent(x: Floats, fields: Floats, count: int, terms: int, has_known: bool) -> None:
    nearest, shares, best_title, has_hints = f32(1e-6), f32(0.5), f32(0), f32(0)
    for at in range(count):
        nearest, shares = max(nearest, fields[field.CLOSEST, at]), shares + fields[field.SHARE, at]
        best_title = max(best_title, fields[field.BEST_TITLE, at])
        has_hints = max(has_hints, fields[field.HINT, at])
    length, closeness, spread = log(terms + 1) - f32(4.4), _root(nearest) - 1.5, log(shares) - 1
    for row, value in enumerate((f32(1), length, f32(closeness), f32(spread))):
        for at in range(count):
            x[row, at] = value
    for row, value in enumerate((f32(5) * best_title, has_hints, f32(has_known))):
        for at in range(count):
            x[14 + row, at] = value
    for at in range(count):
        x[4, at] = fields[field.CLOSEST, at] / nearest


@kernel
def _describe_labels(x: Floats, fields: Floats, count: int) -> None:
    """Each loop is short enough to be done in vector instructions."""
    examples, of_parent = fields[field.EXAMPLES], fields[field.PARENT_EXAMPLES]
    # The first guess, and the label's examples
    for at in range(count):
        x[5, at], x[6, at] = clip(fields[field.GUESS, at], f32(4)), log(at + 1) - f32(2.5)
    for at in range(count):
        x[7, at], x[8, at] = log(examples[at] + f32(1)) / f32(3) - f32(1), examples[at] == 0
    for at in range(count):
        share = (examples[at] + f32(0.3)) / (max(of_parent[at], examples[at]) + f32(1))
        x[9, at] = log(share) / f32(2) + f32(1.5)
    # Its votes
    for row, votes in enumerate((field.SHARE, field.SHARP_SHARE, field.CLOSEST)):
        for at in range(count):
            x[10 + row, at] = _root(fields[votes, at])
    for at in range(count):
        x[13, at] = f32(4) * np.sqrt(fields[field.COSINES, at] / (examples[at] + f32(1)))
    # Its title and those below it, and its hint
    for at in range(count):
        x[17, at], x[18, at] = (
            f32(5) * fields[field.TITLE, at],
            f32(5) * fields[field.BEST_TITLE, at],
        )
    for at in range(count):
        x[19, at], x[20, at] = _root(fields[field.TITLES, at]), f32(2) * fields[field.HINT, at]


@kernel
def _describe_leaders(x: Floats, fields: Floats, count: int) -> None:
    _write_gaps(x[10], x[21], count)
    _write_gaps(x[12], x[22], count)
    lead = fields[field.GUESS, 0] - fields[field.GUESS, min(1, count - 1)]
    for at in range(count):
        together = fields[field.TOGETHER, at] / (fields[field.EXAMPLES, at] + f32(2))
        x[23, at], x[24, at] = _root(fields[field.FOLLOWS, at]), f32(2) * np.sqrt(together)
        x[25, at] = min(lead, f32(_LARGEST_SCORE))


@kernel
def _describe_relatives(x: Floats, fields: Floats, count: int) -> None:
    shares = field.NARROWER_SHARE, field.BROADER_SHARE, field.SIBLING_SHARE, field.PARENT_SHARE
    for row, share in enumerate(shares):
        for at in range(count):
            x[21 + row, at] = _root(fields[share, at])
    for row, title in enumerate((field.BROADER_TITLE, field.PARENT_TITLE, field.PARENT_BEST_TITLE)):
        for at in range(count):
            x[25 + row, at] = f32(5) * fields[title, at]
    for at in range(count):
        parent = min(max(fields[field.PARENT_PROBABILITY, at], f32(1e-5)), f32(0.999))
        x[28, at], x[29, at] = log(parent / (f32(1) - parent)) / f32(3) + f32(0.5), f32(2) * parent
    # Its part of what the parent has
    for at in range(count):
        share = fields[field.SHARE, at] / (fields[field.PARENT_SHARE, at] + f32(0.02))
        title = fields[field.BEST_TITLE, at] / (fields[field.PARENT_BEST_TITLE, at] + f32(0.01))
        x[30, at], x[31, at] = min(f32(2) * share, f32(3)), min(title, f32(1))
    for at in range(count):
        x[32, at], x[33, at] = fields[field.PARENT_SCORE, at], fields[field.BROADER_HINT, at]
