"""Read a model that format 1 or 2 stored, when flat and hierarchical ones were kinds of their own.

Every input of their networks is one of today's, so all that they learned carries over. Only a
hierarchical model's second network for its top level is dropped.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from learners.arrays import Floats, Ints, with_room
from learners.kernels.rows import DENSE, LENGTH, START, TERM, shape_of
from learners.ranker.evidence import AT_TOP, BELOW_TOP
from learners.registry import ENSEMBLE
from learners.state import State
from learners.tree.labels import COMMONEST

_Old = Mapping[str, Any]
_Input = tuple[int, float, float]
"""An old input is one of today's, times a factor, plus an offset."""

_FLAT_INPUTS = (10, 21, 12, 22, 7, 23, 24, 9, 6, 25, 1, 0)
_FLAT_OFFSETS = {9: 1.0, 6: 0.5}
_LOWER_INPUTS = (
    0, 1, 2, 3, 14, 5, 6, 7, 8, 10, 11, 12, 4, 13, 17,
    18, 19, 21, 22, 23, 25, 28, 29, 32, 24, 26, 27, 30, 31, 9,
)  # fmt: skip
_PARENT_PROBABILITY, _PARENT_SCORE = 29, 32
_TITLE_SCALE = 0.5


def upgraded(old: _Old, fresh: State, learners: Sequence[str]) -> State:
    """`fresh` is the state of a new model with these learners."""
    is_tree = "flat.labels.names" in old
    flat = _under(old, "flat.") if is_tree else old
    ran = [name for name in learners if name == ENSEMBLE or _under(flat, f"{name}.")]
    served = ran.index(ENSEMBLE) if ENSEMBLE in ran else 0
    state = fresh | _top(flat, fresh, [served] if is_tree else slice(None))
    if is_tree:
        level = 1
        while f"level{level}.network" in old:
            state |= _lower(old, fresh, level)
            level += 1
        _renumber_top(old, state)
    else:
        state |= _prefixed("level0.titles.", _titles(flat))
    return state


def _top(old: _Old, fresh: State, rows: list[int] | slice) -> State:
    top = {key: value for key, value in old.items() if f"level0.{key}" in fresh}
    patents = {case: own["patents"] for case, own in _by_language(old, "calibration").items()}
    top["patents"] = np.array([sum(patents.values())], np.int64)
    if (counts := top.get("passive_aggressive.counts")) is not None:
        parts = len(fresh["level0.passive_aggressive.counts"]) // 2
        top["passive_aggressive.counts"] = np.tile(counts, (parts, 1))
    if "stacker.network" in old:
        members = range(AT_TOP, old["stacker.network"].shape[1] - 2 - len(_FLAT_INPUTS) + AT_TOP)
        inputs = [(new, 1.0, _FLAT_OFFSETS.get(new, 0.0)) for new in (*members, *_FLAT_INPUTS)]
        top |= _network(_under(old, "stacker."), fresh["level0.network.weights"], inputs)
        top |= _prefixed("cooccurrence.", _under(old, "stacker.company."))
    cases = {
        case: (
            np.stack([own["weights"], own["squares"]], axis=1)[rows],
            own["tallies"][rows, :2],
            [own["patents"], own["true_labels"]],
        )
        for case, own in _by_language(old, "calibration").items()
    }
    return _prefixed("level0.", top | _calibration(_under(fresh, "level0."), cases)) | {
        "by_language": {case: count for case, count in patents.items() if case},
        "rehearsal.lessons": sum(patents.values()),
    }


def _lower(whole: _Old, fresh: State, level: int) -> State:
    old, new = _under(whole, f"level{level}."), _under(fresh, f"level{level}.")
    own = {key: value for key, value in old.items() if key in new}
    inputs: list[_Input] = [(each, 1, 0) for each in _LOWER_INPUTS]
    if level == 1:
        # The top level had no learners, so its probability stood for their score.
        inputs[_LOWER_INPUTS.index(_PARENT_SCORE)] = _PARENT_PROBABILITY, 0.5, 0
    for score in range(BELOW_TOP, new["network.weights"].shape[1] - 2, 2):
        inputs += [(score, 2, 0), (score + 1, 1, 0)]
    cases = {
        case: (
            new["calibration.regressions"][0],
            each["ranks"][level, None],
            [each["patents"], each["true_labels"][level]],
        )
        for case, each in _by_language(whole, "decisions").items()
    }
    own |= _network(old, new["network.weights"], inputs) | _calibration(new, cases)
    return _prefixed(f"level{level}.", own)


def _renumber_top(old: _Old, state: State) -> None:
    """The top level numbered its labels apart from the flat model, whose numbers are kept."""
    names = [*dict.fromkeys([*old["flat.labels.names"], *old["level0.labels.names"]])]
    ids = {name: label for label, name in enumerate(names)}
    renumbered = np.array([ids[name] for name in old["level0.labels.names"]], np.int32)
    state |= _prefixed("level0.titles.", _under(old, "level0.titles."))
    state["level0.titles.labels"] = renumbered[old["level0.titles.labels"]]
    state["level0.labels.names"] = names
    state["level0.labels.examples"] = with_room(state["level0.labels.examples"], len(names))
    if "level1.labels.names" in old:
        count, commonest = len(old["level1.labels.names"]), old["level1.labels.commonest"]
        parents = state["level1.labels.parents"] = old["level1.labels.parents"].copy()
        parents[:count] = renumbered[parents[:count]]
        by_parent: Ints = np.zeros((len(names), COMMONEST), np.int32)
        by_parent[renumbered] = commonest[: COMMONEST * len(renumbered)].reshape(-1, COMMONEST)
        state["level1.labels.commonest"] = by_parent.ravel()


def _network(old: _Old, fresh: Floats, inputs: Sequence[_Input]) -> State:
    """Hidden units that the old network lacked start with no say."""
    before, weights = old["network"], fresh.copy()
    units, (sources, factors, offsets) = before.shape[2], zip(*inputs, strict=True)
    change = np.zeros((len(fresh[0]) - 2, len(inputs)))
    change[sources, range(len(inputs))] = factors
    change[0] += offsets
    for plane, own in enumerate(before.astype(np.float64)):
        # The last plane holds mean squares of gradients. A new input's start at a typical one.
        is_squares = plane == len(before) - 1
        mix = (change != 0) if is_squares else change
        weights[plane, :-2, :units] = (mix[:, :, None] * own[:-2]).sum(axis=1)
        weights[plane, -2, :units] = own[-2]
        weights[plane, -1, : len(mix)] = (mix * own[-1, : len(inputs)]).sum(axis=1)
        if is_squares:
            weights[plane][weights[plane] == 0] = np.median(own)
    steps = np.array([old["steps"]], np.int64)
    return {"network.weights": weights, "network.biases": old["biases"], "network.steps": steps}


def _calibration(fresh: _Old, cases: Mapping[str, tuple[Any, Any, Any]]) -> State:
    state: State = {"calibration.cases": [*cases]}
    for at, name in enumerate(("regressions", "tallies", "totals")):
        untrained = fresh[f"calibration.{name}"]
        trained = [each[at] for each in cases.values()]
        state[f"calibration.{name}"] = np.array([untrained[0], *trained], untrained.dtype)
    return state


def _titles(old: _Old) -> State:
    """A flat model kept its titles in a weight store."""
    table, pool = old["labels.titles.table"], old["labels.titles.pool"]
    rows = table[table[:, LENGTH] > 0]
    rows = rows[np.argsort(rows[:, TERM])]
    labels, weights = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
    for start, length in rows[:, [START, LENGTH]].tolist():
        own = pool[start + shape_of(length)[0] :][: length % DENSE].view(np.float32)
        named = np.arange(len(own)) if length >= DENSE else pool[start : start + length]
        labels.append(named[own != 0].astype(np.int32))
        weights.append(own[own != 0] * np.float32(_TITLE_SCALE))
    return {
        "terms": rows[:, TERM].copy(),
        "starts": np.cumsum([len(each) for each in labels], dtype=np.int32),
        "labels": np.concatenate(labels),
        "weights": np.concatenate(weights),
    }


def _by_language(old: _Old, name: str) -> dict[str, State]:
    """Return the parts `name` and `name_LANG` that have learned anything, by language."""
    parts = sorted({key.partition(".")[0] for key in old if key.startswith(name)})
    found = {part.partition("_")[2]: _under(old, f"{part}.") for part in parts}
    return {case: own for case, own in found.items() if own["patents"]}


def _under(state: _Old, prefix: str) -> State:
    return {key.removeprefix(prefix): each for key, each in state.items() if key.startswith(prefix)}


def _prefixed(prefix: str, state: _Old) -> State:
    return {prefix + key: value for key, value in state.items()}
