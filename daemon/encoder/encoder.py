"""The encoder of a state. Nothing of the extra is imported until a text must be encoded."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from daemon.encoder.files import ModelFiles, missing_extra
from daemon.encoder.identity import ModelIdentity
from daemon.encoder.vectors import to_bytes
from daemon.runtime.errors import SettingsError

if TYPE_CHECKING:
    from daemon.encoder.runtime import Runtime


class Encoder(NamedTuple):
    """A model by its name or folder, which must still be the one with this identity."""

    model: str
    identity: ModelIdentity

    @classmethod
    def of(cls, model: str) -> "Encoder":
        """Download the model if need be, and load it, so that whatever can fail does so now."""
        encoder = cls(model, ModelFiles.of(model).identity())
        encoder.check()
        return encoder

    def check(self) -> None:
        _loaded(self)

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        """Return a vector for each text, in its stored form."""
        distinct = list(dict.fromkeys(texts))
        embeddings = _loaded(self).embed(distinct) if distinct else ()
        found = dict(zip(distinct, map(to_bytes, embeddings), strict=True))
        return [found[text] for text in texts]


def identity_if_at_hand(model: str) -> ModelIdentity | None:
    """Look in a folder or the hub's cache, and neither download nor load anything."""
    with suppress(SettingsError):
        return ModelFiles.of(model, download=False).identity()
    return None


@lru_cache(maxsize=1)
def _loaded(encoder: Encoder) -> "Runtime":
    files = ModelFiles.of(encoder.model)
    if files.identity().digest != encoder.identity.digest:
        raise SettingsError(
            f"encoder.model: {encoder.model} is no longer the model that made this state's "
            "vectors; `patentd rebuild` encodes the journal with it"
        )
    try:
        from daemon.encoder.runtime import Runtime

        runtime = Runtime(files)
        # A GPU's libraries are opened only at the first call.
        runtime.embed(["pump"])
    except ImportError as error:
        raise missing_extra(error) from None
    except Exception as error:  # safetensors and tokenizers raise classes of their own
        cause = f"{type(error).__name__}: {error}"
        raise SettingsError(f"encoder.model: {encoder.model} cannot be loaded: {cause}") from None
    return runtime
