"""What a label message says, beside the sets that stand and the scheme's revisions."""

from collections.abc import Mapping

from daemon.engine.ingest.copies import last_publication
from daemon.engine.state.corpus import Corpus
from daemon.engine.state.history import History
from daemon.records.publications import Publication
from daemon.runtime.errors import Rejected
from daemon.schemes.spelling import quote

Sent = Mapping[str, list[str]]


def new_sets(
    corpus: Corpus, history: History, sets: Sent, publication: str | None
) -> dict[str, list[str]]:
    """Leave out a set where a later publication's stands, or the same in its symbols of old."""
    new = dict(sets)
    for name in {name for name, _ in history.sets} & sets.keys():
        standing = [each for key, each in history.sets.items() if key[0] == name]
        today = [symbol for each in standing for symbol in corpus.schemes[name].current(*each)]
        is_revised = today != [symbol for each in standing for symbol in each.symbols]
        if is_revised and today and sets[name] == [*dict.fromkeys(today)]:
            del new[name]
        elif publication:
            latest = history.confirmations.publications.get(name)
            if Publication.parse(publication).precedes(
                latest or last_publication(corpus.journal, history)
            ):
                del new[name]
    return new


def without_echoes(corpus: Corpus, history: History, sets: Sent) -> Sent:
    """Leave out what somebody has decided before: in a file's record, that is an old export."""
    echoes = {
        name
        for (name, symbols), seq in history.confirmations.decided.items()
        if name in sets
        and sets[name] in ([*symbols], [*dict.fromkeys(corpus.schemes[name].current(symbols, seq))])
    }
    return {name: symbols for name, symbols in sets.items() if name not in echoes}


def renewed(corpus: Corpus, history: History, sets: Sent) -> list[str]:
    """Name the own schemes whose standing set is sent again after its labels were made anew."""
    return [
        name
        for name, symbols in sets.items()
        if (scheme := corpus.schemes[name]).is_own
        and (standing := history.sets.get((name, "")))
        and scheme.current(*standing) != scheme.current(standing.symbols, corpus.seq + 1)
        and {*symbols} == {*standing.symbols}
    ]


def without_deleted(corpus: Corpus, sets: Sent) -> tuple[Sent, Rejected | None]:
    """A label that was deleted on the page would count as none, so its sender is told."""
    kept, deleted = dict(sets), list[str]()
    for name, labels in sets.items():
        if (scheme := corpus.schemes[name]).retired:
            gone = [each for each in labels if not scheme.current([each], corpus.seq + 1)]
            deleted += [f"{name}: {quote(each)} was deleted; add it again first" for each in gone]
            kept[name] = [each for each in labels if each not in gone]
            if gone and not kept[name]:
                del kept[name]
    return kept, Rejected("invalid_symbol", deleted[0]) if deleted else None
