"""Do a request's long work in a process. On a thread it would slow learning down."""

from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import anyio
from fastapi import HTTPException, Request

from daemon.runtime.errors import PatentdError, SettingsError
from daemon.runtime.processes import SPAWN, follow_parent

_POLL_SECONDS = 0.05
_T = TypeVar("_T")


async def in_child(request: Request, work: Callable[..., _T], *arguments: Any) -> _T:
    """The process is killed when the client goes away."""
    ours, theirs = SPAWN.Pipe(duplex=False)
    process = SPAWN.Process(target=_run, args=(theirs, work, *arguments))
    with theirs:
        process.start()
    try:
        while not ours.poll():
            if await request.is_disconnected():
                raise HTTPException(408, "the client has gone")
            await anyio.sleep(_POLL_SECONDS)
        result: _T
        result, refusal = ours.recv()
    except EOFError:
        raise HTTPException(500, "the work failed; the daemon's log says why") from None
    finally:
        ours.close()
        process.kill()
        process.join()
    if refusal:
        raise HTTPException(*refusal)
    return result


def _run(parent: Connection, work: Callable[..., Any], *arguments: Any) -> None:
    follow_parent()
    try:
        parent.send((work(*arguments), None))
    except PatentdError as error:
        parent.send((None, (422 if isinstance(error, SettingsError) else 503, str(error))))
