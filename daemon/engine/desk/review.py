"""Hand out the queue's pages, and note which patents were drawn at random and which hunted."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from daemon.engine.admin import explain
from daemon.engine.classifier import Classifier
from daemon.engine.desk.cursors import Cursors
from daemon.engine.desk.index import Index
from daemon.engine.desk.listings import title_of
from daemon.engine.desk.orders import BY_AGE, Listed, Orders, Selection
from daemon.engine.desk.rows import symbols_at
from daemon.engine.portfolio.spread import spread
from daemon.store.rankings import PROBABILITY_STEPS

_SPREAD, _SPREAD_AMONG = 20, 800
_MOST_HUNTED = 20_000
_ROUNDS = 2


class Review:
    """What it remembers outlives the index and the classifier."""

    def __init__(self) -> None:
        self.hunted: dict[str, None] = {}
        """Ids that were listed for having a label or a word. Their labels flatter the model."""
        self._cursors = Cursors()
        self._spreads: dict[str, tuple[int, list[int]]] = {}

    def page(
        self,
        classifier: Classifier,
        index: Index,
        selection: Selection,
        cursor: str | None,
        limit: int,
    ) -> dict[str, Any]:
        orders = Orders(index.sql, classifier, index.queue.rows, selection)
        given = self._cursors.given(cursor)

        def listed() -> list[Listed]:
            if selection.order in BY_AGE:
                return orders.by_age(int(cursor.partition("-")[2]) if cursor else None, limit + 1)
            return orders.by_model(given, limit + 1, self._spread(classifier, index, orders))

        # However long the queue is, what a page shows is ranked by today's model first.
        found = listed()
        for _ in range(_ROUNDS):
            if stale := orders.stale_among([each.seq for each in found[:limit]]):
                index.queue.rerank(stale)
                found = listed()
        page, following = found[:limit], None
        if len(found) > limit:
            seqs = [each.seq for each in page]
            is_by_age = selection.order in BY_AGE
            following = f"0-{seqs[-1]}" if is_by_age else self._cursors.after([*given, *seqs])
        index.queue.note_draws(orders.task, [each.seq for each in page if each.is_draw])
        items = [_item(classifier, index, orders, each.seq) for each in page]
        if orders.label:
            hunted = (item for item, each in zip(items, page, strict=True) if not each.is_draw)
            self.note_hunted(item["id"] for item in hunted if item)
        return {"items": [*filter(None, items)], "total": orders.total(), "next": following}

    def note_hunted(self, ids: Iterable[str]) -> None:
        self.hunted.update(dict.fromkeys(ids))
        for each in [*self.hunted][:-_MOST_HUNTED]:
            del self.hunted[each]

    def _spread(self, classifier: Classifier, index: Index, orders: Orders) -> Sequence[int]:
        """Until a model has a few labels, its doubts mean nothing."""
        if orders.order != "informative" or orders.learned >= _SPREAD:
            return ()
        patents = classifier.evaluator.counts["patents"]
        if self._spreads.get(orders.task, (-1,))[0] != patents:
            query = "SELECT seq FROM queue WHERE task = ? ORDER BY draw DESC LIMIT ?"
            vectors = {}
            for (seq,) in index.sql.execute(query, (orders.task, _SPREAD_AMONG)):
                history = classifier.history(classifier.journal.event(seq).id)
                idf = classifier.idf.get(history.lang)
                if idf and (terms := classifier.stored_terms(history.patents[-1])):
                    vectors[seq] = idf.weigh(terms)
            picked = [[*vectors][at] for at in spread([*vectors.values()], _SPREAD)]
            if index.seq < classifier.seq:
                return picked
            self._spreads[orders.task] = patents, picked
        return self._spreads[orders.task][1]


def _item(classifier: Classifier, index: Index, orders: Orders, seq: int) -> dict[str, Any] | None:
    first = classifier.journal.event(seq)
    history, row = classifier.history(first.id), index.queue.row(orders.task, seq)
    # The journal decides, since the index may be behind it.
    if history.last_seq > index.seq and orders.task not in index.queue.rows.as_stored(history, ()):
        return None
    chances = {label: chance for label, chance, *_ in reversed(orjson.loads(row.chances))}
    return {
        "id": history.id,
        "title": title_of(classifier, first.id),
        "received_at": explain.iso(first.at),
        "task": row.shown,
        "selected": orjson.loads(row.selected),
        "probability": row.certainty / PROBABILITY_STEPS if chances else None,
        "unit": row.unit,
        "known": symbols_at(row.known),
    } | ({"label_probability": round(chances.get(orders.label, 0), 4)} if orders.label else {})
