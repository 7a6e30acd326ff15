"""`rebuild` and `reclassify`: retrain from the journal while the old model serves."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.opening import state_folder, state_settings
from daemon.cli.options import ConfigOption, DryRunOption, SetOption, StateOption
from daemon.cli.terminal import print_table, progress, say
from daemon.config import Settings
from daemon.config.stored import model_changes, stored_form
from daemon.runtime.errors import PatentdError, SettingsError
from daemon.runtime.printable import printable
from daemon.schemes import OFFICIAL
from daemon.schemes.own import folded
from daemon.schemes.revisions import in_order
from daemon.service.control import operator
from daemon.store import spellings
from daemon.store.epoch import Epoch, Exclusion, Repair
from daemon.store.erasures import count_expired
from daemon.store.folder import Store
from daemon.store.integrity import require_sound
from daemon.store.journal import Event, Kind
from daemon.store.rebuild_lock import rebuilding
from daemon.store.snapshots import BaseLost

_PERIOD = "FROM..UNTIL"
_FORGET = "--forget-expired"
_IDS_SHOWN = 20

ForgetOption = Annotated[
    bool, typer.Option(_FORGET, help="Give up what was learned from text that retention dropped.")
]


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
    forget_expired: ForgetOption = False,
    dry_run: DryRunOption = False,
    ids: Annotated[
        bool, typer.Option("--ids", help="With --dry-run, list every patent that it unlearns.")
    ] = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Retrain from the journal: with new settings, or without some labels."""
    from daemon.engine.durability.editions import definitions_for
    from daemon.engine.engine import next_identity, read_editions

    conditions: dict[str, Any] = {
        "received": _period(without_received),
        "confirmed": _period(without_confirmed),
    }
    if ids and not dry_run:
        raise SettingsError("--ids goes with --dry-run")
    with _retraining(state_folder(config, overrides, state), dry_run) as store:
        old, head = store.metadata.current_epoch(), store.journal.head()
        settings = state_settings(config, overrides, state)
        if changed := model_changes(Settings.model_validate(old.settings), settings):
            print(f"Settings that change: {', '.join(changed)}")
        if with_all_labels:
            print(f"Earlier exclusions to take back: {len(old.exclusions):,}")
        exclusions, left_out = [] if with_all_labels else list(old.exclusions), list[Event]()
        if without_source is not None:
            conditions["source"] = _first_spelling(store, without_source)
        if any(value is not None for value in conditions.values()):
            exclusions.append(Exclusion(seq=head, **conditions))
            labels = (each for each in store.journal.events(0, head) if each.kind == Kind.LABEL)
            if not (left_out := list(filter(exclusions[-1].covers, labels))):
                raise PatentdError("no label in the journal matches, so nothing was rebuilt")
            print(f"Label messages to leave out: {len(left_out):,}")
        epoch = old.successor(
            head,
            settings=stored_form(settings),
            definitions=definitions_for(store, settings),
            editions=read_editions(store, settings, reread=True).keep_in(store),
            exclusions=exclusions,
        )
        if not dry_run:
            epoch.encoder = next_identity(store, settings)
        start = 0 if forget_expired else store.metadata.earliest_start
        if start and _can_start_at(start, store, epoch, left_out):
            print(f"Text has expired, so the model keeps what it had learned by seq {start:,}.")
            epoch = old.repaired(Repair(start, head)).model_copy(update={"exclusions": exclusions})
        else:
            start = 0
            _weigh_expired_text(store, forget_expired, dry_run)
        if dry_run:
            _print_unlearned(store, start, left_out, every=ids)
            print(
                f"A rebuild would retrain on {head - start:,} journal records. Nothing has changed."
            )
        else:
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
    forget_expired: ForgetOption = False,
    dry_run: DryRunOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Apply a scheme revision, and list the patents that need a review."""
    from daemon.engine.engine import Schemes, preview_revision
    from daemon.schemes.concordance import lists_every_symbol, read_concordance

    if undo == (table is not None):
        raise SettingsError("give a scheme, then either a TABLE or --undo")
    with _retraining(state_folder(config, overrides, state), dry_run) as store:
        old, head = store.metadata.current_epoch(), store.journal.head()
        schemes = Schemes.latest(store)
        if scheme not in schemes:
            raise SettingsError(f"there is no scheme {scheme!r}; give one of {', '.join(schemes)}")
        own, earlier = (
            schemes[scheme].revisions,
            in_order(old.revisions, schemes.in_force.revisions),
        )
        if table:
            moves = read_concordance(table, schemes[scheme])
            editions = [*store.editions.of_scheme(scheme), schemes[scheme].edition]
            complete = lists_every_symbol(table)
            revision = schemes[scheme].revision(head, moves, editions, complete=complete)
            if own and own[-1].moves == revision.moves:
                raise PatentdError(f"{table} is the revision that was applied last")
            revisions = [*earlier, revision]
            found = preview_revision(store, schemes, revision)
            print_table(["change", "old", "new", "patents"], found.changes)
            if found.to_review:
                print("\nTo review, as the table names no single successor:")
                print_table(["id", "symbol", "candidates"], found.to_review)
        elif own:
            revisions = [each for each in earlier if each != own[-1]]
            print(f"Taking back a revision of {len(own[-1].moves):,} symbols.")
        else:
            raise PatentdError(f"no revision of {scheme} has been applied")
        _weigh_expired_text(store, forget_expired, dry_run)
        if not dry_run:
            epoch = old.successor(
                head,
                settings=store.metadata.current_settings(),
                editions=schemes.in_force.model_copy(update={"revisions": []}),
                revisions=revisions,
            )
            _switch(store, old, epoch)


@contextmanager
def _retraining(folder: Path, dry_run: bool) -> Iterator[Store]:
    with Store(folder, writable=False) as store, nullcontext() if dry_run else rebuilding(folder):
        require_sound(store.database)
        yield store


def _first_spelling(store: Store, source: str) -> str:
    held = spellings.held(store.database, spellings.SOURCE)
    same = (each for each in held if folded(each) == folded(source))
    return source if source in held else next(same, source)


def _can_start_at(start: int, store: Store, new: Epoch, left_out: Sequence[Event]) -> bool:
    """Whether the new epoch would have learned the same as the old up to a checkpoint."""
    old = store.metadata.current_epoch()
    settings = Settings.model_validate(store.metadata.current_settings())
    return (
        settings == Settings.model_validate(new.settings)
        and new.editions.schemes == store.metadata.current_editions().schemes
        and (new.definitions, new.encoder) == (old.definitions, old.encoder)
        and new.exclusions[: len(old.exclusions)] == old.exclusions
        and all(each.seq > start for each in left_out)
    )


def _weigh_expired_text(store: Store, forget_expired: bool, dry_run: bool) -> None:
    """Refuse to start from nothing where the model holds what cannot be learned again."""
    if not store.metadata.earliest_start:
        return
    loss = (
        "This starts from an empty model, which cannot learn again from the patents whose text "
        f"retention has dropped: {count_expired(store.database):,}."
    )
    if not (forget_expired or dry_run):
        raise PatentdError(f"nothing has changed. {loss} To go on all the same, add {_FORGET}.")
    print(loss if forget_expired else f"{loss} It would be refused without {_FORGET}.")


def _print_unlearned(store: Store, start: int, left_out: Sequence[Event], *, every: bool) -> None:
    owed: list[str] = []
    with suppress(BaseLost), operator(store.folder, writes=False) as ask:
        owed = ask("owed_ids", after=start)
    if ids := [*dict.fromkeys([*owed, *(each.id for each in left_out)])]:
        print(f"Patents whose labels or text it would unlearn: {len(ids):,}")
        for each in ids if every else ids[:_IDS_SHOWN]:
            print(f"  {printable(each)}")
        if not every and ids[_IDS_SHOWN:]:
            print("  and more, which --ids lists")


def _switch(store: Store, old: Epoch, new: Epoch, workers: int = 0) -> None:
    from daemon.engine.engine import JournalEncoder, retrain

    def keep(model: str, made: object) -> None:
        with operator(store.folder, writes=True) as ask:
            ask("add_vectors", model=model, made=made)

    settings_before = store.metadata.current_settings()
    encoder = JournalEncoder(store, new, keep)
    with progress("Encoding") as show:
        encoder.catch_up(store.journal.head(), show, workers)
    if encoder.encoded:
        print(f"Encoded patents: {encoder.encoded:,}")
    with progress("Retraining") as show:
        snapshot = str(retrain(store, new, show, encoder).resolve())
    with operator(store.folder, writes=True) as ask:
        epoch = new.model_dump(mode="json")
        ask("adopt_rebuild", snapshot=snapshot, epoch=epoch, replaces=old.basis)
    print("The retrained model now serves.")
    settings_now = store.metadata.current_settings()
    if Settings.model_validate(settings_now) != Settings.model_validate(settings_before):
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
