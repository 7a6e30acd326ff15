"""Which of a patent's publications is the later one."""

import re
from typing import NamedTuple, Self

from daemon.records.ids import kind_code

_KIND = re.compile("[A-Z][0-9]?")
_DATE = re.compile(r"([0-9]{4})[-/.]?([01][0-9])[-/.]?([0-3][0-9])")


class Publication(NamedTuple):
    """Either part may be empty."""

    kind: str = ""
    date: str = ""

    @classmethod
    def of(cls, patent_id: str, kind: str | None, date: str | None) -> Self:
        kind = (
            kind.strip().upper()
            if kind
            else ""
            if patent_id[-2:].isdigit()
            else kind_code(patent_id)
        )
        day = _DATE.match(date) if date else None
        return cls(kind if _KIND.fullmatch(kind) else "", "".join(day.groups()) if day else "")

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, _, date = text.partition("/")
        return cls(kind, date)

    def __str__(self) -> str:
        return f"{self.kind}/{self.date}"

    def precedes(self, other: "Publication") -> bool:
        """The kind's letter decides first, since an export's date may be that of filing.

        >>> Publication("A1", "20210101").precedes(Publication("B1", ""))
        True
        >>> Publication("", "20210101").precedes(Publication("B1", ""))
        False
        """
        kinds = bool(self.kind and other.kind)
        if kinds and self.kind[0] != other.kind[0]:
            return self.kind < other.kind
        if self.date and other.date and self.date != other.date:
            return self.date < other.date
        return kinds and len(self.kind) == len(other.kind) and self.kind < other.kind


NO_PUBLICATION = str(Publication())
