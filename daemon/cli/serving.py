"""`serve`, `run`, `demo`, `featurize` and `seek`: long-running processes, and their sources."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from daemon.arrivals import from_files
from daemon.cli.opening import (
    Problems,
    kept_or_temporary,
    require_encoder,
    settings_from,
    state_settings,
)
from daemon.cli.options import ConfigOption, SetOption, StateOption
from daemon.cli.terminal import say
from daemon.config import Settings
from daemon.readers import options_for, read
from daemon.service.signals import stop_on_signal
from daemon.store.folder import Store

log = logging.getLogger(__name__)

_PARTING_SECONDS = 10


class Target(StrEnum):
    earliest = "earliest"
    committed = "committed"
    latest = "latest"


def serve(
    state: StateOption = None, config: ConfigOption = None, overrides: SetOption = None
) -> None:
    """The daemon with no broker: the examiner's desk, and patents and labels over HTTP."""
    serve_with(state_settings(config, overrides, state))


def serve_with(settings: Settings, on_ready: Callable[[str], None] | None = None) -> None:
    """`on_ready` gets the page's address. The daemon waits for it, so it must not ask anything."""
    stop = stop_on_signal()
    if not settings.http.write:
        log.warning("writing is off; add `--set http.write=true` to take patents and labels")
    require_encoder(settings)
    with Store(settings.state, writable=True) as store:
        from daemon.engine.engine import Engine
        from daemon.service import loop
        from daemon.service.inbox import NoFeed

        # A state that has met Kafka owes it each prediction.
        queue = bool(store.metadata.positions)
        engine = Engine(store, live=True, queue=queue, workers=settings.workers)
        loop.serve(engine, settings, NoFeed, stop, on_ready=on_ready)


def run(
    state: StateOption = None, config: ConfigOption = None, overrides: SetOption = None
) -> None:
    """The daemon: patents and labels from Kafka, predictions to Kafka, metrics over HTTP."""
    stop, settings = stop_on_signal(), state_settings(config, overrides, state)
    require_encoder(settings)
    with Store(settings.state, writable=True) as store:
        from daemon.engine.engine import Engine
        from daemon.kafka.feed import KafkaFeed
        from daemon.kafka.submitter import Submitter
        from daemon.service import loop

        engine = Engine(store, live=True, queue=True, workers=settings.workers)
        feed, submitter = partial(KafkaFeed, settings), partial(Submitter, settings.kafka)
        loop.serve(engine, settings, feed, stop, submitter)


def demo(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="Stream these instead of the PatentsView patents."
        ),
    ] = None,
    examples: Annotated[
        bool, typer.Option("--examples", help="Stream the built-in examples; needs no network.")
    ] = False,
    rate: Annotated[int, typer.Option(min=1, help="Patents per second.")] = 500,
    label_delay: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Hold labels back for N patents (default 1,000)."),
    ] = None,
    state: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the state here.")] = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Stream real patents with late labels, with no broker, and serve the page until stopped."""
    from daemon.demo import EXAMPLES, corpus, depth, titles

    settings = (state_settings if state else settings_from)(config, overrides, state)
    if examples or not files:
        settings = depth.with_deep_task(settings, state)
    fetches = not (examples or files)
    if examples:
        files, rate = [EXAMPLES], min(rate, 20)
    files, options = files or [corpus.fetched(say)], options_for(settings, None, None)
    settings = titles.with_titles(settings, say, offline=not fetches)
    delay = label_delay if label_delay is not None else 2 if examples else 1000
    arrivals = from_files(read(files, options), delay, schemes=settings.all_schemes)
    arrivals, stop = Problems().watch(arrivals), stop_on_signal()
    require_encoder(settings)
    with kept_or_temporary(state) as store:
        from daemon.demo.feed import DemoFeed
        from daemon.engine.engine import Engine
        from daemon.service import loop

        engine = Engine(store, live=True, workers=settings.workers)
        loop.serve(engine, settings, lambda vitals: DemoFeed(vitals, arrivals, rate), stop)


def featurize(config: ConfigOption = None, overrides: SetOption = None) -> None:
    """A stateless replica that passes each patent on with its terms."""
    stop, settings = stop_on_signal(), settings_from(config, overrides)
    from daemon.kafka.relay import Relay

    relay, ended = Relay(settings), Future[None]()

    def work() -> None:
        try:
            relay.run(stop)
            ended.set_result(None)
        except BaseException as error:
            ended.set_exception(error)
        stop.set()

    # A Kafka call can wait without limit, and must not hold up the exit.
    threading.Thread(target=work, daemon=True).start()
    stop.wait()
    if wait([ended], _PARTING_SECONDS).done:
        ended.result()
    log.info("stopped")


def seek(
    target: Annotated[Target, typer.Argument(help="Where to go on from.")],
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """With the daemon stopped, replace Kafka positions that are missing or no longer valid."""
    from daemon.engine.engine import claim
    from daemon.kafka.seek import seek as move

    settings = state_settings(config, overrides, state)
    with Store(settings.state, writable=True) as store:
        claim(store, settings)
        moved = move(store, settings, target.value)
    for partition, offset in moved.items():
        print(f"{partition} goes on from offset {offset}")
    if not moved:
        print("Every stored position is valid, so none was moved.")
