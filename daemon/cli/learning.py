"""`pause`, `resume`, `promote` and `erase`: quick changes to what is learned and served."""

from typing import Annotated

import typer

from daemon.cli.opening import asking
from daemon.cli.options import ConfigOption, DryRunOption, SetOption, StateOption
from daemon.cli.terminal import print_measures
from daemon.runtime.printable import printable


def pause(
    state: StateOption = None, config: ConfigOption = None, overrides: SetOption = None
) -> None:
    """Hold learning back; predictions and scoring go on."""
    with asking(config, overrides, state, writes=True) as ask:
        print("Learning is paused." if ask("pause") else "Already paused.")


def resume(
    state: StateOption = None, config: ConfigOption = None, overrides: SetOption = None
) -> None:
    """Learn the labels that came during the pause, and go on learning."""
    with asking(config, overrides, state, writes=True) as ask:
        print("Learning has resumed." if ask("resume") else "Not paused.")


def promote(
    task: Annotated[str, typer.Argument(metavar="TASK")],
    learner: Annotated[str, typer.Argument(metavar="LEARNER")],
    dry_run: DryRunOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Compare a learner with the served one on the same patents, then serve it."""
    with asking(config, overrides, state, writes=not dry_run) as ask:
        found = ask("compare_with_served", task=task, learner=learner)
        served = found["served"]
        if served == learner:
            print(f"{task} already serves {learner}.")
            return
        print_measures(found["measures"])
        if gap := found["difference"]:
            print(
                f"\nMAP of {learner} minus {served}, on the same {gap['cases']:,} recent patents: "
                f"{gap['mean']:+.4f} ± {gap['margin']:.4f} (95%)"
            )
        if not dry_run:
            ask("promote", task=task, learner=learner)
            print(f"{task} now serves {learner}. To go back, promote {served}.")


def erase(
    patent_id: Annotated[str, typer.Argument(metavar="ID")],
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Remove a withdrawn application's text from the state. This cannot be undone."""
    with asking(config, overrides, state, writes=True) as ask:
        erased = ask("erase", patent_id=patent_id)
        print(
            f"Erased {printable(erased['id'])}: versions {erased['versions']}, dead letters "
            f"{erased['dead_letters']}."
        )
        if unlearning := ask("finish_repair"):
            print(unlearning)
