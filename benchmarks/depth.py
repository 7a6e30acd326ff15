"""One hierarchical task beside a flat task for each level, and beside Omikuji."""

import argparse
import os
import tempfile
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks import common
from benchmarks.common import LEVELS, mean_average_precision, records, run_module
from daemon.cli.terminal import print_table, say
from daemon.config.task import DEFAULT_TASKS
from daemon.schemes import OFFICIAL, Scheme
from daemon.store.folder import Store
from daemon.store.journal import Kind
from daemon.store.rankings import StoredStep, unpack
from daemon.store.symbol_table import SymbolTable
from scripts import synthetic

_CONTENDERS = "hierarchical", "flat", "omikuji"
_MOST_SEEN, _BANDS = (0, 5, 50), ("0", "1-5", "6-50", "more")
_RETRAINED_FOR = 4000
_UNRELATED = 2000


class Answer(NamedTuple):
    rankings: dict[str, list[str]]
    """By level."""
    path: Sequence[StoredStep] = ()


def _symbols(scheme: Scheme, record: dict[str, Any], name: str) -> list[str]:
    return [scheme.normalise(each) for each in record["labels"].get(name, ())]


def _settings(contender: str, given: argparse.Namespace) -> list[str]:
    if contender == "hierarchical":
        return common.hierarchical(given.scheme, given.lang, given.titles)
    shared = f"scheme: {given.scheme}, lang: {given.lang}"
    settings = [f"tasks.{level}={{{shared}, level: {level}}}" for level in LEVELS]
    settings += [f"tasks.{name}=null" for name in DEFAULT_TASKS]
    settings += [f"schemes.{given.scheme}.files={given.titles}"] if given.titles else []
    return [f"--set={each}" for each in settings]


def _stored_answers(state: Path, ids: set[str]) -> Iterator[Answer]:
    """The journal keeps 100 ranks, so the timed run need not publish that many."""
    with Store(state, writable=False) as store:
        journal, names = store.journal, {}
        for event in journal.events(0, journal.head()):
            if event.kind != Kind.PATENT or event.id not in ids:
                continue
            rankings, path = {}, []
            for own in unpack(journal.rankings(event.seq) or b"[]\n"):
                if (task := own.summary.task) not in names:
                    names[task] = SymbolTable(store.database, f"{task}/").names
                path += own.summary.path
                for summary, order in (*own.upper_levels(), own):
                    rankings[summary.level] = [names[task][n] for n in order[summary.served]]
            yield Answer(rankings, path)


def _classified(state: Path, sample: Sequence[dict[str, Any]]) -> Iterator[Answer]:
    for levels in common.classified(state, sample):
        yield Answer({n: [each["label"] for each in own["ranking"]] for n, own in levels.items()})


def _print_levels(scheme: Scheme, answers: Sequence[Answer], symbols: Sequence[list[str]]) -> None:
    rows = []
    for level in LEVELS:
        pairs = zip(answers, (set(scheme.at_level(own, level)) for own in symbols), strict=True)
        cases = [(answer.rankings.get(level, []), true) for answer, true in pairs if true]
        first = fmean(bool(true & {*ranking[:1]}) for ranking, true in cases)
        recall = fmean(len(true & {*ranking}) / len(true) for ranking, true in cases)
        rows.append([level, mean_average_precision(*zip(*cases, strict=True)), first, recall])
    print_table(["level", "MAP", "P@1", "recall of 100"], rows)


def _print_sure(scheme: Scheme, answers: Sequence[Answer], symbols: Sequence[list[str]]) -> None:
    right = defaultdict(list)
    for answer, own in zip(answers, symbols, strict=True):
        for step in [step.label for step in answer.path if step.sure][-1:]:
            level = next(level for level in LEVELS if scheme.cut(step, level) == step)
            for key in (level, "any"):
                right[key].append(step in scheme.at_level(own, level))
    rows = [[key, len(each) / len(answers), fmean(each)] for key, each in sorted(right.items())]
    if rows:
        print_table(["deepest sure step", "share", "precision"], rows)


def _print_by_examples(
    answers: Sequence[Answer], truths: Sequence[Sequence[str]], delay: int
) -> None:
    """Group the true subgroups by how many examples each had when its patent was ranked."""
    first, ranks = len(truths) - len(answers), defaultdict(list)
    seen = Counter(label for true in truths[: max(first - delay, 0)] for label in true)
    for number, answer in enumerate(answers, first):
        ranking = {label: rank for rank, label in enumerate(answer.rankings["subgroup"], 1)}
        for label in truths[number]:
            ranks[bisect_left(_MOST_SEEN, seen[label])].append(ranking.get(label, float("inf")))
        seen.update(truths[number - delay] if number >= delay else ())
    total = sum(map(len, ranks.values()))
    rows = [
        [_BANDS[band], len(own) / total, *(fmean(r <= most for r in own) for most in (1, 10, 100))]
        for band, own in sorted(ranks.items())
    ]
    print_table(["examples", "share of true", "first", "in 10", "in 100"], rows)


def _replay(contender: str, corpus: Path, given: argparse.Namespace, folder: Path) -> None:
    scheme, state = OFFICIAL[given.scheme], folder / contender
    cost = run_module(
        "daemon", "replay", corpus, "--state", state, "--label-delay", given.label_delay,
        "--predictions", os.devnull, *_settings(contender, given),
    )  # fmt: skip
    print(f"\n{contender}: {cost.cpu_seconds:.0f} CPU-seconds, {cost.peak_mb:.0f} MB")
    labelled = {each["id"]: _symbols(scheme, each, given.scheme) for each in records(corpus)}
    last = given.last or len(labelled) - common.first_measured(len(labelled))
    answers, symbols = [*_stored_answers(state, {*[*labelled][-last:]})], [*labelled.values()]
    _print_levels(scheme, answers, symbols[-last:])
    _print_sure(scheme, answers, symbols[-last:])
    _print_by_examples(
        answers, [scheme.at_level(s, "subgroup") for s in symbols], given.label_delay
    )
    if last > _RETRAINED_FOR:
        print(f"The last {_RETRAINED_FOR:,}:")
        _print_levels(scheme, answers[-_RETRAINED_FOR:], symbols[-_RETRAINED_FOR:])
    for other in given.unrelated:
        every = [*records(other)]
        sample = every[:: max(len(every) // _UNRELATED, 1)]
        print(f"{len(sample):,} patents of {other.name}, with their IPC for the truth:")
        truths = [_symbols(OFFICIAL["ipc"], each, "ipc") for each in sample]
        _print_levels(scheme, [*_classified(state, sample)], truths)


def main() -> None:
    parser = common.corpus_argument(__doc__)
    parser.add_argument("--scheme", default="cpc", choices=("ipc", "cpc", "fi"))
    parser.add_argument("--lang", default="en")
    parser.add_argument("--titles", type=Path, help="A file of the scheme.")
    parser.add_argument("--label-delay", type=int, default=common.LABEL_DELAY)
    parser.add_argument("--last", type=int, help="How many are measured.")
    parser.add_argument("--unrelated", type=Path, nargs="*", default=(), help="Only classified.")
    parser.add_argument("--only", nargs="+", choices=_CONTENDERS, default=_CONTENDERS)
    given = parser.parse_args()
    corpus = common.corpus_of(given)
    with tempfile.TemporaryDirectory() as folder:
        for contender in given.only:
            say(contender)
            if contender == "omikuji":
                arguments = corpus, given.scheme, _RETRAINED_FOR, folder
                cost = run_module("benchmarks.label_tree", *arguments)
                print(f"\nOmikuji: {cost.cpu_seconds:.0f} CPU-seconds, {cost.peak_mb:.0f} MB")
                print(cost.output.decode().splitlines()[-1])
            else:
                # Compiling happens once for an installation, so no figure includes it.
                few = synthetic.write(Path(folder, "few.jsonl"), islice(records(corpus), 300))
                run_module("daemon", "replay", few, *_settings(contender, given))
                _replay(contender, corpus, given, Path(folder))


if __name__ == "__main__":
    main()
