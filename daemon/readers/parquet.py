"""Parquet files, a few rows and only the known columns at a time."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from daemon.errors import Rejected
from daemon.readers.columns import find_columns, no_header
from daemon.readers.records import Problem, ReadOptions, Record
from daemon.readers.streams import CHUNK_BYTES, check_expansion
from daemon.readers.tables import Row, read_table

_BATCH_ROWS = 64


def read_parquet(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record | Problem]:
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_expansion(file.seek(0, 2), sum(group.total_byte_size for group in groups))
        yield from read_table(_rows(table, name, options), options.columns)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise Rejected("damaged_file", "the Parquet file is damaged or cut short") from None


def _rows(table: Any, name: str, options: ReadOptions) -> Iterator[Row]:
    # Flattening turns a struct such as `labels` into the columns labels.ipc, labels.cpc ...
    headers = table.schema_arrow.empty_table().flatten().column_names
    columns = find_columns(headers, options.columns)
    if not columns:
        raise no_header([headers], options.columns)
    wanted = list(dict.fromkeys(headers[column.position] for column in columns.values()))
    yield Row(wanted, name)
    number = 0
    # One group at a time: given several, Arrow reads ahead through all of them.
    for group in range(table.num_row_groups):
        for batch in table.iter_batches(_BATCH_ROWS, [group], wanted, use_threads=False):
            flat = pyarrow.Table.from_batches([batch]).flatten()
            for cells in zip(*(flat[header].to_pylist() for header in wanted), strict=True):
                number += 1
                yield Row(cells, f"{name}:{number}")
