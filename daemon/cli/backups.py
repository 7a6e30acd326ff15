"""`backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.opening import settings_from
from daemon.cli.options import ConfigOption, SetOption, StateOption
from daemon.store import backup as copying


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
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Make a new state folder from a backup."""
    folder = settings_from(config, overrides, state).state
    seq = copying.restore(source, folder)
    print(f"Restored to seq {seq:,} in {folder}. Predictions made since the backup will repeat.")
