"""`status`, `explain` and `verify`: questions about a state."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.opening import asking, own_settings, reading_state, settings_from, state_folder
from daemon.cli.options import ConfigOption, JsonOption, SetOption, StateOption
from daemon.cli.terminal import (
    print_cases_apart,
    print_counts,
    print_json,
    print_level_measures,
    print_measures,
    print_progress,
    print_pruning,
    print_suspensions,
    print_table,
    progress,
    say,
)
from daemon.config import Settings
from daemon.config.stored import stored_form
from daemon.runtime.errors import PatentdError
from daemon.runtime.printable import printable
from daemon.service.control import Ask, local, operator
from daemon.store.folder import Store
from daemon.store.integrity import count_events_without_checksum, find_damage

_EXPLAINED_LABELS = 5
_RESTORE = "`patentd restore` brings back a sound backup"
_REBUILD = "`patentd rebuild` retrains it from the journal"


def status(
    as_json: JsonOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Print the counts and measures of a state, also while the daemon runs."""
    from daemon.engine.engine import in_words

    with asking(config, overrides, state, writes=False) as ask:
        found = ask("status")
        if as_json:
            print_json(found)
            return
        progress_by_task = _progress(ask, state_folder(config, overrides, state))
    print_counts(found)
    print_pruning(found["tasks"])
    if owed := in_words(found["repair"]):
        print(owed)
    paused = ", learning is paused" if found["paused"] else ""
    print(f"seq {found['seq']:,}, model digest {found['model_digest']}{paused}\n")
    print_progress(progress_by_task)
    if progress_by_task and not found["measures"]:
        return
    print_measures(found["measures"], ("all", "live", "recent"))
    print_level_measures(found)
    print_cases_apart(found["cases"])
    tasks, routing = found["tasks"].items(), ("auto_share", "auto_precision", "audit_precision")
    print()
    recent = "auto_share", "auto_precision"
    print_table(
        ["task", "served", "labels_learned", *routing, *(f"recent_{each}" for each in recent)],
        (
            [
                *(name, task["served"], task["labels_learned"]),
                *map(task["routing"].get, routing),
                *map(task["routing"]["recent"].get, recent),
            ]
            for name, task in tasks
        ),
    )
    print_suspensions(found["tasks"])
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
    with _explaining(config, overrides, state) as ask:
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
            for symbol, title in each["titles"].items():
                print(printable(f"  {symbol}  {title}"))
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
    from daemon.engine.engine import compare_with_replay

    folder = settings_from(config, overrides, state).state
    with Store(folder, writable=False) as store, progress("Verifying") as show:
        if damage := find_damage(store.database):
            say(f"patentd: {damage}")
        try:
            with operator(folder, writes=False) as ask:
                found = ask("status")
            differing, model_compared = compare_with_replay(store, found, show)
            if differing:
                raise PatentdError(
                    f"at seq {found['seq']:,} a replay of the journal gives other "
                    f"{', '.join(differing)}; {_RESTORE if damage else _REBUILD}"
                )
        except (ValueError, LookupError, TypeError, sqlite3.DatabaseError):
            # A damaged event may be beyond replaying.
            if not damage:
                raise
        if damage:
            raise PatentdError(_RESTORE)
        unchecked = count_events_without_checksum(store.database)
        has_expired = store.metadata.earliest_start > 0
    if model_compared:
        print(f"At seq {found['seq']:,} the state equals a replay: {found['model_digest']}")
    else:
        print(f"At seq {found['seq']:,} the counts and measures equal those of a replay.")
        advice = "It goes on from there, as text has expired" if has_expired else _REBUILD
        print(f"Not compared: the model, which an earlier release began. {advice}.")
    if unchecked:
        print(
            f"{unchecked:,} events of an earlier release have no checksum but that of their text."
        )


def _progress(ask: Ask, folder: Path) -> dict[str, Any]:
    """A portfolio's labels are chosen by its model, so only an estimate speaks for the rest."""
    settings, found = Settings.model_validate(own_settings(folder)), {}
    for task in settings.tasks if settings.is_portfolio else ():
        try:
            found[task] = ask("progress", task=task)
        except PatentdError as error:
            say(f"{task}: no estimate: {error}")
    return found


@contextmanager
def _explaining(
    config: Path | None, overrides: list[str] | None, state: Path | None
) -> Iterator[Ask]:
    """A running daemon answers under its own settings, so other ones need an engine here."""
    with reading_state(config, overrides, state) as (store, settings):
        own = Settings.model_validate(store.metadata.current_settings())
        unchanged = stored_form(settings) == stored_form(own)
        with operator(store.folder, writes=False) if unchanged else local(store, settings) as ask:
            yield ask


def _print_rankings(tasks: dict[str, Any], *, with_words: bool) -> None:
    rows = [
        [
            f"{task} {part}".strip(),
            item["label"],
            item["probability"],
            "yes" if item["label"] in ranked["selected"] else "",
            ", ".join(word["word"] for word in item["words"]) if with_words else ranked["route"],
            item.get("title"),
        ]
        for task, answer in tasks.items()
        for part, ranked in answer.get("themes", answer.get("levels", {}) | {"": answer}).items()
        for item in ranked["ranking"][:_EXPLAINED_LABELS]
    ]
    if rows:
        last = "words" if with_words else "route"
        header = ["task", "label", "probability", "selected", last]
        header += ["title"] if any(row[-1] for row in rows) else []
        print_table(header, (row[: len(header)] for row in rows))
    else:
        print("nothing: no task had learned a label")
    for task, answer in tasks.items():
        _print_path_and_unit(task, answer)


def _print_path_and_unit(task: str, answer: dict[str, Any]) -> None:
    if answer.get("path"):
        print()
        print_table(
            [f"path of {task}", "probability", "sure", "title"],
            (
                [
                    step["label"],
                    step["probability"],
                    "yes" if step["sure"] else "",
                    step.get("title"),
                ]
                for step in answer["path"]
            ),
        )
    if (unit := answer.get("unit")) and unit["name"]:
        print(printable(f"unit of {task}: {unit['name']}, probability {unit['probability']:.4f}"))
