"""The work for one message does not grow with its patent's history."""

import sys
from contextlib import closing

import pytest

from daemon.arrivals import batched, from_files
from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.readers import Record
from daemon.store.folder import Store
from scripts.synthetic import TOPICS
from tests.office import label, patent

SYMBOLS = list(TOPICS)
STREAMS = {
    "corrections": lambda n: [label("x", SYMBOLS[n % 6])],
    "dated": lambda n: [label("x", SYMBOLS[n % 6], confirmed_at=1_600_000_000 + n)] * 2,
    "amendments": lambda n: [patent("x", SYMBOLS[n % 6], version=n), label("x", SYMBOLS[n % 6])],
}


def lines_run(folder, records, paused):
    """Count executed lines, which unlike seconds do not depend on the machine."""
    count = 0

    def trace(frame, *_):
        nonlocal count
        count += 1
        return trace if "/daemon/" in frame.f_code.co_filename else None

    arrivals = list(from_files(Record(each, "test") for each in [patent("x"), *records]))
    with Store(folder, writable=True, durable=False) as store, closing(Engine(store)) as engine:
        engine.start(load_settings())
        if paused:
            engine.pause()
        sys.settrace(trace)
        try:
            for batch in batched(arrivals, 20):
                engine.ingest(batch)
            engine.resume()
        finally:
            sys.settrace(None)
    return count


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("stream", STREAMS.values(), ids=STREAMS)
def test_ten_times_the_messages_take_ten_times_the_work(tmp_path, stream, paused):
    _, few, many = (
        lines_run(tmp_path / str(count), [each for n in range(count) for each in stream(n)], paused)
        for count in (20, 30, 300)
    )
    assert many < 11 * few
