import socket

from daemon.config.model import Http
from daemon.http.server import _listen


def test_an_answers_body_does_not_wait_for_its_head_to_be_acknowledged():
    with (
        _listen(Http(port=0)) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
