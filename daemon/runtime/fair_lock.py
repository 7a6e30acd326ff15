"""A re-entrant lock that threads get in the order in which they asked."""

import threading
from collections import deque


class FairLock:
    """With `threading.RLock`, a busy writer takes the lock back before a waiting reader wakes."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[int] = deque()
        """The thread that holds the lock, then those that wait."""
        self._depth = 0

    def acquire(self, timeout: float | None = None) -> bool:
        me = threading.get_ident()
        with self._changed:
            if me not in self._queue:
                self._queue.append(me)
            held = False
            try:
                held = self._changed.wait_for(lambda: self._queue[0] == me, timeout)
            finally:
                if not held:
                    self._queue.remove(me)
                    self._changed.notify_all()
            self._depth += held
            return held

    def release(self) -> None:
        with self._changed:
            self._depth -= 1
            if not self._depth:
                self._queue.popleft()
                self._changed.notify_all()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()
