from contextlib import closing, contextmanager

from daemon.engine.desk.queue import Position, Selection
from daemon.engine.engine import Engine
from daemon.store.folder import Store


@contextmanager
def desk_of(office):
    """The desk as a daemon has it once it has caught up with the office's state."""
    with Store(office.state, writable=True) as store, closing(Engine(store)) as engine:
        engine.recover()
        while engine.desk.keep_up():
            pass
        yield engine.desk


def queue(desk, limit=500, **selection):
    """Return the items of every page."""
    items, after = [], None
    while True:
        page = desk.review(Selection(**selection), after, limit)
        items += page["items"]
        if not page["next"]:
            assert page["total"] == len(items)
            return items
        after = Position(*map(int, page["next"].split("-")))


def ids(items):
    return [each["id"] for each in items]
