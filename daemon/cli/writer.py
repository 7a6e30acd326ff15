"""Where a command's files go: to the daemon that runs on the state, or to an engine opened here."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from daemon.arrivals import Arrival
from daemon.cli.opening import kept_or_temporary, require_encoder
from daemon.cli.terminal import say
from daemon.config import Settings
from daemon.config.model import Snapshots
from daemon.service.control import RunningDaemon, is_served, store_or_daemon
from daemon.store.folder import Store

if TYPE_CHECKING:
    from daemon.engine.engine import Engine, Ingested


class OwnEngine:
    """Stands in for a `RunningDaemon`. A temporary state has no `snapshots`."""

    def __init__(self, engine: "Engine", snapshots: Snapshots | None) -> None:
        self._engine = engine
        self._snapshots = snapshots

    def ingest_all(self, arrivals: Iterable[Arrival]) -> Iterator["Ingested"]:
        return self._engine.ingest_all(
            arrivals if self._snapshots else map(_once, arrivals), self._snapshots
        )

    def ask(self, operation: str, **arguments: Any) -> Any:
        return getattr(self._engine, operation)(**arguments)


def _once(arrival: Arrival) -> Arrival:
    """A temporary state need not remember which rows it was given."""
    arrival.reading = None
    return arrival


Writer = RunningDaemon | OwnEngine


@contextmanager
def writer_of(settings: Settings, *, keep: bool = True, messages: bool = False) -> Iterator[Writer]:
    """Without `keep`, the state is a temporary one."""
    from daemon.engine.engine import Engine, claim

    if not (keep and is_served(settings.state)):
        require_encoder(settings)
    with store_or_daemon(settings.state) if keep else kept_or_temporary(None) as reached:
        if isinstance(reached, RunningDaemon):
            with Store(settings.state, writable=False) as store:
                claim(store, settings)
            yield reached
            return
        with closing(Engine(reached, messages=messages, workers=settings.workers)) as engine:
            engine.start(settings)
            yield OwnEngine(engine, settings.snapshots if keep else None)
            if keep:
                engine.snapshotter.save()


def finish_repair(writer: Writer) -> None:
    """Take corrected labels out of the weights, which a daemon does by itself."""
    if isinstance(writer, OwnEngine) and (outcome := writer.ask("finish_repair")):
        say(outcome)
