"""Today's answers for stored patents, which an export asks of the state's one model."""

from collections.abc import Sequence
from typing import Any

from daemon.engine.classifier import Classifier
from daemon.engine.ingest import predictor, published
from daemon.records.messages import Patent


def suggestions(classifier: Classifier, ids: Sequence[str], task: str | None) -> list[Any]:
    """Return the `tasks` of the prediction that each patent would get now."""
    asked = [predictor.Asked(classifier.history(each)) for each in ids]
    return [
        published.prediction(classifier, Patent(id=each, lang=one.history.lang), answers, 0)[
            "tasks"
        ]
        for each, one, answers in zip(
            ids, asked, predictor.today(classifier, asked, task), strict=True
        )
    ]
