import tarfile
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from daemon.neighbours import Neighbours, kept_terms
from daemon.neighbours.postings import ROWS
from daemon.store import parts
from daemon.store.snapshots import Draft, Snapshot
from learners.example import Example, TermVector

NOBODY = -1
FOLDERS = count()


def key_of(number):
    return (number + 1) * 0x9E3779B97F4A7C15 % 2**63


def text(*words):
    ids = (np.array(words, np.uint64) * 0x9E3779B1 % 2**32).astype(np.uint32)
    return TermVector.of(ids, np.full(len(ids), len(ids) ** -0.5, np.float32))


def direction(seed, noise=0):
    vector = np.random.default_rng(seed).normal(size=100)
    vector += noise * np.random.default_rng([seed, 1]).normal(size=100)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


@pytest.fixture
def new(tmp_path):
    opened = []

    def new(snapshot=None):
        (folder := tmp_path / f"index{next(FOLDERS)}").mkdir()
        opened.append(Neighbours(folder, lambda scheme, symbol: [symbol, symbol[0]]))
        if snapshot:
            opened[-1].load(snapshot.path, snapshot.checksums())
        return opened[-1]

    yield new
    for index in opened:
        index.close()


def saved(index, folder):
    draft = Draft(folder, folder / f"{next(FOLDERS):012d}-epoch")
    for path, checksum in index.saved().items():
        draft.link(path, checksum)
    draft.finish(index.unsaved())
    return Snapshot(draft.destination)


def put(index, number, terms, *symbols, scheme="cpc", lang="en", vector=None):
    index.put(key_of(number), number, lang, terms, vector, {scheme: symbols})


def named(voters):
    bounds = zip(voters.starts, voters.starts[1:], strict=False)
    return [[voters.names[each] for each in voters.symbols[a:b]] for a, b in bounds]


def votes(index, terms, *within, scheme="cpc", lang="en", without=NOBODY):
    [(voters, _)] = index.voters(Example(terms, None, lang), without, [(scheme, within)])
    return named(voters)


def vector_votes(index, vector, *within):
    [(_, voters)] = index.voters(Example(text(0), vector, "en"), NOBODY, [("cpc", within)])
    return named(voters)


def precedents(index, terms, scheme=None, within=()):
    found = index.nearest(Example(terms, None, "en"), NOBODY, scheme, within, 10)
    return [seq for seq, _ in found]


@pytest.fixture(scope="module")
def two_segments(tmp_path_factory):
    """Patents 0 and 1 are in a file, and the last ten in memory. Only these have vectors."""
    folder = tmp_path_factory.mktemp("two_segments")
    index, filler = Neighbours(folder, lambda scheme, symbol: [symbol, symbol[0]]), text(99)
    put(index, 0, text(1, 2, 3), "A1", vector=direction(0))
    put(index, 1, text(1, 2, 4, 5), "B1", vector=direction(1))
    for number in range(2, ROWS):
        put(index, number, filler, "F1")
    for number in range(ROWS, ROWS + 10):
        put(index, number, text(1, number), "C1", vector=direction(number))
    snapshot = saved(index, folder)
    index.close()
    return snapshot


def test_voters_are_the_nearest_of_an_exact_search(new):
    index, random = new(), np.random.default_rng(1)
    patents = [{*random.choice(300, 20, replace=False).tolist()} for _ in range(1000)]
    for number, words in enumerate(patents[1:], 1):
        put(index, number, text(*words), f"A{number}")
    [(voters, _)] = index.voters(Example(text(*patents[0]), None, "en"), NOBODY, [("cpc", ())])
    exact = sorted((len(patents[0] & words) / 20 for words in patents[1:]), reverse=True)
    assert voters.cosines == pytest.approx(exact[:64], abs=0.005)
    assert [len(patents[0] & patents[int(own[0][1:])]) / 20 for own in named(voters)] == exact[:64]
    asked = Example(text(*patents[0]), None, "en"), NOBODY, [("cpc", ())]
    [(fewer, _)] = index.voters(*asked, quick=True)
    assert fewer.cosines == pytest.approx(exact[:30], abs=0.005)


def test_the_nearest_vectors_are_those_of_an_exact_search(new):
    index = new()
    vectors = np.array([direction(seed) + direction(5000 + seed % 20) for seed in range(2001)])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for number, vector in enumerate(vectors[:-1]):
        put(index, number, text(number), f"A{number}", vector=vector)
    exact = {f"A{number}" for number in np.argsort(-(vectors[:-1] @ vectors[-1]))[:10]}
    assert exact <= {own[0] for own in vector_votes(index, vectors[-1])[:20]}


def test_of_equal_vectors_the_same_are_found_on_every_processor(new):
    index = new()
    for number in range(700):
        put(index, number, text(number), f"A{number}", vector=direction(0) * (-1) ** number)
    found = [int(own[0][1:]) for own in vector_votes(index, direction(0))]
    assert found == [*range(698, 618, -2)]


def test_a_patent_has_no_voter_of_another_language_nor_itself(new):
    index = new()
    put(index, 0, text(1, 2), "A1")
    put(index, 1, text(1, 2), "B1", lang="de")
    put(index, 2, text(1, 3), "C1", "C2")
    assert votes(index, text(1, 2)) == [["A1"], ["C1", "C2"]]
    assert votes(index, text(1, 2), lang="de") == [["B1"]]
    assert votes(index, text(1, 2), without=key_of(0)) == [["C1", "C2"]]
    assert votes(index, text(7)) == votes(index, text(1), scheme="ipc") == []


def test_a_rare_scheme_and_a_rare_symbol_are_searched_and_not_filtered(new):
    index = new()
    put(index, 0, text(1, 8, 9), "pumps", scheme="own")
    put(index, 1, text(1, 8, 9), "B1")
    for number in range(2, 1000):
        put(index, number, text(1, 2), "A1")
    assert votes(index, text(1, 2)) == [["A1"]] * 64
    assert votes(index, text(1, 2), scheme="own") == [["pumps"]]
    assert votes(index, text(1, 2), "B") == votes(index, text(1, 2), "B1", "Z") == [["B1"]]
    assert precedents(index, text(1, 2), "own") == [0]
    assert precedents(index, text(1, 2), "cpc", ["B"]) == [1]


def test_a_search_spans_files_and_memory(new, two_segments):
    index = new(two_segments)
    assert index.count() == ROWS + 10
    assert votes(index, text(1, 2, 3)) == [["A1"], ["B1"], *[["C1"]] * 10]
    assert votes(index, text(1, 2, 3), "B") == [["B1"]]
    assert vector_votes(index, direction(1, noise=0.5))[0] == ["B1"]
    assert vector_votes(index, direction(ROWS + 3, noise=0.5))[0] == ["C1"]
    assert vector_votes(index, direction(1, noise=0.5) + direction(0) / 2, "A") == [["A1"]]


def test_corrections_and_retractions_hold_at_once_and_after_a_restart(new, two_segments, tmp_path):
    index = new(two_segments)
    put(index, 0, None, "D1")
    index.remove(key_of(1))
    put(index, 1, None, "E1")
    put(index, ROWS, text(1, 2), "G1")
    put(index, ROWS + 1, text(1, 2, 3))
    for each in (index, new(saved(index, tmp_path))):
        assert votes(each, text(1, 2, 3)) == [["D1"], ["G1"], *[["C1"]] * 8]
        assert votes(each, text(1, 2, 3), "A", "B", "E") == []
        assert vector_votes(each, direction(0))[0] == ["D1"]
        assert ["B1"] not in vector_votes(each, direction(1))
    assert votes(new(two_segments), text(1, 2, 3))[0] == ["A1"]


def test_an_erased_patent_leaves_no_byte(new, two_segments, tmp_path):
    def stored(index):
        files = saved(index, tmp_path).path.glob("neighbours.*")
        return b"".join(path.read_bytes() for path in sorted(files))

    index = new(two_segments)
    put(index, 0, None, "D1")
    codes = parts.read(*next(each for each in index.saved().items() if "codes" in each[0].name))
    traces = key_of(0).to_bytes(8, "little"), codes["words"][:25].tobytes()
    assert [stored(index).count(trace) for trace in traces] == [2, 2]
    index.erase(key_of(0))
    assert [stored(index).count(trace) for trace in traces] == [0, 0]
    assert votes(index, text(1, 2, 3)) == [["B1"], *[["C1"]] * 10]
    assert vector_votes(index, direction(1))[0] == ["B1"]
    put(index, 0, text(1, 2, 3), "A2")
    assert votes(index, text(1, 2, 3))[0] == ["A2"]


def test_after_retention_a_patent_votes_by_its_terms_and_is_no_precedent(new, two_segments):
    index = new(two_segments)
    index.expire([key_of(0), key_of(ROWS)])
    put(index, 0, None, "D1")
    assert votes(index, text(1, 2, 3))[0] == ["D1"]
    assert precedents(index, text(1, 2, 3)) == [1, *range(ROWS + 9, ROWS, -1)]
    assert not {"A1", "D1"} & {own[0] for own in vector_votes(index, direction(0))}
    codes = parts.read(*next(each for each in index.saved().items() if "codes" in each[0].name))
    assert not codes["words"][:25].any()
    assert codes["words"][25:].any()


def test_a_restart_changes_nothing_that_follows(new, tmp_path):
    def state_after(restarts):
        index = new()
        for number in range(300):
            terms = text(number % 7, 10 + number % 11, 100 + number)
            put(index, number % 250, terms, f"A{number % 13}", vector=direction(number))
            if number % 60 == 59:
                index.erase(key_of(number - 30))
            if number in restarts:
                index = new(saved(index, tmp_path))
        return {name: parts.checksum(state) for name, state in index.unsaved().items()}

    assert state_after(()) == state_after((0, 59, 200))


def test_a_damaged_file_is_noticed(new, two_segments):
    checksums = two_segments.checksums() | {"neighbours.terms.0": "0" * 32}
    with pytest.raises(parts.CorruptSnapshot, match=r"neighbours\.terms\.0"):
        new().load(two_segments.path, checksums)


@pytest.mark.parametrize("release", ["format_1", "format_2"])
def test_old_snapshots_give_the_terms_of_patents_without_text(new, tmp_path, release):
    with tarfile.open(Path(__file__).parents[1] / f"compatibility/{release}/erased.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    snapshot, index = Snapshot(max(tmp_path.glob("state/snapshots/*"))), new()
    kept = kept_terms(snapshot.path, snapshot.checksums())
    assert len(kept) > 100
    for number, (key, terms) in enumerate(kept.items()):
        index.put_kept(key, number, "en", terms, {"cpc": [f"A{key}"]})
    key, terms = max(kept.items(), key=lambda pair: len(pair[1]))
    own = TermVector.of(terms, (terms & 255).astype(np.float32))
    assert votes(index, own)[0] == [f"A{key}"]
    assert precedents(index, own) == []
