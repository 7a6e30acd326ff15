"""The arguments of the commands that write JSON, CSV or xlsx."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated, Any, get_args

import orjson
import typer

from daemon.output.writers import Format
from daemon.runtime.errors import SettingsError

FormatOption = Annotated[
    Format | None, typer.Option("--format", help="By default, the ending of --out, or else JSON.")
]
OutOption = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="Write here, not to standard output.")
]


def chosen_format(
    form: Format | None, out: Path | None, as_json: bool = False, usual: Format = "json"
) -> Format:
    if as_json and form not in (None, "json"):
        raise SettingsError(f"--json contradicts --format {form}")
    endings: dict[str, Format] = {f".{each}": each for each in get_args(Format)}
    endings[".jsonl"] = "json"
    form = form or ("json" if as_json else endings.get(out.suffix.lower() if out else "", usual))
    if form == "xlsx" and not out and sys.stdout.isatty():
        raise SettingsError("xlsx cannot be shown on a terminal; add --out FILE")
    return form


@contextmanager
def output(out: Path | None, inputs: Iterable[Path]) -> Iterator[IO[bytes]]:
    """Open `--out`, unless that would overwrite an input or write into an input folder."""
    if out is None or str(out) == "-":
        yield sys.stdout.buffer
        return
    for each in inputs:
        if out.resolve() == each.resolve() or each.resolve() in out.resolve().parents:
            raise SettingsError(f"--out {out} would write over or into {each}, which is read")
    with out.open("wb") as file:
        yield file


def write_lines(file: IO[bytes], values: Iterable[Any]) -> None:
    """Flush each line, since a program may wait for one answer before it sends more."""
    for value in values:
        file.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))
        file.flush()
