"""This checkout beside another, such as the last release: rates, memory and accuracy.

Each learns the corpus but for its last 2,000 patents, which `classify` then answers.
"""

import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks import common
from benchmarks.common import HELD_OUT, LABEL_DELAY, LEVELS, run_module
from daemon.cli.terminal import print_table, say
from scripts.synthetic import write

_FIRST_PATENTS = 300
_HERE = Path(__file__).parents[1]
_DEFAULT, _DEEP, _LOAD = "default replay", "hierarchical replay", "hierarchical load"


class Inputs(NamedTuple):
    first: Path
    learned: Path
    count: int
    held_out: Sequence[dict[str, Any]]
    commands: dict[str, list[object]]


def _auto(answers: Sequence[dict[str, Any]], patents: Sequence[dict[str, Any]]) -> list[Any]:
    """Return the share of subclasses that go `auto`, and their precision."""
    right = [
        answer["subclass"]["ranking"][0]["label"] in common.true_labels(patent, "cpc", "subclass")
        for answer, patent in zip(answers, patents, strict=True)
        if answer["subclass"]["route"] == "auto"
    ]
    return [len(right) / len(answers), fmean(right) if right else None]


def _measure(checkout: Path, runs: Sequence[str], inputs: Inputs) -> dict[str, list[Any]]:
    options = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": _path_with(checkout)}}
    rows = {}
    for run in runs:
        command = "daemon", *inputs.commands[run]
        with tempfile.TemporaryDirectory(prefix="release-") as folder:
            # Compiling happens once for an installation, so no figure includes it.
            run_module(*command, inputs.first, "--state", Path(folder, "first"), **options)
            state = Path(folder, "state")
            cost = run_module(*command, inputs.learned, "--state", state, **options)
            answers = common.classified(state, inputs.held_out, **options)
        maps = common.maps_by_level(answers, inputs.held_out, "cpc")
        rate, auto = round(inputs.count / cost.cpu_seconds), _auto(answers, inputs.held_out)
        rows[run] = [rate, round(cost.peak_mb), *map(maps.get, LEVELS), *auto]
        say(f"{checkout}, {run}: {rows[run]}")
    return rows


def _path_with(checkout: Path) -> str:
    return os.pathsep.join(filter(None, [str(checkout), os.environ.get("PYTHONPATH")]))


def main() -> None:
    parser = common.corpus_argument(__doc__)
    parser.add_argument("other", type=Path, help="The other checkout.")
    parser.add_argument("--patents", type=int, help="Use only the corpus's last ones.")
    parser.add_argument("--titles", type=Path, help="A file of the CPC.")
    given = parser.parse_args()
    # The corpus is never held, as a child's peak memory counts what its parent has had.
    patents = partial(common.records, common.corpus_of(given))
    total = sum(1 for _ in patents())
    start, end = max(total - (given.patents or total), 0), total - HELD_OUT
    late, deep = ["--label-delay", LABEL_DELAY], common.hierarchical(titles=given.titles)
    commands = {_DEFAULT: ["replay", *late], _DEEP: ["replay", *late, *deep]}
    commands[_LOAD] = ["load", *deep]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        first = write(Path(folder, "first.jsonl"), islice(patents(), _FIRST_PATENTS))
        whole = write(Path(folder, "learned.jsonl"), islice(patents(), start, end))
        inputs = Inputs(first, whole, end - start, [*islice(patents(), end, None)], commands)
        # At the same time, so that both meet the same load.
        theirs = threads.submit(_measure, given.other.resolve(), [_DEFAULT, _DEEP], inputs)
        this, other = _measure(_HERE, [*commands], inputs), theirs.result()
    rows = [[f"{run}, other", 1.0, *row] for run, row in other.items()]
    for run, row in this.items():
        rows.append([f"{run}, this", row[0] / other.get(run, other[_DEEP])[0], *row])
    heads = "", "ratio", "patents/CPU-s", "peak MB", *LEVELS, "auto", "its precision"
    print_table(heads, sorted(rows))


if __name__ == "__main__":
    main()
