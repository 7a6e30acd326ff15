"""Dates as offices and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, timedelta

ORDERS = frozenset({"ymd", "dmy", "mdy"})

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MAX_LENGTH = 60
_MAX_DATES = 100
_NEXT_DATE = re.compile(r"[;|\n]|(?<=[0-9])[ ,]+(?=[0-9]{8}|[0-9]+[./-][0-9]+[./-])")
_SHORT_FIRST = re.compile("[0-9]{1,2}[./-][0-9]")
_TIME = re.compile(r"[T ,]+([0-9]{1,2})(:[0-9]{2}[0-9:.]*) ?([AP]M)? ?(Z|UTC|[+-][0-9:]{2,5})?$")
_PARTIAL = re.compile(r"[12][0-9]{3}(?:-(?:0[1-9]|1[0-2]))?")
_ERA = re.compile(r"(令和|平成|昭和|[RHS])(元|[0-9]{1,2})(?=[年./])")
_ERA_STARTS = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925, "S": 1925}
_ISO = re.compile("([0-9]{4})[-/.]([0-9]{2})[-/.]([0-9]{2})")
_COMPACT = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})(?:\.0)?")
# A spreadsheet's count of days, from 1927 to 2064.
_DAYS = re.compile(r"([1-5][0-9]{4})(?:[.,][0-9]+)?")
_DAY_ZERO = date(1899, 12, 30)
_WITHIN = re.compile(r"\b(?:[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2} [A-Z][a-z]{2} [0-9]{4})\b")
_WEEKDAY = re.compile(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*")
_PARTS = re.compile(r"([0-9]+)(?:ST|ND|RD|TH)?|([A-Z]+)")


def iso_date(text: str, year: str = "", orders: frozenset[str] = ORDERS) -> str | None:
    """Return YYYY-MM-DD, or None for what is no date or could be two, such as 01/02/2024.

    The `year` from another column, and the `orders` that this column allows, narrow the choice.
    """
    if iso := _ISO.fullmatch(text):
        return _date(*iso.groups())
    readings = _readings(text, year)
    dates = {readings[order] for order in orders & readings.keys()} or set(readings.values())
    return dates.pop() if len(dates) == 1 else None


def latest_date(text: str, year: str, orders: frozenset[str]) -> str | None:
    """Like `iso_date`, for a cell that may list the date of each version of a patent."""
    if only := iso_date(text, year, orders):
        return only
    listed = _NEXT_DATE.split(text, _MAX_DATES)
    dates = [iso_date(each, year, orders) for each in listed if each.strip()]
    return max(filter(None, dates)) if dates and all(dates) else None


def date_within(text: str) -> str:
    """Return the first date in the details of a publication, as it is written."""
    found = _WITHIN.search(text)
    return found[0] if found else ""


def is_date(text: str) -> bool:
    """Whether `text` starts with a date under any order of its parts."""
    return bool(_readings(_NEXT_DATE.split(text, 1)[0], ""))


def common_orders(column: Iterable[tuple[str, str]]) -> frozenset[str]:
    """Return the orders that fit every date in a column, each given with its year if known."""
    readings = (_readings(text, year) for text, year in column if _SHORT_FIRST.match(text))
    return ORDERS.intersection(*filter(None, readings))


def why_unread(text: str) -> str:
    if len(set(_readings(text, "").values())) < 2:
        return "is no date"
    if not re.search("[0-9]{4}", _TIME.sub("", text)):
        return "is ambiguous: with a two-digit year, the order of year, month and day is unknown"
    return "is ambiguous: the order of day and month is unknown"


def iso_moment(text: str) -> str | None:
    """Return a date with its time of day and any offset, or None as `iso_date` does."""
    if _DAYS.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return (
            datetime.fromordinal(_DAY_ZERO.toordinal()) + timedelta(seconds=seconds)
        ).isoformat()
    day = iso_date(text)
    clock = "00:00"
    if day and (time := _TIME.search(text.strip().upper())):
        hour = int(time[1]) % 12 + 12 * (time[3] == "PM") if time[3] else int(time[1])
        clock = f"{hour:02}{time[2]}{(time[4] or '').replace('UTC', 'Z')}"
    try:
        return datetime.fromisoformat(f"{day}T{clock}").isoformat()
    except ValueError:
        return None


def _readings(text: str, year: str) -> dict[str, str]:
    """Return the date that `text` is under each order of its parts."""
    if len(text) > _MAX_LENGTH:
        return {}
    text = _WEEKDAY.sub("", _TIME.sub("", unicodedata.normalize("NFKC", text).strip().upper()))
    if _PARTIAL.fullmatch(text):
        return {"ymd": text}
    if days := _DAYS.fullmatch(text):
        return {"ymd": (_DAY_ZERO + timedelta(int(days[1]))).isoformat()}
    if era := _ERA.match(text):
        text = str(_ERA_STARTS[era[1]] + int(era[2].replace("元", "1"))) + text[era.end() :]
    compact = _COMPACT.fullmatch(text)
    parts = compact.groups() if compact else [a or b for a, b in _PARTS.findall(text)]
    if len(parts) != 3:
        return {}
    orders = set(ORDERS)
    if "." in text and parts[0].isdigit():
        # No country that puts the month first writes dots.
        orders.remove("mdy")
    if not parts[1].isdigit() and len(parts[0]) < 4:
        # A spreadsheet's 19-Aug-25 starts with the day.
        orders.remove("ymd")
    readings = {}
    for order in orders:
        written_year, month, day = (parts[order.index(part)] for part in "ymd")
        if found := _date(_full_year(written_year, year), month, day):
            readings[order] = found
    return {order: found for order, found in readings.items() if found[:4] == year} or readings


def _full_year(written: str, known: str) -> str:
    """Two digits are the `known` year if they end it, and else one of the last hundred years."""
    if len(written) != 2 or not written.isdigit():
        return written if len(written) == 4 else ""
    if len(known) == 4 and known.endswith(written):
        return known
    now = date.today().year
    return str(now - (now - int(written)) % 100)


def _date(year: str, month: str, day: str) -> str | None:
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        return date(int(year), number, int(day)).isoformat()
    except (ValueError, OverflowError):
        return None
