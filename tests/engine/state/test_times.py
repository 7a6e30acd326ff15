"""`confirmed_at` at the ends of the calendar."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.office import IMAGE, PUMP, label, patent


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat()


@pytest.mark.parametrize(
    "moment", ["9999-12-31T23:59:59.999999Z", "9999-12-31T23:59:59-23:00", 2e10 - 1, "2099-01-01"]
)
def test_a_time_far_in_the_future_is_a_dead_letter_and_blocks_nothing(office, moment):
    correction = label("x", IMAGE, confirmed_at="2024-01-01T00:00:00Z")
    office.take([patent("x"), label("x", PUMP, confirmed_at=moment), correction], status=1)
    (letter,) = office("dead-letters", "--json").lines
    assert letter["reason"] == "invalid_label" and "future" in letter["detail"]
    assert office("explain", "x", "--json").json["then"]["confirmed"][0]["symbols"] == [IMAGE]


@pytest.mark.parametrize("moment", [in_hours(15), "0001-01-01T00:00:00+14:00"], ids=["soon", "1"])
def test_any_time_that_is_taken_can_be_shown(office, moment):
    office.take([patent("x"), label("x", PUMP, confirmed_at=moment)])
    (confirmed,) = office("explain", "x", "--json").json["then"]["confirmed"]
    assert confirmed["confirmed_at"][:13] == moment[:13]
