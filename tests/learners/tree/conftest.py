import pytest

from tests.learners.tree.dotted import Taught, patents


@pytest.fixture(scope="package")
def stream():
    """A trained model, and its last 1,000 answers beside the truth."""
    taught = Taught()
    answers = [(taught.learn(*each), each[1]) for each in patents(2500)]
    return taught, answers[-1000:]
