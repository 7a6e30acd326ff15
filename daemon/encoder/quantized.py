"""Run a model's BERT layers in CTranslate2 with 8-bit weights, twice as fast as PyTorch can.

CTranslate2 converts them itself. The tokenizer, the prompt and all later modules stay the model's.
"""

import tempfile
from typing import Any

import ctranslate2
import numpy as np
import torch
from ctranslate2.converters import TransformersConverter

_PLAIN_BERT = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
# A batch is fastest while its activations fit in the processor's cache.
_BATCH_TOKENS = 512


def quantize(model: Any) -> bool:
    """Replace the layers of a `SentenceTransformer`, if they are a plain BERT's."""
    bert = getattr(model[0], "auto_model", None)
    if bert is None or any(getattr(bert.config, k, v) != v for k, v in _PLAIN_BERT.items()):
        return False
    converter = TransformersConverter(bert.name_or_path)
    # It would load a second copy of both.
    converter.load_model = lambda *_, **__: bert.float()
    converter.load_tokenizer = lambda *_, **__: model.tokenizer
    with tempfile.TemporaryDirectory(prefix="patentd-") as folder:
        converter.convert(folder, quantization="int8", force=True)
        del bert.embeddings, bert.encoder
        layers = ctranslate2.Encoder(folder, compute_type="auto", intra_threads=1)

    def forward(input_ids: Any, attention_mask: Any, **_: Any) -> dict[str, Any]:
        states = torch.zeros(*input_ids.shape, bert.config.hidden_size)
        lengths = attention_mask.sum(dim=1)
        # Only texts of one length share a batch, since padding would change a vector's last bits.
        for length in lengths.unique().tolist():
            for rows in (lengths == length).nonzero()[:, 0].split(_BATCH_TOKENS // length or 1):
                found = layers.forward_batch(input_ids[rows, :length].tolist()).last_hidden_state
                states[rows, :length] = torch.from_numpy(np.asarray(found))
        return {"last_hidden_state": states}

    model.float()
    bert.forward = forward
    return True
