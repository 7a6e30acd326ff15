"""The inverted index inside a segment, and the search through all segments.

A segment is a table of (start, count), and then the lists that it points to:

    for a bucket of terms   postings: a row (16 bits), the term's other bits (8), a weight (8)
    for a bucket of tags    postings: a row (16 bits), the tag's other bits (16)
    for a row               its record: key, seq, language, its terms' count, terms, symbols

A tag is the hash of something that rows are found by: a key, a scheme, or a place in a scheme.
Scores are integers and ties go to the newer row, so a search depends on nothing but the calls.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from daemon.neighbours.weights import STEPS
from learners.arrays import Floats, Ids, Ints, Longs
from learners.kernels.candidates import largest
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, i64, u64

Bytes = NDArray[np.uint8]
Scores = NDArray[np.uint16]

ROWS = 2**16
_TERM_BUCKETS, _TAG_BUCKETS = 2**17, 2**15
_RECORDS = _TERM_BUCKETS + _TAG_BUCKETS
TABLE_WORDS = 2 * (_RECORDS + ROWS)
KEY, SEQ, LANGUAGE, TERM_COUNT, HEAD = 0, 2, 4, 5, 6
SCHEME_SHIFT = 24
"""A symbol is its scheme's number, above its own number in that scheme."""
_FIRST_ROOM = 4
_KEPT_TERMS, _POSTED_TERMS, _FOLLOWED_TERMS = 96, 64, 32
"""A record has this many of a patent's terms, it is found by fewer, and a search follows fewer."""
_SCORE_STEP, _BLOCK, _SLOTS = 128, 64, 2**12


class _Pread:
    """The C library's function, named in a way that needs Numba only when a kernel compiles."""

    @property
    def _numba_type_(self) -> Any:
        from numba import types

        signature = types.intp(types.intc, types.uintp, types.intp, types.int64)
        return types.ExternalFunction("pread", signature)  # type: ignore[no-untyped-call]


_pread: Any = _Pread()


@kernel
def read(files: Longs, tail: Ids, segment: int, start: int, count: int) -> Ids:
    if segment == len(files):
        return tail[start : start + count]
    words, (file, first) = np.empty(count, np.uint32), files[segment]
    if count and _pread(file, words.ctypes.data, 4 * count, first + 4 * start) != 4 * count:
        raise OSError("a file of the neighbour index cannot be read")
    return words


@kernel
def gathered(files: Longs, tail: Ids, rows: Longs, width: int) -> Ids:
    """Read from segments that hold nothing but `width` words for each row."""
    words = np.empty((len(rows), width), np.uint32)
    for at, row in enumerate(rows):
        _copy(read(files, tail, row // ROWS, row % ROWS * width, width), words[at], 0)
    return words


@kernel
def _list(files: Longs, tail: Ids, segment: int, slot: int) -> Ids:
    entry = read(files, tail, segment, 2 * slot, i64(2))
    return read(files, tail, segment, i64(entry[0]), i64(entry[1]))


@inlined
def _copy(source: Ids, target: Ids, start: int) -> None:
    for at in range(len(source)):
        target[u64(start + at)] = source[at]


@inlined
def _term_slot(term: int) -> tuple[int, int]:
    return term >> 15, term & 0x7F00


@inlined
def _tag_slot(tag: int) -> tuple[int, int]:
    return _TERM_BUCKETS + (tag >> 16 & _TAG_BUCKETS - 1), tag & 0xFFFF


@inlined
def _long(record: Ids, at: int) -> int:
    return i64(record[at]) | i64(record[at + 1]) << 32


@kernel
def add(
    tail: Ids, used: int, row: int, key: int, seq: int, lang: int, terms: Ids, labels: Ids, n: int
) -> int:
    """Return the words then used. If the tail has fewer than it may need, return those instead.

    `labels` has `n` symbols, and then tags.
    """
    terms = terms[:_KEPT_TERMS]
    # 1. List the postings, and the room that they take if each list has to move.
    postings = [_term_slot(i64(term)) for term in terms[:_POSTED_TERMS]]
    for at, (slot, bits) in enumerate(postings):
        postings[at] = slot, bits | terms[at] & 255
    postings.extend([_tag_slot(i64(tag)) for tag in labels[n:]])
    postings.append(_tag_slot(key))
    needed = used + HEAD + len(terms) + n
    for slot, _ in postings:
        needed += 2 * (i64(tail[2 * slot + 1]) + len(postings))
    if needed > len(tail):
        return needed
    # 2. Write the record.
    tail[2 * (_RECORDS + row)], tail[2 * (_RECORDS + row) + 1] = used, HEAD + len(terms) + n
    for at, word in enumerate((key, key >> 32, seq, seq >> 32, lang, len(terms))):
        tail[used + at] = word
    _copy(terms, tail, used + HEAD)
    _copy(labels[:n], tail, used + HEAD + len(terms))
    used += HEAD + len(terms) + n
    # 3. Append to each list. A full one moves to the end, and gets twice the room.
    for slot, bits in postings:
        start, count = i64(tail[2 * slot]), i64(tail[2 * slot + 1])
        if count == 0 or (count >= _FIRST_ROOM and count & (count - 1) == 0):
            for at in range(count):
                tail[used + at], tail[start + at] = tail[start + at], 0
            start, used = used, used + max(2 * count, _FIRST_ROOM)
        tail[start + count] = row << 16 | bits
        tail[2 * slot], tail[2 * slot + 1] = start, count + 1
    return used


@kernel
def compacted(tail: Ids) -> Ids:
    """Return the same lists with no room between them."""
    words, used = np.empty(TABLE_WORDS + tail[1:TABLE_WORDS:2].sum(), np.uint32), TABLE_WORDS
    for at in range(0, TABLE_WORDS, 2):
        words[at], words[at + 1] = used, tail[at + 1]
        _copy(tail[tail[at] : tail[at] + tail[at + 1]], words, used)
        used += i64(tail[at + 1])
    return words


@kernel
def blank(words: Ids, row: int) -> None:
    """Leave nothing of a row in its segment."""
    for slot in range(_RECORDS):
        postings, kept = words[words[2 * slot] :][: words[2 * slot + 1]], 0
        for at in range(len(postings)):
            posting, postings[at] = postings[at], 0
            if posting >> 16 != row:
                postings[kept], kept = posting, kept + 1
        words[2 * slot + 1] = kept
    at = 2 * (_RECORDS + row)
    words[words[at] :][: words[at + 1]], words[at + 1] = 0, 0


@kernel
def rows_of(files: Longs, tail: Ids, key: int) -> Longs:
    """Return every row that a key has had, oldest first."""
    (slot, bits), rows = _tag_slot(key), []
    for segment in range(len(files) + 1):
        for posting in _list(files, tail, segment, slot):
            row = segment * ROWS + (i64(posting) >> 16)
            if posting & 0xFFFF == bits and _long(record(files, tail, row), KEY) == key:
                rows.append(row)
    return np.array(rows, np.int64)


@kernel
def record(files: Longs, tail: Ids, row: int) -> Ids:
    return _list(files, tail, row // ROWS, _RECORDS + row % ROWS)


@kernel
def tagged(files: Longs, tail: Ids, segment: int, tags: Ids) -> Bytes:
    """Return 1 for each of a segment's rows that has one of these tags."""
    marks = np.zeros(ROWS, np.uint8)
    for tag in tags:
        slot, bits = _tag_slot(i64(tag))
        for posting in _list(files, tail, segment, slot):
            marks[posting >> 16] |= posting & 0xFFFF == bits
    return marks


@kernel
def candidates(
    files: Longs, tail: Ids, flags: Bytes, wanted: int, terms: Ids, tags: Ids, count: int
) -> Longs:
    """Return the rows that share most with the strongest terms.

    They have the `wanted` flag and, if tags are given, one of those.
    """
    rows, steps = [i64(0)][:0], [i64(0)][:0]
    taken, floor, above = np.zeros(2**16 // _SCORE_STEP + 1, np.int64), 0, 0
    for segment in range(len(files), -1, -1):
        first = segment * ROWS
        size = min(len(flags) - first, ROWS)
        scores = np.zeros(size + _BLOCK, np.uint16)
        # 1. Add up the products. Each is at least 1, since 0 stands for no match.
        for term in terms[: _POSTED_TERMS if len(tags) else _FOLLOWED_TERMS]:
            (slot, bits), weight = _term_slot(i64(term)), (term & 255) * 3 // 4 + 1
            for posting in _list(files, tail, segment, slot):
                scores[posting >> 16] += weight * (posting & 255) * (posting & 0xFF00 == bits)
        if len(tags):
            marks = tagged(files, tail, segment, tags)
            for row in range(size):
                scores[row] = (scores[row] | 1) * marks[row]
        # 2. Take a row unless `count` others have reached its step. Most blocks have none to take.
        for block in range((size - 1) // _BLOCK * _BLOCK, -1, -_BLOCK):
            least = max(floor * _SCORE_STEP, 1)
            for row in range(
                block + _BLOCK - 1 if _any(scores, block, least) else 0, block - 1, -1
            ):
                step = scores[row] // _SCORE_STEP
                if scores[row] and step >= floor and flags[first + row] & wanted:
                    rows.append(first + row)
                    steps.append(step)
                    taken[step], above = taken[step] + 1, above + 1
                    while above >= count:
                        above, floor = above - taken[floor], floor + 1
    best, ties = np.empty(min(len(rows), count), np.int64), count - above
    above = 0
    for at, step in enumerate(steps):
        if step >= floor or (step == floor - 1 and ties > 0):
            best[above], above, ties = rows[at], above + 1, ties - (step < floor)
    return best


@inlined
def _any(scores: Scores, first: int, least: int) -> bool:
    most = np.uint16(0)
    for at in range(_BLOCK):
        most = max(most, scores[u64(first + at)])
    return bool(most >= least)


@kernel
def records(files: Longs, tail: Ids, rows: Longs) -> tuple[Ids, Ints]:
    """Return the rows' records end to end, and where each starts."""
    found = [record(files, tail, row) for row in rows]
    starts = np.zeros(len(rows) + 1, np.int32)
    for at, each in enumerate(found):
        starts[at + 1] = starts[at] + len(each)
    words = np.empty(starts[-1], np.uint32)
    for at, each in enumerate(found):
        _copy(each, words, i64(starts[at]))
    return words, starts


@kernel
def cosines(words: Ids, starts: Ints, terms: Ids, language: int) -> Floats:
    # Where two of the patent's terms share a slot, the stronger keeps it.
    asked, found = np.zeros(_SLOTS, np.uint32), np.empty(len(starts) - 1, np.float32)
    for term in terms[::-1]:
        asked[term >> 20] = term
    for at in range(len(found)):
        start, product = i64(starts[at]), 0
        for term in words[start + HEAD :][: words[start + TERM_COUNT]]:
            other = asked[term >> 20]
            product += (term & 255) * (other & 255) * ((term ^ other) < 256)
        found[at] = min(f32(product) / f32(STEPS**2), 1) * (words[start + LANGUAGE] == language)
    return found


@kernel
def voters(
    words: Ids, starts: Ints, cosines: Floats, without: int, scheme: int, count: int
) -> tuple[Floats, Ints, Ints]:
    """Return the cosines and symbols of the nearest records that have symbols of a scheme."""
    nearest, ends = np.empty(count, np.float32), np.zeros(count + 1, np.int32)
    symbols, found, filled = np.empty(len(words), np.int32), 0, 0
    for at in largest(cosines, len(cosines)):
        start = i64(starts[at])
        if found == count or cosines[at] <= 0:
            break
        if _long(words, start + KEY) != without:
            for symbol in words[start + HEAD + words[start + TERM_COUNT] : starts[at + 1]]:
                symbols[filled] = symbol & (1 << SCHEME_SHIFT) - 1
                filled += symbol >> SCHEME_SHIFT == scheme
        if filled > ends[found]:
            nearest[found], ends[found + 1], found = cosines[at], filled, found + 1
    return nearest[:found], ends[: found + 1], symbols[:filled].copy()
