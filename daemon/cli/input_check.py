"""The summary that `patentd convert --check` prints."""

from collections import Counter, defaultdict
from typing import Any

from daemon.cli.terminal import print_table
from daemon.readers import Header, Problem
from daemon.runtime.printable import printable


class InputCheck:
    def __init__(self) -> None:
        # Files with the same header are shown once.
        self._tables: dict[tuple[str, tuple[tuple[str, str], ...]], list[str]] = defaultdict(list)
        self._records = 0
        self._languages: Counter[str] = Counter()
        self._labelled: Counter[str] = Counter()
        self._labels: Counter[str] = Counter()
        self.problems: Counter[str] = Counter()
        self._examples: dict[str, Problem] = {}

    def add_header(self, where: str, header: Header) -> None:
        columns = tuple(
            (name, header.field_at(at) or "not read")
            for at, name in enumerate(header.names)
            if name
        )
        self._tables[header.layout.name, columns].append(where)

    def add_record(self, fields: dict[str, Any]) -> None:
        self._records += 1
        if "lang" in fields:
            self._languages[fields["lang"]] += 1
        for scheme, labels in fields.get("labels", {}).items():
            self._labelled[scheme] += 1
            self._labels[scheme] += len(labels)

    def add_problem(self, problem: Problem) -> None:
        self.problems[problem.reason] += 1
        self._examples.setdefault(problem.reason, problem)

    def show(self) -> None:
        for (layout, columns), places in self._tables.items():
            more = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
            print(printable(f"{places[0]}{more}: {layout}"))
            print_table(["column", "read as"], columns)
            print()
        patents = self._languages.total()
        print(
            f"Records: {self._records:,} ({patents:,} with text, "
            f"{self._records - patents:,} with labels alone)"
        )
        languages = ", ".join(f"{lang} {count:,}" for lang, count in self._languages.most_common())
        print(printable(f"Languages: {languages or 'none'}"))
        print(f"Labels: {self._labels.total():,}")
        for scheme, records in self._labelled.items():
            print(printable(f"  {scheme}: {self._labels[scheme]:,} on {records:,} of the records"))
        print(f"Rejected: {self.problems.total():,}")
        for reason, count in self.problems.most_common():
            print(f"  {reason}: {count:,}, such as {self._examples[reason]}")
            for line in sample_lines(self._examples[reason]):
                print(f"  {line}")


def sample_lines(problem: Problem) -> list[str]:
    """Show the first cells of each column that a problem asks about."""
    return [
        printable(f"  {header!r} holds {', '.join(map(repr, cells))}")
        for header, cells in problem.samples
    ]
