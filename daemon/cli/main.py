"""The `patentd` command. Commands import the engine only when they run, so `--help` is quick."""

import atexit
import gc
import os
import signal
import sqlite3
import sys
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from daemon.cli import (
    backups,
    compare,
    convert,
    dead_letters,
    files,
    init,
    inspection,
    learning,
    loading,
    reports,
    retraining,
    schemes,
    serving,
)
from daemon.cli.terminal import say
from daemon.runtime.errors import PatentdError
from daemon.runtime.printable import printable

# A batch holds thousands of short-lived objects, which frequent collections would only rescan.
COLLECT_AFTER = 100_000, 10, 10

# Pretty tracebacks print local variables, and those hold patent text.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for panel, commands in {
    "Start": (loading.open_, init.init, loading.load),
    "Serve": (serving.serve, serving.run, serving.demo, serving.featurize),
    "Files": (files.publish, files.replay, files.classify, convert.convert, compare.compare),
    "Inspect": (
        *(inspection.status, reports.report, reports.export),
        *(inspection.explain, inspection.verify),
    ),
    "Operate": (
        *(learning.pause, learning.resume, learning.promote, retraining.rebuild),
        *(retraining.reclassify, learning.erase, backups.backup, backups.restore),
        *(dead_letters.dead_letters, serving.seek),
    ),
}.items():
    for command in commands:
        app.command(command.__name__.rstrip("_").replace("_", "-"), rich_help_panel=panel)(command)
app.add_typer(schemes.app, name="scheme", rich_help_panel="Inspect")


def _print_version(asked: bool) -> None:
    if asked:
        print(version("patentd"))
        raise typer.Exit


@app.callback()
def _patentd(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Classify patents as they are filed, and learn from the labels that examiners confirm."""


def main() -> None:
    # No kernel uses BLAS, and its idle threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(*COLLECT_AFTER)
    # The last collections would walk all of Numba's objects, only to free memory.
    atexit.register(gc.freeze)
    # An exit that unwinds removes temporary states, which hold patent text.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="patentd")
    except PatentdError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        parts = filter(None, (error.filename, error.strerror or error))
        _fail(printable(": ".join(map(str, parts))), 1)
    except sqlite3.DatabaseError as error:
        _fail(f"the journal: {error}", 1)


def _fail(message: str, status: int) -> NoReturn:
    for line in f"patentd: {message}".split("\n"):
        say(line)
    sys.exit(status)
