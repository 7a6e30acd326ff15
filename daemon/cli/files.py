"""`publish`, `replay` and `classify`: files into Kafka, through the engine, or past a model."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.arrivals import Arrival
from daemon.cli.inputs import ColumnOption, EncodingOption, FilesArgument, read_options
from daemon.cli.opening import (
    Problems,
    arriving,
    kept_or_temporary,
    reading_state,
    require_encoder,
    settings_from,
)
from daemon.cli.options import ConfigOption, JsonOption, LabelDelayOption, SetOption, StateOption
from daemon.cli.outputs import FormatOption, OutOption, chosen_format, output, write_lines
from daemon.cli.terminal import (
    print_counts,
    print_json,
    print_level_measures,
    print_measures,
    print_pruning,
    print_suspensions,
    progress,
    say,
)
from daemon.output.prediction_table import task_cells, task_columns
from daemon.output.writers import write_table
from daemon.records.messages import Label, Patent
from daemon.runtime.errors import SettingsError


def publish(
    files: FilesArgument,
    label_delay: LabelDelayOption = 0,
    trim: Annotated[
        bool, typer.Option("--trim", help="Shorten a patent that is too large for the broker.")
    ] = False,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Send files to the patent and label topics, creating missing topics."""
    from daemon.kafka.clients import plain_errors
    from daemon.kafka.publisher import Publisher

    settings, problems = settings_from(config, overrides), Problems()
    options = read_options(settings, encoding, column)
    with (
        arriving("Publishing", files, options, settings.all_schemes, label_delay) as arrivals,
        plain_errors(settings.kafka),
        closing(Publisher(settings.kafka, trim=trim, report=problems.report)) as publisher,
    ):
        for arrival in arrivals:
            publisher.send(arrival)
        publisher.confirm()
    trimmed = f" ({publisher.trimmed:,} trimmed)" if publisher.trimmed else ""
    print(
        f"Published patents {publisher.sent[Patent]:,}{trimmed}, labels {publisher.sent[Label]:,}"
    )
    problems.fail_if_any()


def replay(
    files: FilesArgument,
    label_delay: LabelDelayOption = 0,
    predictions: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write predictions to this file, .gz or -.")
    ] = None,
    passes: Annotated[
        int, typer.Option(min=1, max=100, help="Learn this many times; only the first is measured.")
    ] = 1,
    state: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the state here, for `run` to continue.")
    ] = None,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Run files through the engine and print the measures."""
    from daemon.engine.engine import Engine

    settings, problems = settings_from(config, overrides), Problems()
    to_stdout = predictions is not None and _is_stdout(predictions)
    if predictions and not to_stdout and predictions.resolve() in map(Path.resolve, files):
        raise SettingsError(f"--predictions {predictions} is one of the input files")
    require_encoder(settings)
    with ExitStack() as stack:
        options, known, erased = read_options(settings, encoding, column), 0, 0
        with arriving(
            "Replaying", files, options, settings.all_schemes, label_delay, placed=bool(state)
        ) as arrivals:
            store = stack.enter_context(kept_or_temporary(state))
            engine = Engine(store, messages=bool(predictions), workers=settings.workers)
            stack.enter_context(closing(engine))
            engine.start(settings)
            started_at = store.journal.head()
            out = sys.stdout.buffer if to_stdout else stack.enter_context(_output(predictions))
            schedule = settings.snapshots if state else None
            for batch in engine.ingest_all(problems.watch(arrivals), schedule):
                known, erased = known + batch.known, erased + batch.erased
                if batch.predictions:
                    out.write(b"\n".join(batch.predictions) + b"\n")
        with progress("Further passes") as show:
            for done in range(1, passes):
                show(done - 1, passes - 1)
                engine.learn_again(started_at)
        if known:
            say(f"Skipped {known:,} messages of files that the state had taken before.")
        if erased:
            problems.report("erased", f"{erased:,} patents were erased before, and stay out")
        if state:
            engine.snapshotter.save()
        if as_json and not to_stdout:
            print_json(engine.status())
        elif not to_stdout:
            print_counts(engine.counts())
            print_pruning(engine.task_reports())
            print_suspensions(engine.task_reports())
            print_measures(engine.measures())
            print_level_measures(engine.level_measures())
    problems.fail_if_any()


def classify(
    files: FilesArgument,
    form: FormatOption = None,
    out: OutOption = None,
    state: StateOption = None,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Print prediction messages from a state, changing nothing."""
    from daemon.engine.engine import Engine

    problems, form = Problems(), chosen_format(form, out)
    with (
        reading_state(config, overrides, state) as (store, settings),
        closing(Engine(store)) as engine,
        arriving(
            "Classifying",
            files,
            replace(read_options(settings, encoding, column), needs_labels=False),
            settings.all_schemes,
        ) as arrivals,
    ):
        engine.start(settings)
        patents = _patents_of(problems.watch(arrivals))
        with output(out, [*files, store.folder]) as file:
            if form == "json":
                write_lines(file, map(engine.classify_in_turn, patents))
            else:
                columns = ["id", "lang", "title", *task_columns(settings.tasks), "skipped"]
                rows = (_row(patent, engine.classify_in_turn(patent)) for patent in patents)
                write_table(file, form, columns, rows)
    problems.fail_if_any()


def _patents_of(arrivals: Iterable[Arrival]) -> Iterator[Patent]:
    patent = None
    for patent in filter(None, (arrival.parsed.patent for arrival in arrivals)):
        yield patent
    if patent is None:
        say("The input holds no patent with text.")


def _row(patent: Patent, prediction: dict[str, Any]) -> dict[str, Any]:
    return prediction | {"title": patent.title} | task_cells(prediction["tasks"])


def _is_stdout(path: Path) -> bool:
    with suppress(OSError):
        return str(path) == "-" or os.path.samestat(path.stat(), os.fstat(1))
    return False


def _output(path: Path | None) -> AbstractContextManager[Any]:
    if path is None:
        return nullcontext()
    return gzip.open(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb")
