"""Find a sentence-transformers model in a folder or on the hub, and check that it can be run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import xxhash

from daemon.encoder.identity import ModelIdentity
from daemon.runtime.errors import SettingsError

_MOST_TOKENS = 256
_RUNTIME_MB = 90
_PLAIN_BERT = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


@dataclass(frozen=True)
class ModelFiles:
    config: dict[str, Any]
    dimensions: int
    weights: Path
    tokenizer: Path
    pooling: str
    """`mean` of the tokens' states, or `cls` for the first one."""
    tokens: int
    """How much of a text the model reads."""

    @classmethod
    def of(cls, model: str, *, download: bool = True) -> "ModelFiles":
        try:
            return cls._read(model, partial(_file, model, download))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            cause = f"{type(error).__name__}: {error}"
            raise SettingsError(f"encoder.model: cannot read {model}: {cause}") from None

    def identity(self) -> ModelIdentity:
        digest = xxhash.xxh3_64(f"{self.pooling} {self.tokens}".encode())
        with self.weights.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
        # Weights shrink to 8 bits, while a tokenizer takes some 40 times the size of its file.
        size = self.weights.stat().st_size // 4 + 40 * self.tokenizer.stat().st_size
        return ModelIdentity(
            digest=digest.hexdigest(),
            dimensions=self.dimensions,
            megabytes=_RUNTIME_MB + size // 10**6,
        )

    @classmethod
    def _read(cls, model: str, file: Callable[[str], Path]) -> "ModelFiles":
        """The small files come first, so that an unusable model is not downloaded."""

        def read(name: str) -> Any:
            return orjson.loads(file(name).read_bytes())

        config = read("config.json")
        for key, wanted in _PLAIN_BERT.items():
            if config.get(key, wanted) != wanted:
                raise _unsupported(model, f"its {key} is {config[key]}")
        modules = {each["type"].rpartition(".")[2]: each["path"] for each in read("modules.json")}
        if modules.keys() - {"Normalize"} != {"Transformer", "Pooling"}:
            raise _unsupported(model, f"its modules are {', '.join(modules)}")
        pooling = _pooling(read(f"{modules['Pooling']}/config.json"))
        if pooling not in ("mean", "cls"):
            raise _unsupported(model, f"its pooling is {pooling}")
        tokens = read("sentence_bert_config.json").get("max_seq_length")
        tokens = min(tokens or read("tokenizer_config.json")["model_max_length"], _MOST_TOKENS)
        return cls(
            config,
            config["hidden_size"],
            file("model.safetensors"),
            file("tokenizer.json"),
            pooling,
            tokens,
        )


def missing_extra(error: ImportError) -> SettingsError:
    return SettingsError(
        f"encoder.model needs the extra `encoder` ({error.name} is not installed): "
        "pip install '.[encoder]'"
    )


def _pooling(config: dict[str, Any]) -> str:
    """Older models have a flag for each mode, such as `pooling_mode_mean_tokens`."""
    flags = (key for key, on in config.items() if key.startswith("pooling_mode_") and on)
    modes = "+".join(key.removeprefix("pooling_mode_").rpartition("_")[0] for key in flags)
    return str(config.get("pooling_mode", modes))


def _file(model: str, download: bool, name: str) -> Path:
    if (folder := Path(model).expanduser()).is_dir():
        if not (folder / name).is_file():
            raise SettingsError(f"encoder.model: the folder {model} has no {name}")
        return folder / name
    if model.startswith((".", "/", "~")):
        raise SettingsError(f"encoder.model: there is no folder {model}")
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        # The cache comes first: a start needs no network, and a new upload changes nothing.
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return Path(cached)
        return Path(hf_hub_download(model, name, local_files_only=not download))
    except ImportError as error:
        raise missing_extra(error) from None
    except Exception as error:  # the hub's client passes on those of its HTTP library too
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SettingsError(
            f"encoder.model: {model} is not a folder, and its {name} "
            f"could not be downloaded from the model hub: {cause}"
        ) from None


def _unsupported(model: str, cause: str) -> SettingsError:
    return SettingsError(
        f"encoder.model: {model} cannot be used, since {cause}; it must be a "
        "sentence-transformers model of the BERT architecture, with mean or CLS pooling"
    )
