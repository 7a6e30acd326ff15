"""Dates as offices and spreadsheets write them."""

import re
import unicodedata
from datetime import date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MAX_LENGTH = 60
_TIME = re.compile(r"[T ,]+([0-9]{1,2})(:[0-9]{2}[0-9:.]*) ?([AP]M)? ?(Z|UTC|[+-][0-9:]{2,5})?$")
_PARTIAL = re.compile(r"[12][0-9]{3}(?:-(?:0[1-9]|1[0-2]))?")
_ERA = re.compile(r"(令和|平成|昭和|[RHS])(元|[0-9]{1,2})(?=[年./])")
_ERA_STARTS = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925, "S": 1925}
_COMPACT = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})")
_WEEKDAY = re.compile(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*")
_PARTS = re.compile(r"([0-9]+)(?:ST|ND|RD|TH)?|([A-Z]+)")


def iso_date(text: str) -> str | None:
    """Return YYYY-MM-DD, or None for what is no date or could be two, such as 01/02/2024."""
    if len(text) > _MAX_LENGTH:
        return None
    text = _WEEKDAY.sub("", _TIME.sub("", unicodedata.normalize("NFKC", text).strip().upper()))
    if _PARTIAL.fullmatch(text):
        return text
    if era := _ERA.match(text):
        text = str(_ERA_STARTS[era[1]] + int(era[2].replace("元", "1"))) + text[era.end() :]
    compact = _COMPACT.fullmatch(text)
    parts = compact.groups() if compact else [a or b for a, b in _PARTS.findall(text)]
    if len(parts) != 3:
        return None
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        readings = {_date(first, second, third)}
    elif len(third) != 4:
        return None
    elif "." in text and first.isdigit():
        # Only countries that put the day first write dots.
        readings = {_date(third, second, first)}
    else:
        readings = {_date(third, second, first), _date(third, first, second)}
    readings.discard(None)
    return readings.pop() if len(readings) == 1 else None


def iso_moment(text: str) -> str | None:
    """Return a date with its time of day and any offset, or None as `iso_date` does."""
    day = iso_date(text)
    clock = "00:00"
    if day and (time := _TIME.search(text.strip().upper())):
        hour = int(time[1]) % 12 + 12 * (time[3] == "PM") if time[3] else int(time[1])
        clock = f"{hour:02}{time[2]}{(time[4] or '').replace('UTC', 'Z')}"
    try:
        return datetime.fromisoformat(f"{day}T{clock}").isoformat()
    except ValueError:
        return None


def _date(year: str, month: str, day: str) -> str | None:
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        return date(int(year), number, int(day)).isoformat()
    except (ValueError, OverflowError):
        return None
