"""A model in sentence-transformers: texts in, one embedding for each out."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from daemon.encoder.quantized import quantize

_BATCH = 64


class Runtime:
    def __init__(self, folder: Path, gpu: bool) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
        # One thread costs the least CPU time for a patent; workers use more cores.
        torch.set_num_threads(1)
        with warnings.catch_warnings(action="ignore"):
            self._model = SentenceTransformer(
                str(folder),
                device=None if gpu else "cpu",
                local_files_only=True,
                trust_remote_code=False,
            )
        self.on_gpu: bool = self._model.device.type != "cpu"
        self._batch = _BATCH
        if not (self.on_gpu or quantize(self._model)):
            # On a CPU, padding costs more than a batch saves.
            self._batch = 1
            # Twice as fast where the processor computes in it, and far slower where it does not.
            halved = torch.cpu.get_capabilities().get("avx512_bf16")
            self._model.to(torch.bfloat16 if halved else torch.float32)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        found = self._model.encode(list(texts), batch_size=self._batch, show_progress_bar=False)
        return np.asarray(found, np.float32)
