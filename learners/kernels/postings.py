"""A bounded inverted index of each patent's strongest terms.

A term's postings share one cache line, so a search costs the same however many patents there are.
New postings push out the oldest. A patent's place is its number modulo `MOST_PATENTS`.
"""

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Floats, Ids, Ints
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, i64

Postings = NDArray[np.uint64]
"""Buckets, newest first. A posting holds a term (32 bits), a patent's number (24) and a value."""

KEY_TERMS = 32
WAYS = 8
MOST_PATENTS = 2**17
_NUMBERS = 2**24
_VALUE_STEPS = 255
_TALLY_SLOTS = 2 * KEY_TERMS * WAYS


@inlined
def _bucket(postings: Postings, term: int) -> int:
    return (term >> 1) & (len(postings) - 1)


@inlined
def _unpacked(posting: np.uint64, patents: int) -> tuple[int, int, int]:
    """Return the term, how many patents came later, and the value in steps."""
    bits = np.int64(posting)
    return int(bits >> 32) & 0xFFFFFFFF, int(patents - 1 - (bits >> 8)) % _NUMBERS, int(bits & 255)


@kernel
def post(postings: Postings, patents: int, ids: Ids, values: Floats, terms: Ints) -> None:
    for i in terms:
        term, steps = i64(ids[i]), int(min(max(values[i], 0), 1) * _VALUE_STEPS + 0.5)
        if steps:
            bucket = _bucket(postings, term)
            for way in range(WAYS - 1, 0, -1):
                postings[bucket, way] = postings[bucket, way - 1]
            postings[bucket, 0] = term << 32 | patents % _NUMBERS << 8 | steps


@kernel
def rebucketed(old: Postings, buckets: int, patents: int) -> Postings:
    new = np.zeros((buckets, WAYS), np.uint64)
    for posting in old.flat:
        if not posting:
            continue
        term, age, _ = _unpacked(posting, patents)
        bucket = _bucket(new, term)
        for way in range(WAYS):
            if not new[bucket, way] or _unpacked(new[bucket, way], patents)[1] > age:
                for later in range(WAYS - 1, way, -1):
                    new[bucket, later] = new[bucket, later - 1]
                new[bucket, way] = posting
                break
    return new


@kernel
def similar(
    postings: Postings, patents: int, ids: Ids, values: Floats, terms: Ints
) -> tuple[Ints, Floats]:
    """Return the places of patents that share a key term, and their partial cosines."""
    places, cosines = np.empty(_TALLY_SLOTS, np.int32), np.empty(_TALLY_SLOTS, np.float32)
    tally, count = np.full(_TALLY_SLOTS, -1, np.int32), 0
    for i in terms:
        bucket, value = _bucket(postings, i64(ids[i])), min(values[i], f32(1))
        for way in range(WAYS):
            term, age, steps = _unpacked(postings[bucket, way], patents)
            if term != ids[i] or age >= MOST_PATENTS or steps * value <= 0:
                continue
            place = (patents - 1 - age) % MOST_PATENTS
            slot = place * 181 % _TALLY_SLOTS
            while tally[slot] >= 0 and places[tally[slot]] != place:
                slot = (slot + 1) % _TALLY_SLOTS
            if tally[slot] < 0:
                tally[slot], places[count], cosines[count] = count, place, 0
                count += 1
            cosines[tally[slot]] += value * f32(steps) * f32(1 / _VALUE_STEPS)
    return places[:count], cosines[:count]
