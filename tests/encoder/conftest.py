import pytest

from daemon.encoder import process
from tests.encoder.models import ENGLISH, MULTILINGUAL, downloaded


@pytest.fixture(scope="session")
def english():
    return downloaded(ENGLISH)


@pytest.fixture(scope="session")
def multilingual():
    return downloaded(MULTILINGUAL)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that this process has put through a model, but for the trial at loading."""
    texts, vectors = [], process.vectors

    def noting(files, gpu, batch):
        texts.extend(batch if batch != ["pump"] else ())
        return vectors(files, gpu, batch)

    monkeypatch.setattr(process, "vectors", noting)
    return texts
