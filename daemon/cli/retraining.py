"""`rebuild` and `reclassify`: retrain from the journal while the old model serves."""

import math
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.opening import settings_from, state_folder
from daemon.cli.options import ConfigOption, DryRunOption, SetOption, StateOption
from daemon.cli.terminal import print_table, progress, say
from daemon.config import Settings
from daemon.config.stored import model_changes, stored_form
from daemon.runtime.errors import PatentdError, SettingsError
from daemon.schemes import OFFICIAL
from daemon.service.control import operator
from daemon.store.epoch import Epoch, Exclusion, all_definitions
from daemon.store.folder import Store
from daemon.store.integrity import require_sound
from daemon.store.journal import Kind

_PERIOD = "FROM..UNTIL"


def rebuild(
    without_source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Leave out the labels of this source.")
    ] = None,
    without_received: Annotated[
        str | None, typer.Option(metavar=_PERIOD, help="Leave out labels that arrived then (UTC).")
    ] = None,
    without_confirmed: Annotated[
        str | None, typer.Option(metavar=_PERIOD, help="Leave out labels confirmed then (UTC).")
    ] = None,
    with_all_labels: Annotated[
        bool, typer.Option("--with-all-labels", help="Take back what earlier rebuilds left out.")
    ] = False,
    dry_run: DryRunOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Retrain from the journal: with new settings, or without some labels."""
    from daemon.engine.engine import read_editions

    conditions: dict[str, Any] = {
        "source": without_source,
        "received": _period(without_received),
        "confirmed": _period(without_confirmed),
    }
    with Store(state_folder(config, overrides, state), writable=False) as store:
        require_sound(store.database)
        old, head = store.metadata.current_epoch(), store.journal.head()
        # A settings file is the whole truth, as it is for `run`; --set alone edits the state's own.
        settings = settings_from(
            config, overrides, state, None if config else store.metadata.current_settings()
        )
        if changed := model_changes(Settings.model_validate(old.settings), settings):
            print(f"Settings that change: {', '.join(changed)}")
        if with_all_labels:
            print(f"Earlier exclusions to take back: {len(old.exclusions):,}")
        exclusions = [] if with_all_labels else list(old.exclusions)
        if any(value is not None for value in conditions.values()):
            exclusions.append(Exclusion(seq=head, **conditions))
            labels = (each for each in store.journal.events(0, head) if each.kind == Kind.LABEL)
            if not (count := sum(map(exclusions[-1].covers, labels))):
                raise PatentdError("no label in the journal matches, so nothing was rebuilt")
            print(f"Label messages to leave out: {count:,}")
        epoch = old.successor(
            head,
            settings=stored_form(settings),
            definitions=all_definitions(settings),
            editions=read_editions(store, settings, reread=True).keep_in(store),
            exclusions=exclusions,
        )
        if dry_run:
            print(f"A rebuild would retrain on {head:,} journal records. Nothing has changed.")
        else:
            from daemon.engine.engine import next_identity

            epoch.encoder = next_identity(store, settings)
            _switch(store, old, epoch, settings.workers)


def reclassify(
    scheme: Annotated[
        str, typer.Argument(metavar="SCHEME", help=f"{', '.join(OFFICIAL)} or your own.")
    ],
    table: Annotated[
        Path | None,
        typer.Argument(metavar="TABLE", help="An office's XML, or CSV: old symbol, successors."),
    ] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back the scheme's last revision.")
    ] = False,
    dry_run: DryRunOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Apply a scheme revision, and list the patents that need a review."""
    from daemon.engine.engine import Schemes, preview_revision
    from daemon.schemes.concordance import read_concordance

    if undo == (table is not None):
        raise SettingsError("give a scheme, then either a TABLE or --undo")
    with Store(settings_from(config, overrides, state).state, writable=False) as store:
        require_sound(store.database)
        old, head = store.metadata.current_epoch(), store.journal.head()
        schemes = Schemes.latest(store)
        if scheme not in schemes:
            raise SettingsError(f"there is no scheme {scheme!r}; give one of {', '.join(schemes)}")
        own = [each for each in old.revisions if each.scheme == scheme]
        if table:
            moves = read_concordance(table, schemes[scheme])
            editions = [*store.editions.of_scheme(scheme), schemes[scheme].edition]
            revision = schemes[scheme].revision(head, moves, editions)
            if own and own[-1].moves == revision.moves:
                raise PatentdError(f"{table} is the revision that was applied last")
            revisions = [*old.revisions, revision]
            found = preview_revision(store, schemes, revision)
            print_table(["change", "old", "new", "patents"], found.changes)
            if found.to_review:
                print("\nTo review, as the table names no single successor:")
                print_table(["id", "symbol", "candidates"], found.to_review)
        elif own:
            revisions = [each for each in old.revisions if each is not own[-1]]
            print(f"Taking back a revision of {len(own[-1].moves):,} symbols.")
        else:
            raise PatentdError(f"no revision of {scheme} has been applied")
        if not dry_run:
            epoch = old.successor(
                head,
                settings=store.metadata.current_settings(),
                editions=schemes.in_force,
                revisions=revisions,
            )
            _switch(store, old, epoch)


def _switch(store: Store, old: Epoch, new: Epoch, workers: int = 0) -> None:
    from daemon.engine.engine import JournalEncoder, retrain

    def keep(model: str, made: object) -> None:
        with operator(store.folder, writes=True) as ask:
            ask("add_vectors", model=model, made=made)

    settings_before = store.metadata.current_settings()
    if store.metadata.retention_removed:
        say("Retention has removed the text of older patents; the new model cannot learn those.")
    encoder = JournalEncoder(store, new, keep)
    with progress("Encoding") as show:
        encoder.catch_up(store.journal.head(), show, workers)
    if encoder.encoded:
        print(f"Encoded patents: {encoder.encoded:,}")
    with progress("Retraining") as show:
        snapshot = str(retrain(store, new, show, encoder).resolve())
    with operator(store.folder, writes=True) as ask:
        ask("adopt_rebuild", snapshot=snapshot, epoch=new.model_dump(mode="json"), replaces=old.id)
    print("The retrained model now serves.")
    if Settings.model_validate(new.settings) != Settings.model_validate(settings_before):
        say("From now on, start the daemon with these settings; it refuses unfit ones.")


def _period(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        start, end = text.split("..")
        period = _moment(start) if start else 0.0, _moment(end) if end else _moment("9999-01-01")
    except ValueError:
        period = math.inf, 0.0
    if period[0] >= period[1]:
        raise SettingsError(f"{text!r} is not a period like 2026-03-01..2026-03-02T12:00")
    return period


def _moment(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
