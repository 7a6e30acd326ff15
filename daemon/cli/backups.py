"""`backup` and `restore`."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.opening import settings_from
from daemon.cli.options import ConfigOption, SetOption, StateOption
from daemon.cli.terminal import say
from daemon.store import backup as copying
from daemon.store.erasures import later_erasures
from daemon.store.folder import Store


def backup(
    destination: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Write a consistent copy of the state, also while the daemon runs."""
    seq = copying.back_up(settings_from(config, overrides, state).state, destination)
    print(f"Backed up to seq {seq:,} in {destination}")


def restore(
    source: Annotated[Path, typer.Argument(metavar="DIR", help="A backup.")],
    erasures_from: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the backup's state now is, or a later backup."),
    ] = None,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Make a new state folder from a backup, without the patents that were erased since."""
    folder = settings_from(config, overrides, state).state
    with copying.restoring(source, folder) as store:
        seq, later = store.journal.head(), later_erasures(source, folder, erasures_from)
        unlearning = _erase(store, later.ids) if later.ids else ""
    print(f"Restored to seq {seq:,} in {folder}. Predictions made since the backup will repeat.")
    if later.read_from:
        places = ", ".join(map(str, later.read_from))
        print(f"Erasures carried over from {places}: {len(later.ids):,}. {unlearning}".strip())
    if not later.is_complete:
        say(
            "The state that this backup came from cannot be read, so patents that were erased "
            "after the backup may be back. Erase them again, or restore with --erasures-from DIR."
        )


def _erase(store: Store, ids: Sequence[str]) -> str:
    from daemon.engine.admin.erasure import erase_all
    from daemon.engine.engine import Engine

    with closing(Engine(store)) as engine:
        engine.recover()
        erase_all(engine, ids)
        return engine.finish_repair()
