"""The time that a report or an export covers. A time with no zone is UTC."""

import calendar
import math
import re
from datetime import UTC, datetime
from typing import NamedTuple, Self

from daemon.runtime.errors import SettingsError

DAY = 86_400


class Period(NamedTuple):
    start: float = -math.inf
    end: float = math.inf

    @classmethod
    def of(cls, since: str | None, until: str | None) -> Self:
        """Each is a month, a day or a time. A month or day at either end is included whole."""
        start = _span(since).start if since else -math.inf
        end = _span(until).end if until else math.inf
        if start >= end:
            raise SettingsError(f"since {since} is not before until {until}")
        return cls(start, end)

    def holds(self, moment: float) -> bool:
        return self.start <= moment < self.end


ALWAYS = Period()


def _span(text: str) -> Period:
    is_month = re.fullmatch(r"\d{4}-\d\d", text)
    try:
        moment = datetime.fromisoformat(f"{text}-01" if is_month else text)
    except ValueError:
        raise SettingsError(
            f"{text!r} is not a month, day or time like 2026-03, 2026-03-31 or 2026-03-31T12:00"
        ) from None
    start = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if is_month:
        return Period(start, start + DAY * calendar.monthrange(moment.year, moment.month)[1])
    return Period(start, start + DAY * (len(text) <= len("2026-03-31")))
