from contextlib import closing, contextmanager

import orjson

from daemon.arrivals import Origin, from_bytes
from daemon.engine.desk.orders import Selection
from daemon.engine.engine import Engine
from daemon.store.folder import Store


@contextmanager
def engine_of(office, writable=True):
    """The engine as a daemon has it once its desk has caught up with the office's state."""
    with Store(office.state, writable=writable) as store, closing(Engine(store)) as engine:
        engine.recover()
        while engine.desk.keep_up():
            pass
        yield engine


@contextmanager
def desk_of(office):
    with engine_of(office) as engine:
        yield engine.desk


def send(engine, records):
    schemes, origin = engine.classifier.schemes, Origin("test")
    engine.ingest([from_bytes(orjson.dumps(e), "either", origin, schemes=schemes) for e in records])


def queue(desk, limit=500, **selection):
    """Return the items of every page."""
    items, after = [], None
    while desk.catch_up(Selection(**selection), desk.summary()["seq"]):
        pass
    while True:
        page = desk.review(Selection(**selection), after, limit)
        items += page["items"]
        if not page["next"]:
            assert page["total"] == len(items)
            return items
        after = page["next"]


def ids(items):
    return [each["id"] for each in items]
