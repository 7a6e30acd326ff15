"""`report` and `export`: what was suggested and confirmed, read from the journal."""

from typing import Annotated, Literal

import typer

from daemon.cli.opening import state_folder
from daemon.cli.options import ConfigOption, JsonOption, SetOption, StateOption
from daemon.cli.outputs import FormatOption, OutOption, chosen_format, output, write_lines
from daemon.cli.terminal import print_table, progress, say
from daemon.output.writers import write_table
from daemon.runtime.errors import SettingsError
from daemon.store.folder import Store

TaskOption = Annotated[str | None, typer.Option(metavar="NAME", help="Only this task.")]
SinceOption = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help="From this month, day or time on, such as 2026-03; UTC."),
]
UntilOption = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help="Through the end of this month or day, or up to this time."),
]

_NOT_ON_A_TERMINAL = {"r_precision", "f1_document", "precision", "recall", "f1_macro", "audit"}
_TITLE_WIDTH = 40


def report(
    by: Annotated[
        Literal["month", "source", "label"], typer.Option(help="What each row stands for.")
    ] = "month",
    task: TaskOption = None,
    level: Annotated[
        str | None, typer.Option(metavar="NAME", help="A level of a hierarchical task.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonOption = False,
    form: FormatOption = None,
    out: OutOption = None,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Print the quality of past suggestions, also while the daemon runs."""
    from daemon.engine import engine

    on_screen, form = not (as_json or form or out), chosen_format(form, out, as_json)
    period, folder = engine.Period.of(since, until), state_folder(config, overrides, state)
    with Store(folder, writable=False) as store, progress("Reading") as show:
        rows = engine.report(store, by, task, period, level, show)
    if not rows:
        say("No label has met its patent" + (" in this period." if since or until else " yet."))
    columns, table = engine.report_table(rows, by)
    if not on_screen:
        with output(out, [folder]) as file:
            if form == "json":
                write_lines(file, [rows])
            else:
                write_table(file, form, columns, table)
    elif rows:
        shown = [column for column in columns if column not in _NOT_ON_A_TERMINAL]
        short = ({**row, "title": (row.get("title") or "")[:_TITLE_WIDTH]} for row in table)
        print_table(shown, ([row[column] for column in shown] for row in short))


def export(
    records: Annotated[
        bool,
        typer.Option("--records", help="Only patents and labels, as JSON lines for `replay`."),
    ] = False,
    task: TaskOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonOption = False,
    form: FormatOption = None,
    out: OutOption = None,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Write a row for each patent: what was suggested, what was confirmed, and when."""
    from daemon.engine.engine import Export, Period

    form, period = chosen_format(form, out, as_json), Period.of(since, until)
    if records and form != "json":
        raise SettingsError(f"--records writes JSON, since {form} cannot hold a patent's full text")
    folder = state_folder(config, overrides, state)
    with Store(folder, writable=False) as store, progress("Exporting") as show:
        found = Export(store, task, period, show)
        with output(out, [folder]) as file:
            if form == "json":
                write_lines(file, found.records() if records else found.rows())
            else:
                write_table(file, form, *found.table())
