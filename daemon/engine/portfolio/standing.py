"""What a patent counts as in each task: confirmed, settled by its family, or only suggested."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from daemon.engine.classifier import Classifier
from daemon.engine.ingest import predictor
from daemon.engine.ingest.predictor import Answer
from daemon.engine.state.history import History
from daemon.engine.state.tasks import Tasks
from daemon.schemes.own import exclusive
from daemon.store.rankings import PROBABILITY_STEPS

Status = Literal["confirmed", "family", "suggested"]


class Standing(NamedTuple):
    labels: Sequence[str]
    status: Status
    probability: float | None = None
    """Of the first suggestion."""
    since: int = 0
    """The journal position of the confirmation."""


def standings(classifier: Classifier, histories: Sequence[History]) -> list[dict[str, Standing]]:
    """Return each patent's standing by task, with today's suggestions where no label stands."""
    found = [settled(classifier, each, own_relatives(classifier, each)) for each in histories]
    tasks = len(classifier.tasks)
    unsettled = [at for at, own in enumerate(found) if len(own) < tasks and histories[at].patents]
    asked = [predictor.Asked(histories[at]) for at in unsettled]
    for at, answers in zip(unsettled, predictor.today(classifier, asked), strict=True):
        for task in {each.scope.task for each in answers} - found[at].keys():
            if own := [a for a in answers if a.scope.task == task and a.probabilities]:
                labels = [label for answer in own for label in selected_by(answer)]
                least = min(answer.probabilities[0] for answer in own) / PROBABILITY_STEPS
                found[at][task] = Standing(labels, "suggested", least)
    return found


def settled(
    classifier: Classifier, history: History, relatives: Sequence[History]
) -> dict[str, Standing]:
    """Return the labels that finish each task, the patent's own or else its family's."""
    tasks, found = classifier.tasks, {}
    for name, task in tasks.items():
        themes = [theme for scheme, theme in history.sets if scheme == task.scheme]
        if any(history.is_finished(name, theme) for theme in themes):
            symbols = [each for theme in themes for each in history.symbols(name, theme)]
            found[name] = Standing(
                symbols, "confirmed", None, _first_confirmed(history, task.scheme)
            )
        elif not themes and (relative := settling_relative(tasks, relatives, name)):
            found[name] = Standing(
                relative.symbols(name), "family", None, _first_confirmed(relative, task.scheme)
            )
    return found


def own_relatives(classifier: Classifier, history: History) -> Sequence[History]:
    """Relatives settle only an own scheme, so without one they need not be looked up."""
    tasks = classifier.tasks
    return classifier.relatives(history) if any(tasks.scheme(t).is_own for t in tasks) else ()


def settling_relative(tasks: Tasks, relatives: Iterable[History], task: str) -> History | None:
    """Return the relative that was confirmed last. Offices differ, so theirs settle nothing."""
    if not tasks.scheme(task).is_own:
        return None
    finished = (each for each in relatives if each.is_finished(task))
    return max(finished, key=lambda each: each.sets[tasks[task].scheme, ""].seq, default=None)


def invention_of(history: History, relatives: Iterable[History]) -> int:
    """Name an invention by the journal position of its first patent."""
    return min(each.patents[0].seq for each in (history, *relatives) if each.patents)


def is_held(history: History) -> bool:
    """Whether this is one of the user's own patents."""
    patents = history.patents
    return bool(patents) and not history.erased and not patents[-1].head.get("starter")


def selected_by(answer: Answer) -> Sequence[str]:
    order = answer.rankings.order[answer.served, : answer.rankings.selected[answer.served]]
    return exclusive([answer.names[label] for label in order.tolist()])


def _first_confirmed(history: History, scheme: str) -> int:
    return next((each.seq for each in history.labels if scheme in each.head["labels"]), 0)
