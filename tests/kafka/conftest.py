import pytest

from scripts.harness import Daemon, Topics


@pytest.fixture
def run(office):
    """Start the daemon on the office's state."""

    def start(topics, *options, state=office.state, **popen):
        return Daemon("run", "--state", state, *topics.settings, *options, **popen)

    return start


@pytest.fixture
def wide_topics(broker):
    return Topics(broker, partitions=3)


def answered(topics, at_least):
    return sorted(each["id"] for each in topics.read("predictions", at_least))


def ids(records):
    return sorted(each["id"] for each in records)


def refusal(daemon):
    """Return the log of a daemon that must stop by itself."""
    with daemon:
        assert daemon.process.wait(120) == 1
    return daemon.log
