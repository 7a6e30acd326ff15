"""Decide when to repair, and switch to the result. One repair runs at a time."""

import logging
import time
from pathlib import Path
from typing import Any

from daemon.engine.durability import owed
from daemon.engine.durability.checkpoints import checkpoints
from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.rebuild import retrain, switch
from daemon.engine.durability.repair_process import RepairProcess
from daemon.engine.durability.scrubbing import scrub_snapshots
from daemon.runtime.errors import PatentdError
from daemon.store.epoch import Epoch, Repair
from daemon.store.journal import Kind
from daemon.store.rebuild_lock import unless_rebuilding
from daemon.store.snapshots import Snapshot

log = logging.getLogger(__name__)

_LOOK_SECONDS = 1
_REST_SECONDS = 3
"""Before a prompt repair, so that an undo and the label after it need only one."""
_TURN_SECONDS = 20
"""How long a slow repair runs before it gives way to a prompt one."""
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 5, 3600
_LEFT = "That is left for the next start of the daemon; `patentd rebuild` does it now."


class Repairer:
    """Call it with the state's lock held."""

    def __init__(self, state: OpenState) -> None:
        self._state = state
        self._store = state.store
        self._process: RepairProcess | None = None
        self._in_background = False
        self._look_at = 0.0
        self._slow_is_next = False
        self._failure: str | None = None
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._retention_waits: Repair | None = None
        """It waits for what was taught by `after` and had become owed by `horizon`."""

    def status(self) -> dict[str, Any]:
        summary = owed.summary(self._store, self._state.classifier)
        return summary | {"running": self._process is not None, "failure": self._failure}

    def owed_ids(self, after: int) -> list[str]:
        """Return the patents that a repair from a position would unlearn."""
        return [
            name for name, each in self._state.classifier.owed.items() if each.first_seq > after
        ]

    def step(self) -> None:
        """Start, stop or finish the work in the background. A daemon calls this between batches."""
        if not self._in_background:
            scrub_snapshots(self._state)
            self._in_background = True
        if time.monotonic() < self._look_at:
            return
        self._look_at = time.monotonic() + _LOOK_SECONDS
        with unless_rebuilding(self._store.folder) as is_free:
            if self._process:
                self._watch(self._process, is_free)
            elif is_free:
                self._start_what_is_due()

    def finish(self) -> str:
        """With no daemon, do what takes about a minute. Say what is done and what is left."""
        done = not self._in_background and self.repair_now()
        status = self.status()
        left = "The daemon is seeing to it." if self._in_background else _LEFT
        sentences = (
            "The model has learned again, from only what stands." if done else "",
            owed.in_words(status),
            left if status["owed"] or status["label_edits"] else "",
        )
        return " ".join(filter(None, sentences))

    def repair_now(self) -> bool:
        """Do the prompt repair in this process, and return whether there was one."""
        self.close()
        scrub_snapshots(self._state)
        if not (due := owed.plan(self._store, self._state.classifier).prompt):
            return False
        epoch = owed.repaired_epoch(self._store, due.repair)
        self._state.snapshotter.wait()
        self._switch(due.repair, epoch, retrain(self._store, epoch, into=self._store.snapshots))
        return True

    def holds_back_retention(self, earliest_start: int | None = None) -> bool:
        """Whether a repair must come before retention moves the earliest start there.

        Only what was owed at the first asking counts, so a trickle cannot keep text for ever.
        Without a position, say whether the last one asked for still waits.
        """
        classifier, metadata = self._state.classifier, self._store.metadata
        if earliest_start is not None:
            asked_at = self._retention_waits.horizon if self._retention_waits else classifier.seq
            self._retention_waits = Repair(earliest_start, asked_at)
        if not self._retention_waits:
            return False
        start, asked_at = self._retention_waits
        waits = any(each.after < start for each in metadata.repairs_begun) or any(
            each.first_seq <= start and each.noticed_seq <= asked_at
            for each in owed.debts(self._store, classifier)
        )
        if waits and (self._process or not self._failure):
            return True
        if earliest_start is not None:
            self._retention_waits = None
        return False

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._store.sweep_scratch()
        self._process = None

    def _start_what_is_due(self) -> None:
        metadata, now = self._store.metadata, time.time()
        prompt, slow = owed.plan(self._store, self._state.classifier)
        begun = [each for each in metadata.repairs_begun if each.after >= metadata.earliest_start]
        is_awaited = self._retention_waits or self.status()["label_edits"]
        is_gathered = slow and (is_awaited or now >= slow.gathered_at)
        waiting = begun[0] if begun else slow.repair if slow and is_gathered else None
        if waiting and (self._slow_is_next or not prompt or self._is_nearly_done(waiting)):
            self._start(waiting, begun[:1], slow=not self._is_nearly_done(waiting))
        elif prompt and abs(now - prompt.since) >= _REST_SECONDS:
            self._start(prompt.repair, begun[:1], slow=False)

    def _is_nearly_done(self, repair: Repair) -> bool:
        reached = checkpoints(self._store, owed.repaired_epoch(self._store, repair))
        return owed.is_quick(self._state.classifier, reached[0].seq if reached else 0)

    def _start(self, repair: Repair, others: list[Repair], *, slow: bool) -> None:
        begun = [*dict.fromkeys([*others, repair])]
        if begun != self._store.metadata.repairs_begun:
            with self._state.writing():
                self._store.metadata.repairs_begun = begun
            log.info("repairing the model from seq %d", repair.after)
        scrub_snapshots(self._state)
        epoch = owed.repaired_epoch(self._store, repair)
        self._process = RepairProcess(self._store, repair, epoch, slow=slow)
        self._slow_is_next = not slow

    def _watch(self, process: RepairProcess, is_free: bool) -> None:
        if (outcome := process.outcome()) is None:
            if not is_free or self._must_give_way(process):
                process.ask_to_stop()
            return
        self._process, failure = None, outcome.failure
        self._store.sweep_scratch()
        if outcome.snapshot and process.epoch == owed.repaired_epoch(self._store, process.repair):
            try:
                self._switch(process.repair, process.epoch, outcome.snapshot)
            except PatentdError as error:
                failure = str(error)
            self._look_at = time.monotonic() + _REST_SECONDS
        scrub_snapshots(self._state)
        if failure:
            self._note_failure(failure)

    def _must_give_way(self, process: RepairProcess) -> bool:
        """A slow repair also stops to have an erased patent taken out of its own index."""
        if not process.slow or time.monotonic() - process.started_at < _TURN_SECONDS:
            return False
        is_overtaken = process.erased_at != self._store.metadata.erased_at
        return is_overtaken or bool(owed.plan(self._store, self._state.classifier).prompt)

    def _switch(self, repair: Repair, epoch: Epoch, snapshot: Path) -> None:
        switch(self._state, epoch, Snapshot(snapshot), Kind.REPAIR, repair._asdict())
        self._failure, self._retry_seconds = None, _FIRST_RETRY_SECONDS
        if self._in_background:
            log.info("the model is repaired up to seq %d", repair.horizon)

    def _note_failure(self, cause: str) -> None:
        log.error("a repair failed (%s); trying again in %d s", cause, self._retry_seconds)
        self._failure, self._look_at = cause, time.monotonic() + self._retry_seconds
        self._retry_seconds = min(2 * self._retry_seconds, _LAST_RETRY_SECONDS)
