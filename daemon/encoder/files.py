"""Find a sentence-transformers model in a folder or on the hub, and tell it from any other."""

from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import xxhash

from daemon.runtime.errors import PatentdError, SettingsError

# The files that decide a vector. A repository also has model cards, results and other runtimes.
_NAMES = (
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "*_config.json",
    "tokenizer.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "*.model",
    "*.safetensors",
    "*.safetensors.index.json",
)
_IGNORED = (".*", "onnx/*", "openvino/*", "checkpoint*", "data_config.json")
_PICKLED_WEIGHTS = "pytorch_model.bin"


class ModelFiles(NamedTuple):
    folder: Path
    digest: str
    """Of the weights, the tokenizer and the modules' settings."""

    @classmethod
    def of(cls, model: str, *, download: bool = True) -> "ModelFiles":
        if not (folder := Path(model).expanduser()).is_dir():
            if model.startswith((".", "/", "~")):
                raise SettingsError(f"encoder.model: there is no folder {model}")
            folder = _from_hub(model, download)
        if lacking := _lacking(folder):
            raise SettingsError(f"encoder.model: {model} has no {lacking}")
        try:
            files = [(name, folder / name) for name in _names(folder)]
            listing = "".join(f"{name} {_digest('', file)}\n" for name, file in files)
        except OSError as error:
            raise SettingsError(f"encoder.model: cannot read {model}: {error}") from None
        return cls(folder, xxhash.xxh3_64_hexdigest(listing.encode()))

    def has(self, digest: str) -> bool:
        return digest == self.digest or digest == self._digest_of_format_2()

    def _digest_of_format_2(self) -> str | None:
        """It covers only the weights, the pooling and the length, which was cut to 256 tokens."""

        def read(name: str) -> Any:
            return orjson.loads((self.folder / name).read_bytes())

        with suppress(OSError, ValueError, LookupError, TypeError):
            pooling = read(f"{read('modules.json')[1]['path']}/config.json")
            flags = (key.split("_")[2] for key in pooling if "_mode_" in key and pooling[key])
            mode = pooling.get("pooling_mode") or "+".join(flags)
            tokens = read("sentence_bert_config.json").get("max_seq_length")
            tokens = min(tokens or read("tokenizer_config.json")["model_max_length"], 256)
            return _digest(f"{mode} {tokens}", self.folder / "model.safetensors")
        return None


def missing_extra(error: ImportError) -> SettingsError:
    return SettingsError(
        f"encoder.model needs the extra `encoder` ({error.name} is not installed): "
        "pip install '.[encoder]'"
    )


def _names(folder: Path) -> list[str]:
    names = (str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file())
    wanted = [*_patterns(), *_pickled(folder)]
    return sorted(each for each in names if _matches(each, wanted) and not _matches(each, _IGNORED))


def _patterns() -> list[str]:
    return [*_NAMES, *(f"*/{name}" for name in _NAMES)]


def _pickled(folder: Path) -> list[str]:
    """Older models, such as PatentSBERTa, have no safetensors."""
    modules = (each.parent for each in folder.rglob("config.json"))
    return [
        str((each / _PICKLED_WEIGHTS).relative_to(folder))
        for each in modules
        if not any(each.glob("*.safetensors"))
    ]


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def _lacking(folder: Path) -> str | None:
    """Without its settings, the library would silently take a tokenizer for another kind."""
    if (folder / "config.json").exists() and not (folder / "tokenizer_config.json").exists():
        return "tokenizer_config.json"
    return None


def _digest(start: str, path: Path) -> str:
    digest = xxhash.xxh3_64(start.encode())
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def _from_hub(model: str, download: bool) -> Path:
    try:
        from huggingface_hub import errors, snapshot_download
    except ImportError as error:
        raise missing_extra(error) from None

    def fetch(**options: Any) -> Path:
        get = partial(snapshot_download, model, ignore_patterns=list(_IGNORED), **options)
        folder = Path(get(allow_patterns=_patterns()))
        return Path(get(allow_patterns=_pickled(folder))) if _pickled(folder) else folder

    try:
        # The cache comes first: a start needs no network, and a new upload changes nothing.
        revision = None
        try:
            if not _lacking(cached := fetch(local_files_only=True)):
                return cached
            revision = cached.name
        except errors.IncompleteSnapshotError as incomplete:
            revision = Path(incomplete.snapshot_path).name
        except errors.LocalEntryNotFoundError:
            pass
        return fetch(revision=revision, local_files_only=not download)
    except errors.HFValidationError:
        raise SettingsError(
            f"encoder.model: {model} is no folder, and no name on the hub"
        ) from None
    except Exception as error:  # the hub's client passes on those of its HTTP library too
        # Not an error of the settings: a service should be restarted until the network is back.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise PatentdError(
            f"encoder.model: {model} is not a folder, and could not be downloaded: {cause}"
        ) from None
