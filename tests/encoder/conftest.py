import pytest

from daemon.encoder.runtime import Runtime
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
    texts, embed = [], Runtime.embed

    def noting(self, batch):
        texts.extend(batch if batch != ["pump"] else ())
        return embed(self, batch)

    monkeypatch.setattr(Runtime, "embed", noting)
    return texts
