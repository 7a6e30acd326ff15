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
from daemon.backfile.class_order import ClassOrder
from daemon.cli.inputs import ColumnOption, EncodingOption, FilesArgument
from daemon.cli.opening import Problems, arriving, reading_state, settings_from, state_settings
from daemon.cli.options import ConfigOption, JsonOption, LabelDelayOption, SetOption, StateOption
from daemon.cli.outcome import outcome_of, print_outcome, without_measures
from daemon.cli.outputs import FormatOption, OutOption, chosen_format, output, write_lines
from daemon.cli.terminal import print_json, progress, say
from daemon.cli.writer import finish_repair, writer_of
from daemon.output.own_columns import write_beside_own
from daemon.output.prediction_table import task_cells, task_columns
from daemon.readers import Row, options_for
from daemon.records.messages import Label, Patent
from daemon.runtime.errors import SettingsError

_SORTED_BY_CLASS = 0.5
_WHY_NO_MEASURES = (
    "The input is sorted by class. Each patent then follows its like, so the measures would "
    "flatter a model that has learned badly, and are left out. `patentd load` takes any order."
)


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
    options = options_for(settings, encoding, column)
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
        Path | None, typer.Option(metavar="DIR", help="Keep the state here, or add to it.")
    ] = None,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Run files through the engine as a stream, in their order, and print the measures."""
    settings = (state_settings if state else settings_from)(config, overrides, state)
    problems, classes = Problems(), ClassOrder()
    to_stdout = predictions is not None and _is_stdout(predictions)
    if predictions and not to_stdout and predictions.resolve() in map(Path.resolve, files):
        raise SettingsError(f"--predictions {predictions} is one of the input files")
    with ExitStack() as stack:
        options, known, erased = options_for(settings, encoding, column), 0, 0
        with arriving("Replaying", files, options, settings.all_schemes, label_delay) as arrivals:
            writer = stack.enter_context(
                writer_of(settings, keep=bool(state), messages=bool(predictions))
            )
            started_at = writer.ask("counts")["seq"]
            out = sys.stdout.buffer if to_stdout else stack.enter_context(_output(predictions))
            watched = classes.watch(problems.watch(arrivals), settings.task_schemes)
            for batch in writer.ingest_all(watched):
                known, erased = known + batch.known, erased + batch.erased
                if predictions and batch.predictions:
                    out.write(b"\n".join(batch.predictions) + b"\n")
        with progress("Further passes") as show:
            for done in range(1, passes):
                show(done - 1, passes - 1)
                writer.ask("learn_again", after=started_at)
        problems.note_left_out(known, erased)
        finish_repair(writer)
        if is_sorted := classes.sortedness(label_delay) > _SORTED_BY_CLASS:
            say(_WHY_NO_MEASURES)
        if not to_stdout:
            found = writer.ask("status") if as_json else outcome_of(writer)
            found = without_measures(found) if is_sorted else found
            if as_json:
                print_json(found)
            else:
                print_outcome(found, measures=not is_sorted)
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
            replace(options_for(settings, encoding, column), needs_labels=False),
            settings.all_schemes,
        ) as arrivals,
    ):
        engine.start(settings)
        patents = _patents_of(problems.watch(arrivals))
        with output(out, [*files, store.folder]) as file:
            if form == "json":
                write_lines(file, (engine.classify_in_turn(patent) for patent, _ in patents))
            else:
                rows = ((own, _row(each, engine.classify_in_turn(each))) for each, own in patents)
                added = [*task_columns(settings.tasks), "skipped"]
                write_beside_own(file, form, ["id", "lang", "title"], added, rows)
    problems.fail_if_any()


def _patents_of(arrivals: Iterable[Arrival]) -> Iterator[tuple[Patent, Row | None]]:
    found = False
    for arrival in arrivals:
        if patent := arrival.parsed.patent:
            found = True
            yield patent, arrival.row
    if not found:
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
