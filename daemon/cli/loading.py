"""`load` and `open`: a back-file or a portfolio into a state."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from daemon.arrivals import from_files
from daemon.backfile import loading
from daemon.backfile.spool import Spool
from daemon.cli.inputs import ColumnOption, EncodingOption
from daemon.cli.opening import Problems, arriving, state_settings
from daemon.cli.options import ConfigOption, EncoderOption, JsonOption, SetOption, StateOption
from daemon.cli.outcome import outcome_of, print_outcome
from daemon.cli.serving import serve_with
from daemon.cli.terminal import print_json, progress, say
from daemon.cli.writer import finish_repair, writer_of
from daemon.config import Settings, first
from daemon.readers import ReadOptions, options_for, read
from daemon.runtime.errors import SettingsError
from daemon.service.control import RunningDaemon

FilesArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE...",
        help="Office XML, tables or JSON, as files, folders, .gz or .zip; - is standard input.",
        show_default=False,
    ),
]


def load(
    files: FilesArgument = None,
    starter: Annotated[
        bool, typer.Option("--starter", help="First learn the demo's public US patents.")
    ] = False,
    as_json: JsonOption = False,
    state: StateOption = None,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Learn a back-file, in whatever order its rows are. Run again, it goes on."""
    if not files and not starter:
        raise SettingsError("name the files to load, or add --starter")
    settings, problems = state_settings(config, overrides, state), Problems()
    options = options_for(settings, encoding, column)
    with ExitStack() as stack:
        spools = [stack.enter_context(_spooled(files or [], options, settings, problems))]
        labelled = spools[0].labelled
        if starter:
            spools.insert(0, stack.enter_context(_spooled_starter(settings)))
        writer = stack.enter_context(writer_of(settings))
        for spool in spools:
            _learn(spool, writer, problems)
        finish_repair(writer)
        if as_json:
            print_json(writer.ask("status"))
        else:
            print_outcome(outcome_of(writer), measures=bool(labelled), window="recent")
        if labelled:
            say("Each of the measured patents was ranked before its label was learned.")
        elif starter:
            say("The starter does far worse on your patents than on its own; see first-day.md.")
    problems.fail_if_any()


def open_(
    files: FilesArgument = None,
    encoder: EncoderOption = False,
    state: StateOption = None,
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Sort a search export into your own labels, in the browser. Run again, it goes on."""
    overrides = ["http.write=true", *(overrides or ())]
    settings, problems = state_settings(config, overrides, state, first.PORTFOLIO), Problems()
    if encoder and not settings.encoder.model:
        overrides = [f"encoder.model={first.usual_encoder(settings.languages)}", *overrides]
        settings = state_settings(config, overrides, state, first.PORTFOLIO)
    options = options_for(settings, encoding, column)
    with _spooled(files or [], options, settings, problems) as spool, writer_of(settings) as writer:
        before = writer.ask("counts")["patents"]
        _learn(spool, writer, problems)
        patents = writer.ask("counts")["patents"]
        print(f"Patents: {patents:,}, of which {patents - before:,} are new.", flush=True)
    if problems.count and not patents:
        raise typer.Exit(1)
    if isinstance(writer, RunningDaemon):
        print(f"The patentd that runs on {settings.state} has them now; go on in its page.")
        problems.fail_if_any()
        return
    if problems.count:
        say(f"Problems: {problems.count:,}. All other input was taken.")
    serve_with(settings, lambda url: print(f"Open {url} in a browser. Ctrl-C stops.", flush=True))


@contextmanager
def _spooled(
    files: Sequence[Path], options: ReadOptions, settings: Settings, problems: Problems
) -> Iterator[Spool]:
    with Spool(settings) as spool:
        with arriving("Reading", files, options, settings.all_schemes) as arrivals:
            spool.fill(problems.watch(arrivals))
        yield spool


@contextmanager
def _spooled_starter(settings: Settings) -> Iterator[Spool]:
    from daemon.demo import corpus, starter, titles

    if not any(t.scheme in starter.SCHEMES and t.takes("en") for t in settings.tasks.values()):
        raise SettingsError("the starter has CPC and IPC symbols in English; no task takes those")
    ipc = titles.fetched(say, "The starter needs them to tell IPC symbols from CPC ones.")
    items = starter.as_starter(read([corpus.fetched(say, "The starter needs them.")]), ipc)
    with Spool(settings, "starter") as spool:
        spool.fill(from_files(items))
        yield spool


def _learn(spool: Spool, writer: loading.Writer, problems: Problems) -> None:
    with progress("Learning") as show:
        problems.note_left_out(*loading.load(spool, writer, show))
