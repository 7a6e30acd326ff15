"""Turn SIGTERM and SIGINT into a request to stop after the current batch."""

import signal
import threading


def stop_on_signal() -> threading.Event:
    stop = threading.Event()

    def request_stop(*_: object) -> None:
        # The handler may interrupt a `wait` that holds the event's lock.
        threading.Thread(target=stop.set).start()

    signal.signal(signal.SIGTERM, request_stop)
    signal.signal(signal.SIGINT, request_stop)
    return stop
