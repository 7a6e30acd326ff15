"""Parquet files, a few rows at a time."""

import os
from collections.abc import Iterator
from typing import IO, Any

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from daemon.formats import limits
from daemon.formats.files import Content
from daemon.formats.limits import MAX_RECORD_BYTES
from daemon.formats.streams import CHUNK_BYTES, Meter
from daemon.readers.records import ReadOptions, Record
from daemon.readers.tables.columns import named_columns
from daemon.readers.tables.objects import read_objects
from daemon.readers.tables.vocabulary import concepts_in
from daemon.readers.versions import Item
from daemon.runtime.errors import Rejected

MAX_INDEX_BYTES = 16 * 2**20

_BATCH_ROWS = 64
_SAMPLED_VALUE_BYTES = 2**12
# A column that is larger even when packed is real text, and too much to load for measuring.
_MEASURED_BYTES = 4 * 2**20


def read_parquet(content: Content, options: ReadOptions) -> Iterator[Item]:
    file, meter = content.stream, content.meter
    try:
        file.seek(-8, os.SEEK_END)
        index_size, mark = int.from_bytes(file.read(4), "little"), file.read(4)
        if mark == b"PAR1" and index_size > MAX_INDEX_BYTES:
            raise Rejected("too_large", f"the file's index is over {MAX_INDEX_BYTES:,} bytes")
        yield from read_objects(_rows(file, content.name, options, meter), options, meter)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise Rejected("damaged_file", "the Parquet file is damaged or cut short") from None


def _rows(file: IO[bytes], name: str, options: ReadOptions, meter: Meter) -> Iterator[Record]:
    table = pyarrow.parquet.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False)
    wanted = _worth_reading(table, options)
    number = 0
    # One group at a time: given several, Arrow reads ahead through all of them.
    for group in range(table.num_row_groups):
        size = _safe_batch_size(file, table.metadata, group, wanted)
        for batch in table.iter_batches(size, [group], wanted, use_threads=False):
            meter.count(
                size=batch.nbytes, records=batch.num_rows, parts=batch.num_rows * len(wanted)
            )
            flat = pyarrow.Table.from_batches([batch]).flatten()
            for header in wanted:
                values = sum(map(len, _leaves(flat[header])))
                limits.check_parts(values, "column", "values in one place")
            for row in flat.select(wanted).to_pylist():
                number += 1
                yield Record(row, f"{name}:{number}")


def _worth_reading(table: Any, options: ReadOptions) -> list[str]:
    """Leave out images, vectors and other bulk, unless a header says that it is a field."""
    # Flattening turns a struct such as `labels` into the columns labels.ipc, labels.cpc ...
    schema = table.schema_arrow.empty_table().flatten().schema
    named = {
        at for each in named_columns(schema.names, options)[1].values() for at in each.positions
    }
    group = table.metadata.row_group(0) if table.num_row_groups else None
    bulky = {
        chunk.path_in_schema.partition(".list.")[0]
        for chunk in (map(group.column, range(group.num_columns)) if group else ())
        if chunk.total_uncompressed_size > _SAMPLED_VALUE_BYTES * group.num_rows  # type: ignore[union-attr]
    }
    wanted = []
    for at, field in enumerate(schema):
        is_plain = field.name not in bulky and not pyarrow.types.is_nested(field.type)
        is_bytes = "binary" in str(field.type)
        if at in named or (not is_bytes and (is_plain or concepts_in(field.name) - {"other"})):
            wanted.append(field.name)
    return list(dict.fromkeys(wanted))


def _safe_batch_size(file: IO[bytes], metadata: Any, number: int, wanted: list[str]) -> int:
    """Return how many rows of a group to take at once, or refuse a group that is too large."""
    group = metadata.row_group(number)
    prefixes = tuple(f"{header}." for header in wanted)
    chunks = {at: group.column(at) for at in range(group.num_columns)}
    chunks = {at: it for at, it in chunks.items() if f"{it.path_in_schema}.".startswith(prefixes)}
    packed = file.seek(0, os.SEEK_END)
    values = sum(chunk.num_values for chunk in chunks.values())
    size = sum(chunk.total_uncompressed_size for chunk in chunks.values())
    limits.RECORDS.check(packed, group.num_rows)
    limits.PARTS.check(packed, values)
    limits.BYTES.check(packed, size)
    limits.check_parts(values // max(group.num_rows, 1), "row", "values")
    limits.check_text(size // max(group.num_rows, 1), "row")
    # A value that is stored once may stand in any number of places.
    repeated = 0
    for at, chunk in chunks.items():
        if chunk.physical_type == "FIXED_LEN_BYTE_ARRAY":
            repeated += chunk.num_values * metadata.schema.column(at).length
        elif chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
            repeated += _size_written_out(file, metadata, number, chunk)
    limits.BYTES.check(packed, repeated)
    row_size = max(size, repeated) // max(group.num_rows, 1)
    # Here each value may repeat all of the one before it.
    if any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk in chunks.values()):
        row_size = size
    return max(1, min(_BATCH_ROWS, MAX_RECORD_BYTES // max(row_size, 1)))


def _size_written_out(file: IO[bytes], metadata: Any, group: int, chunk: Any) -> int:
    """Sum the lengths of a column's values while they are still numbers in its dictionary."""
    if chunk.total_compressed_size > _MEASURED_BYTES or "DELTA_BYTE_ARRAY" in chunk.encodings:
        return 0
    path = [chunk.path_in_schema]
    table = pyarrow.parquet.ParquetFile(file, metadata=metadata, read_dictionary=path)
    column = table.read_row_group(group, path, use_threads=False).column(0)
    size = 0
    for leaf in filter(lambda leaf: pyarrow.types.is_dictionary(leaf.type), _leaves(column)):
        lengths = pyarrow.compute.binary_length(leaf.dictionary).take(leaf.indices)
        size += pyarrow.compute.sum(lengths).as_py() or 0
    return size


def _leaves(array: Any) -> Iterator[Any]:
    """Yield the arrays of plain values under any lists and structs."""
    if isinstance(array, pyarrow.ChunkedArray):
        inner = array.chunks
    elif isinstance(array, pyarrow.StructArray):
        inner = array.flatten()
    elif pyarrow.types.is_nested(array.type):
        inner = [array.values]
    else:
        yield array
        return
    for each in inner:
        yield from _leaves(each)
