"""A loaded model: texts in, one embedding for each out."""

from collections import defaultdict
from collections.abc import Sequence

import ctranslate2
import numpy as np
import tokenizers
from numpy.typing import NDArray

from daemon.encoder.bert import load_bert
from daemon.encoder.files import ModelFiles

# On a CPU, a batch is fastest while its activations fit in the processor's cache.
_BATCH_TOKENS = {"cpu": 512, "cuda": 32_768}


class Runtime:
    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self._model = load_bert(files.config, files.weights)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(files.tokenizer)).compile()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        cut = tokenizers.Truncation(self._files.tokens)
        tokens = [self._tokenizer.encode(text, padding=None, truncation=cut).ids for text in texts]
        embeddings = np.empty((len(texts), self._files.dimensions), np.float32)
        # Only texts of one length share a batch, since padding would change a vector's last bits.
        by_length = defaultdict(list)
        for at, own in enumerate(tokens):
            by_length[len(own)].append(at)
        budget = _BATCH_TOKENS.get(self._model.device, _BATCH_TOKENS["cpu"])
        for length, places in by_length.items():
            for start in range(0, len(places), size := budget // length):
                batch = places[start : start + size]
                embeddings[batch] = self._pooled([tokens[at] for at in batch])
        return embeddings

    def _pooled(self, batch: list[list[int]]) -> NDArray[np.float32]:
        output = self._model.forward_batch(batch).last_hidden_state
        output = output.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        read = slice(None if self._files.pooling == "mean" else 1)
        return np.asarray(np.asarray(output)[:, read].mean(axis=1))
