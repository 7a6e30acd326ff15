"""`status`, `explain` and `verify`: questions about a state."""

from typing import Annotated, Any

import typer

from daemon.cli.opening import asking, settings_from
from daemon.cli.options import ConfigOption, JsonOption, SetOption, StateOption
from daemon.cli.terminal import (
    print_counts,
    print_json,
    print_measures,
    print_table,
    printable,
    progress,
)
from daemon.control import operator
from daemon.errors import PatentdError
from daemon.store.folder import Store

_EXPLAINED_LABELS = 5


def status(
    as_json: JsonOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Print the counts and measures of a state, also while the daemon runs."""
    with asking(config, overrides, state, writes=False) as ask:
        found = ask("status")
    if as_json:
        print_json(found)
        return
    print_counts(found)
    paused = ", learning is paused" if found["paused"] else ""
    print(f"seq {found['seq']:,}, model digest {found['model_digest']}{paused}\n")
    print_measures(found["measures"], ("all", "live", "recent"))
    tasks, routing = found["tasks"].items(), ("auto_share", "auto_precision", "audit_precision")
    print()
    print_table(
        ["task", "served", "labels_learned", *routing],
        ([n, t["served"], t["labels_learned"], *map(t["routing"].get, routing)] for n, t in tasks),
    )
    columns = "cases", "map", "r_precision", "f1_document"
    themes = [
        [name, theme, *(measures[column] for column in columns)]
        for name, task in tasks
        for theme, measures in task.get("themes", {}).items()
    ]
    if themes:
        print()
        print_table(["task", "theme", *columns], themes)


def explain(
    patent: Annotated[
        str, typer.Argument(metavar="ID", help="A patent's id, or with --text the text itself.")
    ],
    text: Annotated[
        bool, typer.Option("--text", help="Classify the argument as an abstract.")
    ] = False,
    as_json: JsonOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Show what was suggested for a patent, what was confirmed, and the words behind it today."""
    with asking(config, overrides, state, writes=False) as ask:
        found = ask("explain_text", text=patent) if text else ask("explain", patent_id=patent)
    if as_json:
        print_json(found)
        return
    if record := found["then"]:
        print(printable(f"{record['id']}  {record['title'] or ''}"))
        for suggestion in record["suggested"]:
            print(f"\nSuggested at the time, {suggestion['at']} (seq {suggestion['seq']}):")
            _print_rankings(suggestion["tasks"], with_words=False)
        print("\nConfirmed:" if record["confirmed"] else "\nNo label is confirmed.")
        for each in record["confirmed"]:
            source = f", from {each['source']}" if each["source"] else ""
            symbols, at = " ".join(each["symbols"]), each["received_at"]
            print(printable(f"{each['scheme']}  {symbols}  (received {at}{source})"))
    if found["today"]:
        learned = record and record["confirmed"]
        print(f"\nBy today's model{', which has seen this label' if learned else ''}:")
        _print_rankings(found["today"]["tasks"], with_words=True)
    else:
        print("\nThe state holds no text of it, so today's model cannot explain it.")


def verify(
    state: StateOption = None, config: ConfigOption = None, overrides: SetOption = None
) -> None:
    """Check that the counts, measures and model equal those of a clean replay of the journal."""
    from daemon.engine.rebuild import replayed_outcome

    folder = settings_from(config, overrides, state).state
    with operator(folder, writes=False) as ask:
        found = ask("status")
    with Store(folder, writable=False) as store, progress("Verifying") as show:
        basis = store.database.get("epoch"), store.database.get("base")
        expected = replayed_outcome(store, found["seq"], show)
        differing = [name for name, value in expected.items() if found[name] != value]
        if differing and basis != (store.database.get("epoch"), store.database.get("base")):
            raise PatentdError("a rebuild or an erasure overtook the check; run it again")
    if differing:
        raise PatentdError(
            f"at seq {found['seq']:,} a replay of the journal gives other {', '.join(differing)}; "
            "`patentd rebuild` retrains from the journal"
        )
    print(f"At seq {found['seq']:,} the state equals a replay: {found['model_digest']}")


def _print_rankings(tasks: dict[str, Any], *, with_words: bool) -> None:
    rows = [
        [
            f"{task} {theme}".strip(),
            item["label"],
            item["probability"],
            "yes" if item["label"] in ranked["selected"] else "",
            ", ".join(word["word"] for word in item["words"]) if with_words else ranked["route"],
        ]
        for task, answer in tasks.items()
        for theme, ranked in answer.get("themes", {"": answer}).items()
        for item in ranked["ranking"][:_EXPLAINED_LABELS]
    ]
    if rows:
        last = "words" if with_words else "route"
        print_table(["task", "label", "probability", "selected", last], rows)
    else:
        print("nothing: no task had learned a label")
