import logging

from numba import njit
from numba.core import event

from daemon.runtime import compiling


def test_a_slow_compilation_is_logged_and_its_callees_are_not_counted(monkeypatch, caplog):
    monkeypatch.setattr(compiling, "_QUIET_SECONDS", 0)
    caplog.set_level(logging.INFO, compiling.log.name)
    inner = njit(lambda: 1)
    with event.install_listener("numba:compile", compiling._Progress()):
        njit(lambda: inner() + 1)()
    assert any("compiling kernels, which later starts reuse: 1 done" in m for m in caplog.messages)
