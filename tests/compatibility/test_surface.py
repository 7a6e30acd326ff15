from pathlib import Path

from tests.compatibility.surface import surface


def test_all_that_was_released_is_still_there(broker, tmp_path):
    released = Path(__file__).with_name("released.txt").read_text().splitlines()
    assert sorted(set(released) - surface(broker, tmp_path)) == []
