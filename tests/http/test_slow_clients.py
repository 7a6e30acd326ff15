import resource
import socket
from contextlib import ExitStack
from itertools import cycle, islice
from urllib.parse import urlsplit

import pytest

from daemon.http.connections import MOST_CONNECTIONS
from scripts import synthetic
from tests.http.conftest import TOKEN

pytestmark = pytest.mark.xdist_group("http")
HEAD = f"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
UNFINISHED = ("", HEAD, HEAD + 'Content-Length: 99\r\n\r\n{"title"')


def test_more_slow_clients_than_descriptors_stall_neither_learning_nor_scrapes(guarded):
    daemon, topics = guarded
    descriptors = 3 * MOST_CONNECTIONS
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (descriptors, descriptors))
    address = "127.0.0.1", urlsplit(daemon.url).port
    with ExitStack() as stack:
        for request in islice(cycle(UNFINISHED), descriptors + 50):
            stack.enter_context(socket.create_connection(address, 60)).sendall(request.encode())
        records = synthetic.corpus(30, prefix="slow-")
        ids, labels = {each["id"] for each in records}, daemon.metric("patentd_labels_total")
        topics.send("patents", records)
        daemon.wait_for(labels=labels + 30)
        assert daemon.get("/healthz")[0] == 200
        daemon.until(lambda: ids <= {each["id"] for each in topics.read("predictions")})
    assert " error " not in daemon.log
