"""The inverted index inside a segment, and the search through all segments.

A segment is a table of (start, count), and then the lists that it points to:

    for a bucket of terms   postings: a row (17 bits), the term's other bits (7), a weight (8)
    for a bucket of tags    postings: a row (17 bits), more of the tag's bits (15)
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

ROWS = 2**17
_ROW_SHIFT = 15
_TERM_BUCKETS, _TAG_BUCKETS = 2**17, 2**15
_RECORDS = _TERM_BUCKETS + _TAG_BUCKETS
TABLE_WORDS = 2 * (_RECORDS + ROWS)
KEY, SEQ, LANGUAGE, TERM_COUNT, HEAD = 0, 2, 4, 5, 6
SCHEME_SHIFT = 24
"""A symbol is its scheme's number, above its own number in that scheme."""
_FIRST_ROOM = 4
_KEPT_TERMS, _POSTED_TERMS, _FOLLOWED_TERMS = 96, 40, 32
"""A record has this many of a patent's terms, it is found by fewer, and a search follows fewer."""
_MOST_POSTINGS = 10_000
"""About this many are read from a segment. Six times as many add 0.001 of subgroup MAP."""
_SCORE_STEP, _BLOCK, _SLOTS = 128, 64, 2**12


class _Pread:
    """The C library's function, named in a way that needs Numba only when a kernel compiles."""

    @property
    def _numba_type_(self) -> Any:
        from numba import types

        signature = types.intp(types.intc, types.uintp, types.intp, types.int64)
        return types.ExternalFunction("pread", signature)


_pread: Any = _Pread()


@inlined
def _read(files: Longs, tail: Ids, segment: int, start: int, count: int, to: Ids, at: int) -> None:
    if segment == len(files):
        for i in range(count):
            to[u64(at + i)] = tail[u64(start + i)]
        return
    address, offset = to.ctypes.data + u64(4 * at), files[segment, 1] + 4 * start
    if count and _pread(files[segment, 0], address, 4 * count, offset) != 4 * count:
        raise OSError("a file of the neighbour index cannot be read")


@kernel
def read(files: Longs, tail: Ids, segment: int, start: int, count: int) -> Ids:
    if segment == len(files):
        return tail[start : start + count]
    words = np.empty(count, np.uint32)
    _read(files, tail, segment, start, count, words, 0)
    return words


@kernel
def gathered(files: Longs, tail: Ids, rows: Longs, width: int) -> Ids:
    """Read from segments that hold nothing but `width` words for each row."""
    words = np.empty(len(rows) * width, np.uint32)
    for at, row in enumerate(rows):
        _read(files, tail, row // ROWS, row % ROWS * width, width, words, at * width)
    return words.reshape(len(rows), width)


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
    return _TERM_BUCKETS + (tag >> 15 & _TAG_BUCKETS - 1), tag & 0x7FFF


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
    posted = min(len(terms), _POSTED_TERMS)
    postings = np.empty((posted + len(labels) - n + 1, 2), np.int64)
    for at in range(posted):
        slot, bits = _term_slot(i64(terms[at]))
        postings[at, 0], postings[at, 1] = slot, bits | terms[at] & 255
    for at in range(len(labels) - n + 1):
        tag = i64(labels[n + at]) if n + at < len(labels) else key
        postings[posted + at, 0], postings[posted + at, 1] = _tag_slot(tag)
    needed = used + HEAD + len(terms) + n
    for slot in postings[:, 0]:
        needed += 2 * (i64(tail[2 * slot + 1]) + len(postings) + _FIRST_ROOM)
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
    for each in range(len(postings)):
        slot, bits = postings[each, 0], postings[each, 1]
        start, count = i64(tail[2 * slot]), i64(tail[2 * slot + 1])
        if count == 0 or (count >= _FIRST_ROOM and count & (count - 1) == 0):
            for at in range(count):
                tail[used + at], tail[start + at] = tail[start + at], 0
            start, used = used, used + max(2 * count, _FIRST_ROOM)
        tail[start + count] = row << _ROW_SHIFT | bits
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
            if posting >> _ROW_SHIFT != row:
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
            row = segment * ROWS + (i64(posting) >> _ROW_SHIFT)
            if posting & 0x7FFF == bits and _long(record(files, tail, row), KEY) == key:
                rows.append(row)
    return np.array(rows, np.int64)


@kernel
def record(files: Longs, tail: Ids, row: int) -> Ids:
    return _list(files, tail, row // ROWS, _RECORDS + row % ROWS)


@kernel
def tagged(files: Longs, tail: Ids, segment: int, size: int, tags: Ids) -> Bytes:
    """Return 1 for each of a segment's rows that has one of these tags."""
    marks = np.zeros(size, np.uint8)
    for tag in tags:
        slot, bits = _tag_slot(i64(tag))
        for posting in _list(files, tail, segment, slot):
            marks[posting >> _ROW_SHIFT] |= posting & 0x7FFF == bits
    return marks


@kernel
def _followed(files: Longs, tail: Ids, terms: Ids, most: int) -> Ids:
    """Return the strongest terms, but for those too common, as the newest full segment tells."""
    followed, count = np.empty(_FOLLOWED_TERMS, np.uint32), 0
    for term in terms[:_FOLLOWED_TERMS]:
        slot = _term_slot(i64(term))[0]
        length = read(files, tail, max(len(files) - 1, 0), 2 * slot + 1, i64(1))[0]
        if length <= most or not count:
            followed[count], count, most = term, count + 1, most - length
    return followed[:count]


@kernel
def _scores(files: Longs, tail: Ids, segment: int, size: int, terms: Ids, tags: Ids) -> Scores:
    """Return each row's product with the terms. Given tags, just those with one score above 0."""
    scores = np.zeros(size + _BLOCK, np.uint16)
    for term in terms:
        # Three quarters of the weight, so that no sum of rounded weights passes 16 bits.
        (slot, bits), weight = _term_slot(i64(term)), (term & 255) * 3 // 4
        postings = _list(files, tail, segment, slot)
        for at in range(len(postings)):
            posting = i64(postings[at])
            if posting & 0x7F00 == bits:
                scores[u64(posting >> _ROW_SHIFT)] += weight * (posting & 255)
    if len(tags):
        marks = tagged(files, tail, segment, size, tags)
        for row in range(size):
            scores[row] = (scores[row] | 1) * marks[row]
    return scores


@kernel
def candidates(
    files: Longs, tail: Ids, flags: Bytes, wanted: int, terms: Ids, tags: Ids, count: int
) -> Longs:
    """Return the rows that share most with the strongest terms.

    They have the `wanted` flag and, if tags are given, one of those.
    """
    terms = _followed(files, tail, terms, _MOST_POSTINGS * (3 if len(tags) else 1))
    taken, floor, above = np.zeros(2**16 // _SCORE_STEP + 1, np.int64), 0, 0
    rows = np.empty(min(len(flags), count * len(taken)), np.int64)
    steps, found = np.empty(len(rows), np.int16), 0
    for segment in range(len(files), -1, -1):
        first = segment * ROWS
        size = min(len(flags) - first, ROWS)
        scores = _scores(files, tail, segment, size, terms, tags)
        # A row is taken unless `count` others have reached its step. Most blocks have none to take.
        for block in range((size - 1) // _BLOCK * _BLOCK, -1, -_BLOCK):
            least = max(floor * _SCORE_STEP, 1)
            left, row = _reaching(scores, block, least), block + _BLOCK
            while left:
                row -= 1
                while scores[u64(row)] < least:
                    row -= 1
                left, step = left - 1, scores[u64(row)] // _SCORE_STEP
                if step >= floor and flags[u64(first + row)] & wanted:
                    rows[found], steps[found], found = first + row, step, found + 1
                    taken[step], above = taken[step] + 1, above + 1
                    while above >= count:
                        above, floor = above - taken[floor], floor + 1
    best, ties, kept = np.empty(min(found, count), np.int64), count - above, 0
    for at in range(found):
        if steps[at] >= floor or (steps[at] == floor - 1 and ties > 0):
            best[kept], kept, ties = rows[at], kept + 1, ties - (steps[at] < floor)
    return best


@inlined
def _reaching(scores: Scores, first: int, least: int) -> int:
    count, limit = np.uint16(0), np.uint16(least)
    for at in range(_BLOCK):
        count = np.uint16(count + (scores[u64(first + at)] >= limit))
    return i64(count)


@kernel
def records(files: Longs, tail: Ids, rows: Longs) -> tuple[Ids, Ints]:
    """Return the rows' records end to end, and where each starts."""
    places, starts = np.empty(len(rows), np.int64), np.zeros(len(rows) + 1, np.int32)
    entry = np.empty(2, np.uint32)
    for at, row in enumerate(rows):
        _read(files, tail, row // ROWS, 2 * (_RECORDS + row % ROWS), 2, entry, 0)
        places[at], starts[at + 1] = entry[0], starts[at] + entry[1]
    words = np.empty(starts[-1], np.uint32)
    for at, row in enumerate(rows):
        _read(files, tail, row // ROWS, places[at], starts[at + 1] - starts[at], words, starts[at])
    return words, starts


@kernel
def cosines(words: Ids, starts: Ints, terms: Ids, language: int) -> Floats:
    # Where two of the patent's terms share a slot, the stronger keeps it.
    asked, found = np.zeros(_SLOTS, np.uint32), np.empty(len(starts) - 1, np.float32)
    for term in terms[::-1]:
        asked[term >> 20] = term
    for at in range(len(found)):
        start, product = i64(starts[at]), 0
        for i in range(start + HEAD, start + HEAD + words[start + TERM_COUNT]):
            term = i64(words[u64(i)])
            other = i64(asked[u64(term >> 20)])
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
            for i in range(start + HEAD + words[start + TERM_COUNT], starts[at + 1]):
                symbols[u64(filled)] = words[u64(i)] & (1 << SCHEME_SHIFT) - 1
                filled += words[u64(i)] >> SCHEME_SHIFT == scheme
        if filled > ends[found]:
            nearest[found], ends[found + 1], found = cosines[at], filled, found + 1
    return nearest[:found], ends[: found + 1], symbols[:filled].copy()
