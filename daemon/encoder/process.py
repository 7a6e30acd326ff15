"""Hold a model in a child process.

PyTorch takes most of the default memory ceiling, and a process that has used it cannot safely fork
for a snapshot.
"""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from daemon.encoder.files import ModelFiles, missing_extra
from daemon.encoder.vectors import to_bytes
from daemon.runtime.errors import SettingsError, Unavailable
from daemon.runtime.processes import SPAWN, follow_parent

if TYPE_CHECKING:
    from daemon.encoder.runtime import Runtime

_T = TypeVar("_T")


def vectors(files: ModelFiles, gpu: bool, texts: Sequence[str]) -> list[bytes]:
    return _in_child(_vectors, files, gpu, texts)


def is_on_gpu(files: ModelFiles) -> bool:
    return _in_child(_is_on_gpu, files)


def _in_child(work: Callable[..., _T], *arguments: Any) -> _T:
    # A worker is such a child already.
    if multiprocessing.parent_process():
        return work(*arguments)
    # A process that was killed while idle should not cost the daemon its batch.
    for _ in range(2):
        try:
            return _child().submit(work, *arguments).result()
        except BrokenExecutor:
            _child.cache_clear()
    raise Unavailable("the encoder's process died twice; it may have run out of memory")


@lru_cache(maxsize=1)
def _child() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, SPAWN, follow_parent)


def _vectors(files: ModelFiles, gpu: bool, texts: Sequence[str]) -> list[bytes]:
    return [to_bytes(each) for each in _runtime(files, gpu).embed(texts)]


def _is_on_gpu(files: ModelFiles) -> bool:
    return _runtime(files, True).on_gpu


@lru_cache(maxsize=1)
def _runtime(files: ModelFiles, gpu: bool) -> "Runtime":
    try:
        from daemon.encoder.runtime import Runtime

        runtime = Runtime(files.folder, gpu)
        # A GPU's libraries are opened only now. A tokenizer without its vocabulary also loads.
        if len({to_bytes(each) for each in runtime.embed(["pump", "cell"])}) == 1:
            raise ValueError("its tokenizer knows no words")
    except ImportError as error:
        raise missing_extra(error) from None
    except Exception as error:  # each library raises classes of its own
        cause = f"{type(error).__name__}: {error}"
        raise SettingsError(f"encoder.model: {files.folder} cannot be loaded: {cause}") from None
    return runtime
