"""The neighbour index beside tantivy: the cost of a replay's steps, and whether results repeat."""

import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import tantivy

from benchmarks import common
from daemon.cli.terminal import print_table
from daemon.neighbours import Neighbours
from learners.example import Example, TermVector
from learners.features.featurizer import Featurizer
from learners.features.idf import RunningIdf
from learners.settings import FeatureSettings

_STEPS, _FEW, _VOTERS = 300, 5000, 64


class Tantivy:
    """Holds a patent's 64 strongest terms, and searches by 12. It takes no cosines."""

    def __init__(self, folder: Path) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="basic")
        builder.add_integer_field("key", stored=True, indexed=True)
        self._schema = builder.build()
        self._index = tantivy.Index(self._schema, path=tempfile.mkdtemp(dir=folder))
        self.writer = self._index.writer(50_000_000, 1)

    def put(self, key: int, x: TermVector) -> None:
        self.writer.add_document(tantivy.Document(terms=" ".join(_strongest(x, 64)), key=key))

    def commit(self) -> None:
        self.writer.commit()
        self._index.reload()

    def search(self, x: TermVector) -> list[tuple[float, tantivy.DocAddress]]:
        terms = (tantivy.Query.term_query(self._schema, "terms", t) for t in _strongest(x, 12))
        query = tantivy.Query.boolean_query([(tantivy.Occur.Should, each) for each in terms])
        return self._index.searcher().search(query, _VOTERS, count=False).hits

    def keys(self, x: TermVector) -> set[int]:
        return {self._index.searcher().doc(hit)["key"][0] for _, hit in self.search(x)}


def _strongest(x: TermVector, count: int) -> list[str]:
    return [*map(str, x.ids[np.argsort(-x.values)[:count]].tolist())]


def _microseconds(step: Callable[[int], object], numbers: range) -> int:
    step(numbers[0])
    started = time.process_time()
    for number in numbers[1:]:
        step(number)
    return round((time.process_time() - started) / (len(numbers) - 1) * 1e6)


def _costs(
    patents: Sequence[TermVector],
    put: Callable[[int, TermVector], None],
    commit: Callable[[], None],
    search: Callable[[TermVector], object],
) -> list[int]:
    def step(number: int) -> None:
        search(patents[number])
        put(number, patents[number])
        commit()

    first, last = range(len(patents) - _STEPS), range(len(patents) - _STEPS, len(patents))
    adding = _microseconds(lambda number: put(number, patents[number]), first)
    commit()
    return [adding, _microseconds(lambda n: search(patents[n]), last), _microseconds(step, last)]


def _found(patents: Sequence[TermVector], folder: Path, commit_every: int) -> list[set[int]]:
    engine = Tantivy(folder)
    for number, x in enumerate(patents[:_FEW], 1):
        engine.put(number, x)
        if number % 10 == 0:
            engine.writer.delete_documents_by_term("key", number - 5)
        if number % commit_every == 0:
            engine.commit()
    engine.commit()
    return [*map(engine.keys, islice(patents, _FEW, _FEW + _STEPS))]


def main() -> None:
    corpus = common.corpus_of(common.corpus_argument(__doc__).parse_args())
    featurizer, idf, patents, labels = Featurizer("en", FeatureSettings()), RunningIdf(), [], []
    for record in common.records(corpus):
        idf.observe(terms := featurizer.terms(record))
        patents.append(idf.weigh(terms))
        labels.append({"cpc": record["labels"]["cpc"]})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        engine, index = Tantivy(folder), Neighbours(folder, lambda _, symbol: [symbol, symbol[:4]])
        theirs = _costs(patents, engine.put, engine.commit, engine.search)
        ours = _costs(
            patents,
            lambda key, x: index.put(key, key, "en", x, None, labels[key], new=True),
            lambda: None,
            lambda x: index.voters(Example(x, None, "en"), -1, [("cpc", ())]),
        )
        heads = "CPU µs", "add", "search", "search, add and commit"
        print_table(heads, [["tantivy", *theirs], ["patentd", *ours]])
        once, often = (_found(patents, folder, every) for every in (_FEW, 250))
    differ = sum(one != other for one, other in zip(once, often, strict=True))
    print(f"With other commits, tantivy finds other patents in {differ} of {_STEPS} searches.")


if __name__ == "__main__":
    main()
