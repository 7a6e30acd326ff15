"""The confirmed labels of a scheme, read from the journal without loading a model."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from daemon.engine.state.history import History
from daemon.engine.state.schemes import Schemes
from daemon.engine.state.tasks import Tasks
from daemon.store.folder import Store
from daemon.store.journal import Kind


def confirmed_labels(
    store: Store, schemes: Schemes, name: str, until: int, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each patent that has wanted labels, with those labels as the revisions left them."""
    tasks, scheme = Tasks(store.metadata.current_epoch(), schemes), schemes[name]
    ids = {
        event.id: None
        for event in store.journal.events(0, until)
        if event.kind == Kind.LABEL
        and any(map(wanted, scheme.current(event.head["labels"].get(name, ()), event.seq)))
    }
    for patent_id in ids:
        sets = History(tasks, store.journal.history(patent_id, until)).sets
        own = (confirmed for (kind, _), confirmed in sets.items() if kind == name)
        if labels := [each for one in own for each in scheme.current(*one) if wanted(each)]:
            yield patent_id, labels


def count_examples(store: Store, schemes: Schemes, name: str, top: str) -> Counter[str]:
    """Count the patents at or below `top`, and at or below each place under it."""
    scheme, counts = schemes[name], Counter[str]()

    @cache
    def places(label: str) -> set[str]:
        lineage = {*scheme.ancestors(label), *scheme.path(label)}
        return lineage if top in lineage else set()

    head = store.journal.head()
    for _, labels in confirmed_labels(store, schemes, name, head, lambda each: bool(places(each))):
        counts.update(set[str]().union(*map(places, labels)))
    return counts
