"""What known symbols add to subgroup accuracy: those of the task's scheme, or of another."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import common
from benchmarks.common import HELD_OUT, mean_average_precision, records, run_module, true_labels
from daemon.cli.terminal import print_table
from daemon.schemes import OFFICIAL
from scripts.synthetic import write

Patents = Sequence[dict[str, Any]]
Row = tuple[str, float, float | None, float | None]


def _knowing(patents: Patents, scheme: str, level: str) -> Patents:
    """Keep the record's order, which copying another scheme's symbols relies on."""
    return [each | {"known": {scheme: [*_symbols(each, scheme, level)]}} for each in patents]


def _symbols(patent: dict[str, Any], scheme: str, level: str) -> Sequence[str]:
    own = OFFICIAL[scheme]
    return own.at_level([*map(own.normalise, patent["labels"].get(scheme, ()))], level)


def _loaded(state: Path, patents: Patents, task: Sequence[str]) -> Path:
    run_module(
        "daemon", "load", write(state.with_suffix(".back.jsonl"), patents), "--state", state, *task
    )
    return state


def _measured(name: str, state: Path, patents: Patents, scheme: str) -> Row:
    rankings = [each["subgroup"]["ranking"] for each in common.classified(state, patents)]
    truths = [true_labels(each, scheme, "subgroup") for each in patents]
    firsts = [(own[0], true) for own, true in zip(rankings, truths, strict=True) if own]
    return (
        name,
        mean_average_precision(([each["label"] for each in own] for own in rankings), truths),
        fmean(first["label"] in true for first, true in firsts),
        fmean(first["probability"] for first, _ in firsts),
    )


def _rows(patents: Patents, scheme: str, other: str | None, titles: Path | None) -> Iterator[Row]:
    held_out, task = min(HELD_OUT, len(patents) // 4), common.hierarchical(scheme, titles=titles)
    learned, asked = patents[:-held_out], patents[-held_out:]
    with tempfile.TemporaryDirectory() as folder:
        state = _loaded(Path(folder, "plain"), learned, task)
        yield _measured("nothing", state, asked, scheme)
        if not other:
            for name, level in ("the subclasses", "subclass"), ("the main groups", "group"):
                yield _measured(name, state, _knowing(asked, scheme, level), scheme)
            return
        state = _loaded(Path(folder, "hinted"), _knowing(learned, other, "subgroup"), task)
        yield _measured(f"the {other}", state, _knowing(asked, other, "subgroup"), scheme)
    copies = [_symbols(each, other, "subgroup") for each in asked]
    truths = [true_labels(each, scheme, "subgroup") for each in asked]
    right = fmean(bool(own) and own[0] in true for own, true in zip(copies, truths, strict=True))
    yield f"the {other}, copied", mean_average_precision(copies, truths), right, None


def main() -> None:
    parser = common.corpus_argument(__doc__)
    parser.add_argument("--scheme", default="cpc")
    parser.add_argument("--other", help="Give this scheme's symbols, in place of the task's own.")
    parser.add_argument("--titles", type=Path, help="A file of the scheme.")
    given = parser.parse_args()
    patents = [
        each
        for each in records(common.corpus_of(given))
        if _symbols(each, given.scheme, "subgroup")
    ]
    rows = _rows(patents, given.scheme, given.other, given.titles)
    print_table(["given", "subgroup MAP", "P@1", "mean probability of the first"], rows)


if __name__ == "__main__":
    main()
