"""Take a spooled back-file into a state."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, Protocol

from daemon.arrivals import Arrival
from daemon.backfile.spool import Spool

_ROWS_AT_ONCE = 100


class Writer(Protocol):
    """A state's engine, in this process or in a running daemon."""

    def ingest_all(self, arrivals: Iterable[Arrival]) -> Iterator[Any]: ...
    def ask(self, operation: str, **arguments: Any) -> Any: ...


class LeftOut(NamedTuple):
    known: int
    erased: int


def load(spool: Spool, writer: Writer, show: Callable[[int, int], None] | None = None) -> LeftOut:
    """Each step skips what the state has, so after a kill the same call goes on."""

    def shown() -> Iterator[Arrival]:
        for done, arrival in enumerate(spool.arrivals()):
            if show:
                show(done, spool.count)
            yield arrival

    known = erased = 0
    for batch in writer.ingest_all(shown()):
        known, erased = known + batch.known, erased + batch.erased
    rows = spool.rows()
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        writer.ask("keep_rows", rows=some)
    return LeftOut(known, erased)
