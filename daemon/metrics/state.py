"""Metrics read from the engine's state, which survive a restart."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from daemon.engine.engine import Engine
from daemon.text.languages import LANGUAGES
from learners.evaluation.measures import MEASURES

# Exported from zero, so that the first dead letter of a kind shows as an increase.
_REASONS = (
    *("invalid_json", "invalid_patent", "invalid_label", "invalid_symbol"),
    *("no_text", "too_large", "tombstone", "erased"),
)
Samples = Iterable[tuple[Sequence[str], float]]


def gauge(name: str, meaning: str, labels: Sequence[str], samples: Samples) -> Metric:
    family = GaugeMetricFamily(f"patentd_{name}", meaning, labels=labels)
    for values, value in samples:
        family.add_metric(values, value)
    return family


def counter(name: str, meaning: str, labels: Sequence[str], samples: Samples) -> Metric:
    family = CounterMetricFamily(f"patentd_{name}", meaning, labels=labels)
    for values, value in samples:
        family.add_metric(values, value)
    return family


def single(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"patentd_{name}", meaning, value)


def of_engine(engine: Engine) -> list[Metric]:
    return [
        *_quality(engine),
        *_levels(engine),
        *_routing(engine),
        *_route_windows(engine),
        *_cases(engine),
        *_counts(engine),
        *_repairs(engine),
        *_model(engine),
    ]


def _quality(engine: Engine) -> Iterator[Metric]:
    classifier = engine.classifier
    windows = [
        ((task, learner, window), values)
        for task, learners in engine.measures().items()
        for learner, by_window in learners.items()
        for window, values in by_window.items()
    ]
    for name in (*MEASURES, "map_relaxed", "cases"):
        yield gauge(
            f"prequential_{name}",
            f"{name} of the stored rankings against the confirmed labels.",
            ("task", "learner", "window"),
            ((key, values[name]) for key, values in windows if name in values),
        )
    sections = [
        ((task, section), values)
        for task, report in engine.task_reports().items()
        for section, values in report.get("sections", {}).items()
    ]
    for name in ("map", "p_at_1"):
        yield gauge(
            f"section_{name}",
            f"{name} of the served learner, by the section of the main symbol.",
            ("task", "section"),
            ((key, values[name]) for key, values in sections),
        )
    served = (((task, engine.classifier.served(task)), 1) for task in classifier.tasks)
    yield gauge("served_learner", "The learner that a task publishes.", ("task", "learner"), served)


def _levels(engine: Engine) -> Iterator[Metric]:
    found = engine.level_measures()
    levels = [
        ((task, level, window), values)
        for task, by_level in found["levels"].items()
        for level, by_window in by_level.items()
        for window, values in by_window.items()
    ]
    for name in (*MEASURES, "cases"):
        yield gauge(
            f"level_{name}",
            f"{name} of a hierarchical task at each of its levels.",
            ("task", "level", "window"),
            ((key, values[name]) for key, values in levels),
        )
    for metric, part, name, meaning in (
        ("sure_share", "sure", "share", "Share of labelled paths that had a sure step."),
        ("sure_precision", "sure", "precision", "Precision of the deepest sure step."),
        ("unit_accuracy", "units", "accuracy", "Share of units that had a confirmed label."),
        ("unit_cases", "units", "cases", "Named units whose patent has a label."),
    ):
        samples = (
            ((task, window), values[name])
            for task, by_window in found[part].items()
            for window, values in by_window.items()
            if name in values
        )
        yield gauge(metric, meaning, ("task", "window"), samples)


def _routing(engine: Engine) -> Iterator[Metric]:
    evaluator = engine.classifier.evaluator
    routes = [
        ((task, route), f"{task}/{route}")
        for task in engine.classifier.tasks
        for route in ("auto", "audit", "review")
    ]
    by_route = ("task", "route")
    routed = ((labels, evaluator.routes[key]) for labels, key in routes)
    yield counter("routed", "Rankings by route; audit is published as review.", by_route, routed)
    labelled = [(labels, key) for labels, key in routes if evaluator.routes_labelled[key]]
    yield gauge(
        "routing_precision",
        "Share of a route's labelled rankings whose first label was right.",
        by_route,
        (
            (labels, evaluator.routes_right[k] / evaluator.routes_labelled[k])
            for labels, k in labelled
        ),
    )
    cases = ((labels, evaluator.routes_labelled[key]) for labels, key in labelled)
    yield gauge("routing_cases", "A route's rankings that have a label.", by_route, cases)
    shares = (
        ((task,), report["routing"]["auto_share"])
        for task, report in engine.task_reports().items()
        if "auto_share" in report["routing"]
    )
    yield gauge("routing_auto_share", "Share of rankings routed auto.", ("task",), shares)
    settings = engine.classifier.settings.tasks
    targets = (
        ((task,), settings[task].selection.target_precision) for task in engine.classifier.tasks
    )
    yield gauge("routing_target_precision", "What the route auto aims at.", ("task",), targets)


def _route_windows(engine: Engine) -> Iterator[Metric]:
    routing = {task: report["routing"] for task, report in engine.task_reports().items()}
    suspended = (((task,), each["suspended"] is not None) for task, each in routing.items())
    yield gauge("routing_suspended", "Whether auto is suspended.", ("task",), suspended)
    windows = [((t, w), each[w]) for t, each in routing.items() for w in ("live", "recent")]
    labels, tasks = ("task", "window"), engine.classifier.settings.tasks
    shares = ((key, figures["auto_share"]) for key, figures in windows)
    yield gauge("auto_share", "Share of a window's rankings routed auto.", labels, shares)
    cases = ((key, figures["auto_cases"]) for key, figures in windows)
    yield gauge("auto_cases", "Labelled rankings behind auto_precision.", labels, cases)
    precisions = []
    for key, figures in windows:
        main = tasks[key[0]].selection.target_label == "main"
        precision = figures["auto_main_precision" if main else "auto_precision"]
        precisions.append((key, math.nan if precision is None else precision))
    yield gauge("auto_precision", "Precision of auto, as the target counts it.", labels, precisions)


def _cases(engine: Engine) -> Iterator[Metric]:
    """Patents that had help, which the other measures leave out."""
    cases = [
        (task, case, figures)
        for task, by_case in engine.cases().items()
        for case, figures in by_case.items()
    ]
    labels = "task", "case", "window"
    for part, names in (
        ("measures", ("map", "p_at_1", "cases")),
        ("routing", ("auto_share", "auto_precision", "auto_cases")),
    ):
        for name in names:
            samples = (
                ((task, case, window), values[name])
                for task, case, figures in cases
                for window, values in figures[part].items()
                if values.get(name) is not None
            )
            yield gauge(
                f"apart_{name}", f"{name} of a kind of case, measured apart.", labels, samples
            )


def _repairs(engine: Engine) -> Iterator[Metric]:
    repair = engine.repair_status()
    age = max(0.0, time.time() - repair["oldest_at"]) if repair["oldest_at"] else 0
    for name, meaning, value in (
        (
            "repairs_owed",
            "Patents that a repair has yet to take out of the weights.",
            repair["owed"],
        ),
        ("repairs_owed_erased", "The erased ones among them.", repair["erased"]),
        ("repairs_blocked", "Patents that dropped text keeps from a repair.", repair["blocked"]),
        ("repair_oldest_age_seconds", "How long the oldest repair has been owed.", age),
        ("repair_running", "Whether a repair is at work.", repair["running"]),
        ("repair_failed", "Whether the last repair failed.", repair["failure"] is not None),
    ):
        yield single(name, meaning, value)


def _counts(engine: Engine) -> Iterator[Metric]:
    evaluator, counts = engine.classifier.evaluator, engine.counts()
    yield counter("patents", "Distinct patents.", (), [((), counts["patents"])])
    yield counter("labels", "Label messages that changed a set.", (), [((), counts["labels"])])
    late = [((), counts["labels_too_late"])]
    yield counter("labels_too_late", "Labels that came after their text was dropped.", (), late)
    ignored = [((), counts["ignored_schemes"])]
    yield counter("ignored_schemes", "Sets of labels in a scheme that is not set up.", (), ignored)
    skipped = (((lang,), evaluator.skipped[lang]) for lang in LANGUAGES)
    yield counter("patents_skipped", "Patents that no task took.", ("lang",), skipped)
    unknown = (((scheme,), count) for scheme, count in counts["unknown_symbols"].items())
    yield counter(
        "unknown_symbols", "Confirmed symbols that an edition lacks.", ("scheme",), unknown
    )
    reasons = sorted({*_REASONS, *evaluator.dead_letters})
    letters = (((reason,), evaluator.dead_letters[reason]) for reason in reasons)
    yield counter("dead_letters", "Rejected records.", ("reason",), letters)
    for name, meaning in (
        ("patents_awaiting_labels", "Patents with no confirmed label."),
        ("labels_awaiting_patents", "Labelled ids whose patent has not come."),
    ):
        yield single(name, meaning, counts[name])
    if evaluator.last_label_at:
        age = max(0.0, time.time() - evaluator.last_label_at)
        yield single("last_label_age_seconds", "Time since a label last changed a set.", age)
    paused = engine.classifier.paused
    yield single("paused", "Whether learning is paused.", paused)


def _model(engine: Engine) -> Iterator[Metric]:
    classifier = engine.classifier
    resident = classifier.models.resident_bytes()
    sizes = (((task,), resident[task]) for task in classifier.tasks)
    yield gauge("model_bytes", "Size of a task's models in memory.", ("task",), sizes)
    pruned = (((task,), classifier.models.prunings[task]) for task in classifier.tasks)
    yield counter("prunings", "Times that weights were dropped for memory.", ("task",), pruned)
    ceiling = classifier.settings.memory.ceiling_mb * 10**6
    yield single("memory_ceiling_bytes", "The configured memory ceiling.", ceiling)
    newest = engine.store.snapshots.newest_first()[:1]
    unsaved = classifier.seq - (newest[0].seq if newest else 0)
    yield single("events_since_snapshot", "Journal events that a restart would replay.", unsaved)
    for snapshot in newest:
        with suppress(FileNotFoundError):
            age = max(0.0, time.time() - snapshot.path.stat().st_mtime)
            yield single("snapshot_age_seconds", "Age of the newest snapshot.", age)
