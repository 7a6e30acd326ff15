"""`report` and `export`: what was suggested and confirmed, read from the journal."""

from typing import Annotated, Literal

import typer

from daemon.cli.opening import state_folder
from daemon.cli.options import ConfigOption, JsonOption, SetOption, StateOption
from daemon.cli.outputs import FormatOption, OutOption, chosen_format, output, write_lines
from daemon.cli.terminal import print_table, progress, say
from daemon.output.writers import Format, write_cells, write_table
from daemon.runtime.errors import SettingsError
from daemon.service.control import operator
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
_NAMING_A_ROW = {"task", "key", "case"}
_TITLE_WIDTH = 40


def report(
    by: Annotated[
        Literal["month", "source", "label", "unit"], typer.Option(help="What each row stands for.")
    ] = "month",
    task: TaskOption = None,
    level: Annotated[
        str | None, typer.Option(metavar="NAME", help="A level of a hierarchical task.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    everything: Annotated[bool, typer.Option("--all", help="Count the back-file too.")] = False,
    as_json: JsonOption = False,
    form: FormatOption = None,
    out: OutOption = None,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Print the quality of the suggestions on live work, also while the daemon runs."""
    from daemon.engine import engine

    on_screen, form = not (as_json or form or out), chosen_format(form, out, as_json)
    period, folder = engine.Period.of(since, until), state_folder(config, overrides, state)
    with Store(folder, writable=False) as store, progress("Reading") as show:
        rows = engine.report(store, by, task, period, level, show, everything=everything)
    if not rows:
        when = "in this period" if since or until else "yet"
        say(
            f"Nothing to report {when}."
            + ("" if everything else " --all counts the back-file too.")
        )
    columns, table = engine.report_table(rows, by)
    if not on_screen:
        with output(out, [folder]) as file:
            if form == "json":
                write_lines(file, [rows])
            else:
                write_table(file, form, columns, table)
    elif rows:
        hidden = _NOT_ON_A_TERMINAL | ({"case"} if not any(r.get("case") for r in rows) else set())
        shown = sorted(
            (c for c in columns if c not in hidden), key=lambda c: c not in _NAMING_A_ROW
        )
        short = ({**row, "title": (row.get("title") or "")[:_TITLE_WIDTH]} for row in table)
        print_table(shown, ([row[column] for column in shown] for row in short))


def export(
    records: Annotated[
        bool,
        typer.Option("--records", help="Only patents and labels, as JSON lines for `replay`."),
    ] = False,
    original: Annotated[
        bool,
        typer.Option("--original", help="Your own rows and columns, with each task's labels."),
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
    from daemon.engine.engine import Export, Period, sheet

    usual: Format = "csv" if original else "json"
    form, period = chosen_format(form, out, as_json, usual), Period.of(since, until)
    if records and form != "json":
        raise SettingsError(f"--records writes JSON, since {form} cannot hold a patent's full text")
    if original and (records or since or until):
        raise SettingsError(
            "--original gives every row, so it takes no --records, --since or --until"
        )
    folder = state_folder(config, overrides, state)
    with (
        Store(folder, writable=False) as store,
        operator(folder, writes=False) as ask,
        progress("Exporting") as show,
    ):
        found = Export(store, task, period, show)
        with output(out, [folder]) as file:
            if original:
                write_cells(file, form, *sheet(store, ask, task, show))
            elif form == "json":
                write_lines(file, found.records() if records else found.rows(ask))
            else:
                write_table(file, form, *found.table(ask))
