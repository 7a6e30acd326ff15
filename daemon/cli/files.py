"""`publish`, `replay` and `classify`: files into Kafka, through the engine, or past a model."""

import gzip
import sys
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.inputs import ColumnOption, EncodingOption, FilesArgument, read_options
from daemon.cli.opening import Problems, arriving, kept_or_temporary, settings_from, state_folder
from daemon.cli.options import ConfigOption, JsonOption, LabelDelayOption, SetOption, StateOption
from daemon.cli.terminal import print_counts, print_json, print_measures, progress, say
from daemon.errors import SettingsError
from daemon.messages import Label, Patent
from daemon.store.folder import Store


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
        arriving("Publishing", files, options, label_delay) as arrivals,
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
    from daemon.engine import backfile, report
    from daemon.engine.engine import Engine

    settings, problems = settings_from(config, overrides), Problems()
    if (
        predictions
        and predictions.resolve() in map(Path.resolve, files)
        and str(predictions) != "-"
    ):
        raise SettingsError(f"--predictions {predictions} is one of the input files")
    with ExitStack() as stack:
        options = read_options(settings, encoding, column)
        with arriving("Replaying", files, options, label_delay) as arrivals:
            store = stack.enter_context(kept_or_temporary(state))
            engine = Engine(store, messages=bool(predictions), workers=settings.workers)
            stack.enter_context(closing(engine))
            engine.start(settings)
            started_at, out = engine.classifier.seq, stack.enter_context(_output(predictions))
            erased_before = engine.classifier.ledger.dead_letters["erased"]
            schedule = settings.snapshots if state else None
            for messages in backfile.ingest(engine, problems.watch(arrivals), schedule):
                if out and messages:
                    out.write(b"\n".join(messages) + b"\n")
        with progress("Further passes") as show:
            for done in range(1, passes):
                show(done - 1, passes - 1)
                backfile.learn_again(engine, started_at)
        if refused := engine.classifier.ledger.dead_letters["erased"] - erased_before:
            problems.report("erased", f"{refused:,} patents were erased before, and stay out")
        if state:
            engine.snapshotter.save(engine.classifier)
        if str(predictions) == "-":
            pass
        elif as_json:
            print_json(report.status(engine))
        else:
            print_counts(report.counts(engine.classifier))
            print_measures(report.measures(engine.classifier))
    problems.fail_if_any()


def classify(
    files: FilesArgument,
    state: StateOption = None,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Print prediction messages from a state, changing nothing."""
    from daemon.engine.engine import Engine, stored_settings

    problems, answered = Problems(), 0
    with (
        Store(state_folder(config, overrides, state), writable=False) as store,
        closing(Engine(store)) as engine,
    ):
        settings = settings_from(config, overrides, state, stored_settings(store))
        with arriving("Classifying", files, read_options(settings, encoding, column)) as arrivals:
            engine.start(settings)
            for arrival in problems.watch(arrivals):
                if arrival.parsed.patent:
                    print_json(engine.classify(arrival.parsed.patent))
                    sys.stdout.buffer.flush()
                    answered += 1
    if not answered:
        say("The input holds no patent with text.")
    problems.fail_if_any()


def _output(path: Path | None) -> AbstractContextManager[Any]:
    if path is None or str(path) == "-":
        return nullcontext(path and sys.stdout.buffer)
    return gzip.open(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb")
