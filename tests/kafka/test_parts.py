from types import SimpleNamespace

from daemon.kafka.merge import Fetched
from daemon.kafka.parts import parts
from daemon.service.pace import Pace


def positions(patents, labels):
    return {
        "patents": {"id": "p", "offsets": {"0": patents}},
        "labels": {"id": "l", "offsets": {"0": labels}},
    }


def test_each_part_commits_the_positions_after_its_own_records():
    patents = [Fetched(0, False, "patents", 0, 5 + 2 * n, None, None) for n in range(35)]
    records = [*patents, *(Fetched(1, True, "labels", 0, n, None, None) for n in range(25))]
    pace = Pace(SimpleNamespace(has_readers=lambda: True))
    before, after, found = positions(5, 0), positions(80, 26), []
    for part in parts(records, before, after, pace):
        found.append(part)
        pace.note(len(part[0]), len(part[0]) / 410)
    assert [record for part, _ in found for record in part] == records
    expected = [positions(24, 0), positions(64, 0), positions(74, 15), after]
    assert [each for _, each in found] == expected
    assert before == positions(5, 0)
