"""From a command's flags to its settings, its input and its state."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from daemon.arrivals import Arrival, Item, from_files
from daemon.cli.input_check import sample_lines
from daemon.cli.terminal import progress, say
from daemon.config import Settings, load_settings
from daemon.config.loading import read_yaml
from daemon.config.stored import STORED
from daemon.readers import Problem, ReadOptions, read, total_bytes
from daemon.runtime.logs import configure_logs
from daemon.schemes import Scheme
from daemon.service.control import operator
from daemon.store.database import FILE_NAME, Database
from daemon.store.folder import Store
from daemon.store.metadata import Metadata

if TYPE_CHECKING:
    from daemon.service.control import Ask


def settings_from(
    config: Path | None,
    overrides: Sequence[str] | None,
    state: Path | None = None,
    stored: Mapping[str, Any] | None = None,
) -> Settings:
    settings = load_settings(config, overrides, stored=stored)
    configure_logs(settings.log)
    return settings.model_copy(update={"state": state}) if state else settings


def state_settings(
    config: Path | None,
    overrides: Sequence[str] | None,
    state: Path | None,
    for_new_state: Mapping[str, Any] | None = None,
) -> Settings:
    """Lay the settings over the state's own. A file that sets any of those replaces them all."""
    if config and ({"tasks"} if for_new_state else STORED) & read_yaml(config).keys():
        return settings_from(config, overrides, state)
    stored = own_settings(state_folder(config, overrides, state))
    return settings_from(config, overrides, state, stored or for_new_state)


def own_settings(folder: Path) -> dict[str, Any] | None:
    """Return the settings that a state last ran with; None if there is no state yet."""
    # A folder that cannot be read is left for the command to refuse in its own words.
    if not os.access(folder / FILE_NAME, os.R_OK):
        return None
    with closing(Database(folder, writable=False)) as database:
        metadata = Metadata(database)
        return metadata.current_settings() if metadata.epoch else None


def require_encoder(settings: Settings) -> None:
    """Fail before a state is made or opened, if the encoder cannot work."""
    from daemon.engine.engine import load_encoder

    load_encoder(settings)


def state_folder(config: Path | None, overrides: Sequence[str] | None, state: Path | None) -> Path:
    """Find the state alone; the other settings may make sense only on top of its own."""
    return state or load_settings(config, overrides, only="state").state


@contextmanager
def asking(
    config: Path | None, overrides: Sequence[str] | None, state: Path | None, *, writes: bool
) -> Iterator["Ask"]:
    with operator(state_settings(config, overrides, state).state, writes=writes) as ask:
        yield ask


@contextmanager
def reading_state(
    config: Path | None, overrides: Sequence[str] | None, state: Path | None
) -> Iterator[tuple[Store, Settings]]:
    """Open a state to read, with the given settings laid over its own."""
    with Store(state_folder(config, overrides, state), writable=False) as store:
        yield store, settings_from(config, overrides, state, store.metadata.current_settings())


@contextmanager
def kept_or_temporary(state: Path | None) -> Iterator[Store]:
    if state:
        with Store(state, writable=True) as store:
            yield store
        return
    with (
        tempfile.TemporaryDirectory(prefix="patentd-") as folder,
        # The state holds patent text. This removes it when our end of the pipe closes, as it
        # does after a kill too.
        subprocess.Popen(
            ["/bin/sh", "-c", 'read _; rm -rf -- "$0"', folder],
            stdin=subprocess.PIPE,
            start_new_session=True,
        ),
        Store(Path(folder), writable=True, durable=False) as store,
    ):
        yield store


class Problems:
    """Reports each rejected record as it is met, and remembers to fail at the end."""

    def __init__(self) -> None:
        self.count = 0

    def report(self, where: str, cause: str) -> None:
        self.count += 1
        say(f"{where}: {cause}")

    def watch(self, arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
        for arrival in arrivals:
            for rejection in arrival.parsed.rejections:
                self.report(str(arrival.origin), str(rejection))
            yield arrival

    def note_left_out(self, known: int, erased: int) -> None:
        if known:
            say(f"Skipped {known:,} messages of files that the state had taken before.")
        if erased:
            self.report("erased", f"{erased:,} records stay out: their patents were erased before")

    def fail_if_any(self) -> None:
        if self.count:
            say(f"Problems: {self.count:,}. All other input was taken.")
            raise typer.Exit(1)


@contextmanager
def arriving(
    title: str,
    files: Sequence[Path],
    options: ReadOptions,
    schemes: Mapping[str, Scheme],
    label_delay: int = 0,
) -> Iterator[Iterator[Arrival]]:
    """Yield the files' records, under a progress bar. A missing file raises at once."""
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        show(done, total)

    items, total = read(files, options, advance), total_bytes(files)
    with progress(title) as show:
        yield from_files(_with_samples(items), label_delay, schemes=schemes)


def _with_samples(items: Iterator[Item]) -> Iterator[Item]:
    """Below a question about columns, show what they hold."""
    for item in items:
        yield item
        for line in sample_lines(item) if isinstance(item, Problem) else ():
            say(line)
