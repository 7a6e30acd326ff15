"""`dead-letters`: list rejected records, and take them in again."""

from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import orjson
import typer

from daemon.arrivals import Origin
from daemon.cli.opening import Problems, settings_from
from daemon.cli.options import ConfigOption, JsonOption, SetOption, StateOption
from daemon.cli.terminal import print_json, print_table
from daemon.records.messages import MAX_RECORD_BYTES, decode
from daemon.runtime.errors import SettingsError
from daemon.service.control import operator
from daemon.store.dead_letters import DeadLetter, letter_fields
from daemon.store.folder import Store


class Action(StrEnum):
    list = "list"
    retry = "retry"


def dead_letters(
    action: Annotated[Action, typer.Argument()] = Action.list,
    seqs: Annotated[
        list[int] | None, typer.Argument(metavar="[SEQ]...", help="Only these; default all.")
    ] = None,
    replacement: Annotated[
        Path | None,
        typer.Option("--with", metavar="FILE", help="Retry one letter as this corrected record."),
    ] = None,
    as_json: JsonOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """List rejected records (--json adds their bytes), or retry them."""
    if replacement and (action is not Action.retry or len(seqs or ()) != 1):
        raise SettingsError("--with goes with `retry` and exactly one SEQ")
    folder = settings_from(config, overrides, state).state
    with Store(folder, writable=False) as store:
        letters = (each for each in store.dead_letters.all() if not seqs or each.seq in seqs)
        if action is Action.retry:
            seqs = seqs or [each.seq for each in letters]
        elif as_json:
            for each in letters:
                print_json(
                    {"seq": each.seq, "at": _at(each)} | letter_fields(each.letter, each.raw)
                )
        else:
            print_table(["seq", "at", "reason", "id", "where", "detail"], map(_row, letters))
    if action is Action.retry:
        _retry(folder, seqs or [], replacement)


def _retry(folder: Path, seqs: list[int], replacement: Path | None) -> None:
    problems, record = Problems(), None
    if replacement:
        with replacement.open("rb") as file:
            record = orjson.dumps(decode(file.read(MAX_RECORD_BYTES + 1))).decode()
    with operator(folder, writes=True) as ask:
        for seq in seqs:
            if cause := ask("retry", seq=seq, replacement=record):
                problems.report(f"dead letter {seq}", cause)
    print(f"Accepted {len(seqs) - problems.count:,} of {len(seqs):,}")
    if problems.count:
        raise typer.Exit(1)


def _at(letter: DeadLetter) -> str:
    return f"{datetime.fromtimestamp(letter.at, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _row(each: DeadLetter) -> list[object]:
    where = Origin(*(each.letter[field] for field in Origin._fields))
    return [str(each.seq), _at(each), each.letter["reason"], each.id, where, each.letter["detail"]]
