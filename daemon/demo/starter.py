"""The demo's public patents as a first back-file, for an office that has none."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from daemon.arrivals import Item
from daemon.readers import Record
from daemon.schemes import OFFICIAL
from daemon.schemes.files import read_edition

SOURCE = "starter"
SCHEMES = ("cpc", "ipc")


def as_starter(items: Iterable[Item], ipc_titles: Path) -> Iterator[Item]:
    """Give each an id that no patent of the office has, and IPC symbols from its CPC ones."""
    ipc = replace(OFFICIAL["ipc"], edition=read_edition(OFFICIAL["ipc"], [ipc_titles]))

    @cache
    def nearest_ipc(symbol: str) -> str | None:
        """The CPC subdivides an IPC subgroup by adding digits to its number."""
        group, _, digits = symbol.partition("/")
        shorter = (f"{group}/{digits[:length]}" for length in range(len(digits), 1, -1))
        places = (*shorter, f"{group}/00", symbol[:4])
        return next((each for each in places if ipc.number(each) is not None), None)

    for item in items:
        if isinstance(item, Record):
            fields, labels = item.fields, item.fields["labels"]
            fields |= {
                "id": f"{SOURCE}:{fields['id']}",
                "related": [fields["id"]],
                "source": SOURCE,
            }
            if symbols := [*filter(None, map(nearest_ipc, labels["cpc"]))]:
                labels["ipc"] = symbols
        yield item
