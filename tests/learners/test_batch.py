import numpy as np

from learners.batch import Entry, batch_of
from learners.features.document import Document
from learners.steps import Lesson


def test_a_batch_gives_back_every_part_of_documents_of_any_size():
    random = np.random.default_rng(0)
    parts = [
        (
            random.integers(2**32, size=size, dtype=np.uint32),
            random.random(size, np.float32),
            random.random(size) < 0.5,
            size // 2,
            random.random(),
        )
        for size in [*range(18), 0, 70_000, 3]
    ]
    entries = [
        Entry(Document.of(*each), at % 2 == 0, range(at % 5), 2**63 - 1 - at, Lesson(at % 4))
        for at, each in enumerate(parts)
    ]
    batch = batch_of(entries)
    assert (batch.most_terms, batch.most_labels) == (70_000, 4)
    for at, (entry, given) in enumerate(zip(entries, parts, strict=True)):
        back, step = batch.document(at), batch.steps[at]
        np.testing.assert_equal(
            (back.ids, back.values, back.established, back.words, back.length), given
        )
        assert batch.true_labels(at).tolist() == list(entry.labels)
        assert (step["asks"], step["key"], step["lesson"]) == (entry.asks, entry.key, entry.lesson)
