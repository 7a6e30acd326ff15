"""The encoder of a state. Nothing of the extra is imported until a text must be encoded."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from daemon.encoder import process
from daemon.encoder.files import ModelFiles
from daemon.encoder.identity import ModelIdentity
from daemon.runtime.errors import PatentdError, SettingsError

log = logging.getLogger(__name__)


class Encoder(NamedTuple):
    """A model by its name or folder, which must still be the one with this identity."""

    model: str
    identity: ModelIdentity
    device: str = "cpu"

    @classmethod
    def of(cls, model: str, device: str = "cpu") -> "Encoder":
        """Download the model if need be, and load it, so that whatever can fail does so now."""
        files = ModelFiles.of(model)
        (vector,) = process.vectors(files, device == "gpu", ["pump"])
        if device == "gpu" and not process.is_on_gpu(files):
            log.warning("encoder.device is gpu, but PyTorch finds none, so the CPU encodes")
        return cls(model, ModelIdentity(digest=files.digest, dimensions=len(vector)), device)

    def check(self) -> None:
        self.vectors(["pump"])

    def made(self, identity: ModelIdentity) -> bool:
        """Whether this is the model that a state records so."""
        return _files(self).has(identity.digest)

    def fits(self, digest: str, vector: bytes) -> bool:
        """Whether a vector that a featurizer sent with this digest can be one of this model's."""
        if len(vector) != self.identity.dimensions:
            return False
        return digest == self.identity.digest or digest == _files(self).digest

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        """Return a vector for each text, in its stored form."""
        distinct = list(dict.fromkeys(texts))
        made = process.vectors(_files(self), self.device == "gpu", distinct) if distinct else ()
        found = dict(zip(distinct, made, strict=True))
        return [found[text] for text in texts]


def is_another_model(model: str, identity: ModelIdentity) -> bool:
    """Look in a folder or the hub's cache, and neither download nor load anything."""
    with suppress(PatentdError):
        return not ModelFiles.of(model, download=False).has(identity.digest)
    return False


@lru_cache(maxsize=1)
def _files(encoder: Encoder) -> ModelFiles:
    files = ModelFiles.of(encoder.model)
    if not files.has(encoder.identity.digest):
        raise SettingsError(
            f"encoder.model: {encoder.model} is no longer the model that made this state's "
            "vectors; `patentd rebuild` encodes the journal with it"
        )
    return files
