"""Load BERT weights into CTranslate2, whose own converter would need PyTorch and Transformers."""

import tempfile
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2 import specs
from safetensors.numpy import load_file

_ATTENTION_INPUTS = ("query", "key", "value")


def load_bert(config: dict[str, Any], weights: Path) -> Any:
    """Return an encoder with 8-bit weights, on a GPU if the runtime finds one."""
    model = _described(config, load_file(weights))
    model.validate()
    model.optimize("int8")
    with tempfile.TemporaryDirectory(prefix="patentd-") as folder:
        model.save(folder)
        del model
        # One thread costs the least CPU time for a patent; workers use more cores.
        return ctranslate2.Encoder(folder, "auto", compute_type="auto", intra_threads=1)


def _described(config: dict[str, Any], tensors: dict[str, Any]) -> Any:
    def fill(part: Any, name: str) -> None:
        part.weight, part.bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    def fill_norm(part: Any, name: str) -> None:
        name = f"{name}.LayerNorm"
        part.gamma, part.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    words, segments = encoder.embeddings
    words.weight = tensors["embeddings.word_embeddings.weight"]
    segments.weight = tensors["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = tensors["embeddings.position_embeddings.weight"]
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        inputs, output = layer.self_attention.linear
        inputs.weight, inputs.bias = (
            np.concatenate(
                [tensors[f"{name}.attention.self.{x}.{kind}"] for x in _ATTENTION_INPUTS]
            )
            for kind in ("weight", "bias")
        )
        fill(output, f"{name}.attention.output.dense")
        fill_norm(layer.self_attention.layer_norm, f"{name}.attention.output")
        fill(layer.ffn.linear_0, f"{name}.intermediate.dense")
        fill(layer.ffn.linear_1, f"{name}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{name}.output")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    # The runtime wants a vocabulary, although it is only ever given token numbers.
    model.register_vocabulary([str(number) for number in range(len(words.weight))])
    return model
