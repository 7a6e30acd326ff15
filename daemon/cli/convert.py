"""`patentd convert`: print any supported file as labelled records."""

import logging
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any

import orjson
import typer

from daemon.cli.input_check import InputCheck, sample_lines
from daemon.cli.inputs import ColumnOption, EncodingOption, FilesArgument
from daemon.cli.options import ConfigOption, SetOption
from daemon.config import load_settings
from daemon.readers import Problem, Record, options_for, read
from daemon.records.messages import MAX_RECORD_BYTES, is_label, parse_label, parse_patent
from daemon.schemes import Scheme

log = logging.getLogger(__name__)

# Whoever reads the record derives these again from its labels.
_DERIVED = {"carried", "publication", "ignored"}


def convert(
    files: FilesArgument,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Print how the columns were understood, and counts, not the records."
        ),
    ] = False,
) -> None:
    """Print any supported file as labelled records, one JSON object on each line."""
    settings = load_settings(config, overrides)
    options = options_for(settings, encoding, column)
    summary = InputCheck()
    items = read(files, replace(options, on_header=summary.add_header) if check else options)
    results = _results(items, settings.all_schemes)
    if _check(results, summary) if check else _print(results):
        raise typer.Exit(1)


def _print(results: Iterator[bytes | Problem]) -> int:
    """Print the records, and return the number of problems."""
    records = problems = 0
    for result in results:
        if isinstance(result, Problem):
            problems += 1
            print(result, *sample_lines(result), sep="\n", file=sys.stderr)
        else:
            records += 1
            sys.stdout.buffer.write(result)
            sys.stdout.buffer.flush()
    if problems:
        print(f"Records: {records:,}. Problems: {problems:,}.", file=sys.stderr)
    elif not records:
        print("The input holds no records.", file=sys.stderr)
    return problems


def _check(results: Iterator[bytes | Problem], summary: InputCheck) -> int:
    """Print the summary, and return the number of problems."""
    for result in results:
        if isinstance(result, Problem):
            summary.add_problem(result)
        else:
            summary.add_record(orjson.loads(result))
    summary.show()
    return summary.problems.total()


def _results(
    items: Iterator[Record | Problem], schemes: Mapping[str, Scheme]
) -> Iterator[bytes | Problem]:
    warned: set[str] = set()
    for item in items:
        yield from _validated(item, schemes, warned) if isinstance(item, Record) else [item]


def _validated(
    record: Record, schemes: Mapping[str, Scheme], warned: set[str]
) -> Iterator[bytes | Problem]:
    parsed = (parse_label if is_label(record.fields) else parse_patent)(record.fields, schemes)
    for rejection in parsed.rejections:
        yield Problem(record.where, rejection.reason, rejection.detail)
    for name in set(parsed.ignored) - warned:
        warned.add(name)
        log.warning(
            "%r: the settings name no scheme %r, so its labels are left out", record.where, name
        )
    fields: dict[str, Any] = {}
    for message in (parsed.patent, parsed.label):
        if message:
            fields |= message.model_dump(
                exclude_none=True, exclude=_DERIVED if parsed.label else None
            )
    if not fields:
        return
    line = orjson.dumps(fields, option=orjson.OPT_UTC_Z)
    if len(line) > MAX_RECORD_BYTES:
        detail = f"{len(line):,} bytes as JSON; the limit is {MAX_RECORD_BYTES:,}"
        yield Problem(record.where, "too_large", detail)
    else:
        yield line + b"\n"
