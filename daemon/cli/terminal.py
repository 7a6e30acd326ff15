"""Results on stdout; progress and problems on stderr."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import orjson
from rich.cells import cell_len
from rich.console import Console
from rich.progress import Progress

from daemon.runtime.printable import printable

_SECONDS_BETWEEN_LINES = 10
_SHOWN_MEASURES = ("map", "r_precision", "p_at_1", "top_3", "f1_micro", "f1_macro")

Measures = Mapping[str, Mapping[str, Mapping[str, Mapping[str, float]]]]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print aligned columns, never cut to the terminal's width; numbers go to the right."""
    body = list(rows)
    cells = [list(header), *([_cell(value) for value in row] for row in body)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row[i], int | float) for row in body) for i in range(len(header))]
    for row in cells:
        padded = (
            " " * (width - cell_len(cell)) + cell
            if right
            else cell + " " * (width - cell_len(cell))
            for cell, width, right in zip(row, widths, numeric, strict=True)
        )
        print("  ".join(padded).rstrip())


def print_measures(measures: Measures, windows: Sequence[str] = ("all", "recent")) -> None:
    rows = [
        [task, window, learner, *(found[window][name] for name in ("cases", *_SHOWN_MEASURES))]
        for task, learners in measures.items()
        for window in _distinct(learners, windows)
        for learner, found in learners.items()
        if window in found
    ]
    if rows:
        print_table(["task", "window", "learner", "cases", *_SHOWN_MEASURES], rows)
    else:
        print("No measures yet: no label has met its patent.")


def print_level_measures(found: Mapping[str, Any], window: str = "all") -> None:
    """Print one window of levels, sure steps and units, for the tasks that have them."""
    columns = "cases", *_SHOWN_MEASURES
    levels = [
        [task, level, *map(windows[window].get, columns)]
        for task, by_level in found["levels"].items()
        for level, windows in by_level.items()
    ]
    if levels:
        print()
        print_table(["task", "level", *columns], levels)
    for task, windows in found["sure"].items():
        if "precision" in (sure := windows[window]):
            print(
                f"{task}: {sure['share']:.1%} of paths have a sure step, "
                f"and the deepest sure step is right for {sure['precision']:.1%} of those"
            )
    for task, windows in found["units"].items():
        print(f"{task}: the unit is right for {windows[window]['accuracy']:.1%}")


def print_cases_apart(cases: Mapping[str, Mapping[str, Any]], window: str = "all") -> None:
    columns = "cases", *_SHOWN_MEASURES
    rows = [
        [task, case, *map(found["measures"][window].get, columns)]
        for task, by_case in cases.items()
        for case, found in by_case.items()
        if window in found["measures"]
    ]
    if rows:
        print("\nMeasured apart, as they are easier:")
        print_table(["task", "case", *columns], rows)


def print_progress(by_task: Mapping[str, Mapping[str, Any]]) -> None:
    for task, found in by_task.items():
        print(f"{task}: {found['labelled']:,} labelled, {found['waiting']:,} waiting")
        if accuracy := found["accuracy"]:
            right = "{estimate:.0%} (90% range: {low:.0%} to {high:.0%})".format_map(accuracy)
            print(f"The first suggestion on those that wait is right for about {right}.")
        bounds = "estimate", "low", "high"
        totals = [
            [each["label"], each["confirmed"], *(round(each["total"][key]) for key in bounds)]
            for each in found["labels"]
            if each["total"]
        ]
        if totals:
            print_table(["label", "confirmed", "estimated total", "low", "high"], totals)
        print()


def print_counts(counts: Mapping[str, Any]) -> None:
    names = (
        "patents",
        "labels",
        "dead_letters",
        "patents_awaiting_labels",
        "labels_awaiting_patents",
    )
    line = ", ".join(f"{name.replace('_', ' ')} {counts[name]:,}" for name in names)
    late = counts.get("labels_too_late")
    print(f"{line}, labels too late to teach {late:,}" if late else line)
    if ignored := counts.get("ignored_schemes"):
        print(f"Label sets ignored, as the settings do not name their scheme: {ignored:,}")
    if skipped := counts.get("skipped"):
        languages = (f"{lang} {n:,}" for lang, n in counts["skipped_by_language"].items())
        print(f"Patents skipped, as no task took them: {skipped:,} ({', '.join(languages)})")
    for scheme, count in counts["unknown_symbols"].items():
        if count:
            print(f"confirmed symbols that the files of {scheme} lack: {count:,}")


def print_pruning(tasks: Mapping[str, Mapping[str, Any]]) -> None:
    for name, task in tasks.items():
        if times := task.get("pruned"):
            print(f"{name} was pruned to fit memory.ceiling_mb; times: {times:,}")


def print_suspensions(tasks: Mapping[str, Mapping[str, Any]]) -> None:
    for name, task in tasks.items():
        if reason := task["routing"]["suspended"]:
            print(f"auto is suspended for {name}: {reason}")


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yield a function of work done and work in all: a bar on a terminal, else a line at times."""
    if sys.stderr.isatty():
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    said_at = time.monotonic()

    def report(done: int, total: int | None) -> None:
        nonlocal said_at
        if time.monotonic() - said_at > _SECONDS_BETWEEN_LINES:
            said_at = time.monotonic()
            say(f"{title}: {done / total:.0%}" if total else f"{title}: {done:,} bytes")

    yield report


def _distinct(learners: Mapping[str, Mapping[str, Any]], windows: Sequence[str]) -> Iterator[str]:
    """Leave out a window that holds every case, as it would repeat the rows of `all`."""
    for window in windows:
        if window == windows[0] or any(
            each.get(window) != each.get("all") for each in learners.values()
        ):
            yield window


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
    return printable("" if value is None else str(value))
