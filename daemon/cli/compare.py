"""`patentd compare`: run a grid of settings over a corpus."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.inputs import ColumnOption, EncodingOption, FilesArgument
from daemon.cli.opening import Problems, arriving, kept_or_temporary, settings_from
from daemon.cli.options import ConfigOption, LabelDelayOption, SetOption
from daemon.cli.terminal import print_table, say
from daemon.compare.grid import BUILT_IN, load_grid
from daemon.config import load_settings
from daemon.readers import options_for, total_bytes
from daemon.runtime.errors import PatentdError, SettingsError


def compare(
    files: FilesArgument,
    grid: Annotated[
        str, typer.Option(metavar="FILE", help=f"A YAML grid, or one of {', '.join(BUILT_IN)}.")
    ] = "learners",
    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the task with the most labels.")
    ] = None,
    label_delay: LabelDelayOption = 0,
    last: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Measure the last N; default a fifth.")
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results.csv and curves.png go.")
    ] = Path("comparison"),
    encoding: EncodingOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Run a grid of settings over a corpus; write a table and a plot of learning curves."""
    from daemon.compare import results
    from daemon.compare.trial import labelled_ids, run_trial

    settings, plan, problems = settings_from(config, overrides), load_grid(grid), Problems()
    if task and task not in settings.tasks:
        raise SettingsError(f"--task {task}: the tasks are {', '.join(settings.tasks)}")
    options = options_for(settings, encoding, column)
    with arriving("Counting", files, options, settings.all_schemes) as arrivals:
        if total_bytes(files) is None:
            raise SettingsError("compare reads its input once for each variant, so not from a pipe")
        labelled = labelled_ids(problems.watch(arrivals), settings)
    task = task or max(labelled, key=lambda name: len(labelled[name]))
    if len(labelled[task]) < 2:
        raise PatentdError(f"the input has fewer than two labelled patents for the task {task}")
    measured = set(labelled[task][-(last or max(2, len(labelled[task]) // 5)) :])
    alone = [*(overrides or ()), *(f"tasks.{name}=null" for name in settings.tasks if name != task)]
    variants = plan.expand(task, settings.features.section(settings.tasks[task].languages[0]))
    # Every variant is checked before the first takes its minutes.
    checked = [load_settings(config, alone + variant.overrides) for variant in variants]
    if any(variant.protocol.skip_files >= len(files) for variant in variants):
        raise SettingsError("this grid leaves out input files, so it needs more of them")
    out.mkdir(parents=True, exist_ok=True)
    found = []
    for (name, _, protocol), own in zip(variants, checked, strict=True):
        with (
            arriving(
                name, files[protocol.skip_files :], options, own.all_schemes, label_delay
            ) as arrivals,
            kept_or_temporary(None) as store,
        ):
            trial = run_trial(store, own, arrivals, measured, protocol.passes)
        ran = own.tasks[task].ranked_by
        shown = [learner for learner in plan.report if learner in ran] or ran
        found += [results.Result(name, learner, trial) for learner in shown]
    table = list(results.rows(found, measured))
    print_table(results.HEADER, table)
    results.write_table(out / "results.csv", table)
    results.write_curves(out / "curves.png", found)
    say(f"Task {task}; gains are over the first row. Wrote results.csv and curves.png in {out}")
    problems.fail_if_any()
