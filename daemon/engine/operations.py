"""What an operator can ask of an engine. Arguments and results are JSON, as they cross a socket."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from daemon import arrivals
from daemon.engine import erasure, explain, rebuild, report
from daemon.engine.engine import Engine
from daemon.engine.epoch import Epoch
from daemon.engine.packing import SLOTS
from daemon.errors import PatentdError, SettingsError
from daemon.messages import parse_patent
from daemon.store.journal import Kind
from learners.measures import AP, CASES, ONE
from learners.paired import paired_difference


def _set_paused(engine: Engine, paused: bool) -> bool:
    """Return whether this changed anything."""
    if paused == (engine.classifier.paused_at is not None):
        return False
    with engine.writing():
        engine.record(Kind.PAUSE if paused else Kind.RESUME, {})
    return True


def compare_with_served(engine: Engine, task: str, learner: str) -> dict[str, Any]:
    _require_learner(engine, task, learner)
    served = engine.predictor.served(task)
    board = engine.classifier.ledger.boards[task]
    sums = board.recent_sums()[:, [SLOTS[learner], SLOTS[served]]]
    precisions = sums[sums[:, :, CASES].all(axis=1), :, AP] / ONE
    gap = paired_difference(*precisions.T)._asdict() if len(precisions) > 1 else None
    measures = {name: board.measures(SLOTS[name]) for name in (served, learner)}
    return {"served": served, "measures": {task: measures}, "difference": gap}


def promote(engine: Engine, task: str, learner: str) -> None:
    _require_learner(engine, task, learner)
    with engine.writing():
        engine.record(Kind.PROMOTE, {"task": task, "learner": learner})
        engine.promoted[task] = learner
        engine.store.database.put("promoted", engine.promoted)


def retry(engine: Engine, seq: int, replacement: str | None = None) -> str | None:
    """Take a dead letter in again. If it still fails, leave it and return the cause."""
    letter = engine.store.dead_letters.get(seq)
    if letter is None:
        raise PatentdError(f"there is no dead letter {seq}")
    raw = letter.raw if replacement is None else replacement.encode()
    if raw is None:
        return "its bytes were not kept; give the record with --with FILE"
    origin = arrivals.Origin(f"dead letter {seq}")
    arrival = arrivals.from_bytes(raw, letter.role, origin)  # type: ignore[arg-type]
    if arrival.parsed.rejections:
        return "; ".join(map(str, arrival.parsed.rejections))
    terms = engine.featurize([arrival])
    with engine.writing():
        engine.store.dead_letters.remove(seq)
        engine.take([arrival], terms)
    return None


def adopt(engine: Engine, snapshot: str, epoch: dict[str, Any], replaces: str) -> None:
    rebuild.adopt(engine, Path(snapshot), Epoch.model_validate(epoch), replaces)


def explain_patent(engine: Engine, patent_id: str) -> dict[str, Any]:
    record = explain.record_of(engine, patent_id)
    if record is None:
        hint = explain.spelling_hint(engine, patent_id)
        raise PatentdError(f"the state knows no patent {patent_id!r}{hint}")
    text = explain.newest_text(engine, patent_id)
    return {"then": record, "today": explain.explained(engine, text) if text else None}


def explain_text(engine: Engine, text: str) -> dict[str, Any]:
    parsed = parse_patent({"id": "unnamed", "abstract": text})
    if parsed.patent is None:
        raise SettingsError("the text is empty")
    return {"then": None, "today": explain.explained(engine, parsed.patent)}


def _require_learner(engine: Engine, task: str, learner: str) -> None:
    tasks = engine.classifier.rules.tasks
    if task not in tasks:
        raise SettingsError(f"no task {task!r} here; the tasks are {', '.join(tasks)}")
    if learner not in tasks[task].learners:
        raise SettingsError(f"{task} runs {', '.join(tasks[task].learners)}; not {learner!r}")


READING: dict[str, Callable[..., Any]] = {
    "status": report.status,
    "compare_with_served": compare_with_served,
    "explain": explain_patent,
    "explain_text": explain_text,
}
WRITING: dict[str, Callable[..., Any]] = {
    "pause": partial(_set_paused, paused=True),
    "resume": partial(_set_paused, paused=False),
    "promote": promote,
    "retry": retry,
    "erase": erasure.erase,
    "adopt_rebuild": adopt,
}
OPERATIONS = READING | WRITING
