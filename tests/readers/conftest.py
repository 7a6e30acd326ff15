from typing import NamedTuple

import pytest

from daemon.readers import Problem, ReadOptions, Record, read


class Outcome(NamedTuple):
    records: list
    problems: list

    @property
    def ids(self):
        return [record["id"] for record in self.records]

    @property
    def reasons(self):
        return [problem.reason for problem in self.problems]

    @property
    def clean(self):
        assert self.problems == []
        return self.records


@pytest.fixture
def read_path():
    def run(path, **options):
        items = list(read([path], ReadOptions(**options)))
        records = [item.fields for item in items if isinstance(item, Record)]
        return Outcome(records, [item for item in items if isinstance(item, Problem)])

    return run


@pytest.fixture
def read_data(tmp_path, read_path):
    """Read text or bytes as a file with the given name."""

    def run(data, name="input", **options):
        path = tmp_path / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_path(path, **options)

    return run
