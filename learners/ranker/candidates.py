"""Pool the labels that any source suggests for a level, and keep the likeliest by a first guess.

While a step is pooled, `rows` holds each label's column plus 1. A table of fields has a spare last
column, which takes what is said of the labels outside the pool.
"""

from typing import NamedTuple

import numpy as np

from learners.arrays import Flags, Floats, Ids, Ints, Longs
from learners.example import UpdateKind
from learners.kernels.batch import Batch, Lists, Scores, list_at
from learners.kernels.candidates import best, largest, write_best
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import exp, f32, i64, log, u64
from learners.ranker import pool as field
from learners.ranker.pool import Pool, Votes
from learners.rankings import DEPTH, LOG_ODDS_PER_SCORE, Ranked
from learners.tree import marks as mark
from learners.tree.labels import COMMONEST
from learners.tree.titles import BEST, OWN, SQUARES, Matches

_ALL_LABELS_UP_TO = 1024
_OPENED_PARENTS = 8
"""The commonest children of this many parents are pooled."""
_VOTE_WEIGHT, _TITLE_BONUS, _TITLE_WEIGHT, _HINT_WEIGHT = 0.5, 4, 3, 1
_BALANCE, _BALANCED_PATENTS = 0.5, 1000
_VECTOR_SHARPNESS = 10
_REPEAT = int(UpdateKind.REPEAT)


class Sources(NamedTuple):
    """What suggests labels at any level."""

    votes: Votes
    voters: int
    """How many of them count."""
    titles: Matches
    marks: Lists
    has_known: Flags


class Members(NamedTuple):
    """The learners of the top level."""

    scores: Scores
    unscored: Floats
    weights: Floats
    """Their shares of the blend, as [step, member]. 0 where one lacks its view."""
    rows: Ints
    """The row of each one's own ranking, or -1."""


class Adjustments(NamedTuple):
    """What the selection settings do to a question's scores."""

    citation_weight: float
    tree_sharing: float
    edges: Ints


@kernel
def at_top(
    batch: Batch,
    sources: Sources,
    members: Members,
    adjustments: Adjustments,
    examples: Ints,
    patents: Longs,
    rows: Ids,
    pool: Pool,
    ranked: Ranked,
) -> None:
    """The guess is a blend of the members' scores. Also rank each member's own, and count."""
    for at, step in enumerate(batch.steps):
        if step.ranked:
            sharing = 0.0 if step.kind else adjustments.tree_sharing
            every = step.offered <= _ALL_LABELS_UP_TO or sharing > 0
            labels = _top_labels(sources, members.scores, at, step.offered, every, rows)
            fields = _noted(sources, at, len(labels), field.HINT + 1, rows)
            bonus = _bonus(fields, labels, examples, list_at(sources.marks, at), adjustments, rows)
            scores = _member_scores(members, at, bonus, rows)
            if sharing:
                _share_along_tree(scores, adjustments.edges, sharing, rows)
            for label in labels:
                rows[u64(label)] = 0
            guess = _blend(scores, members.weights[at], fields)
            _balance(guess, labels, examples, patents[0])
            kept = best(labels, guess, DEPTH)
            _keep(pool, at, labels, fields, guess, examples, kept)
            for rank in range(len(kept)):
                pool.fields[at, field.PARENT_EXAMPLES, rank] = patents[0]
                pool.fields[at, field.PARENT_PROBABILITY, rank] = 1
                pool.fields[at, field.IS_INSIDE, rank] = _is_inside(sources, at, labels[kept[rank]])
            ranked.counts[at] = len(kept)
            for member, row in enumerate(members.rows):
                for rank, column in enumerate(kept):
                    pool.scores[member, at, rank] = scores[member, column]
                if row >= 0:
                    own = scores[member, : len(labels)]
                    write_best(labels, own, ranked.order[at, row], ranked.scores[at, row])
        if step.kind and step.kind != _REPEAT:
            patents[0] += 1
            for label in list_at(batch.true, at):
                examples[label] += 1


@kernel
def below_top(
    batch: Batch,
    sources: Sources,
    vector_votes: Votes,
    above: Pool,
    ranked_above: Ranked,
    tree: tuple[Ints, Ints, Ints, Ints],
    rows: Ids,
    pool: Pool,
) -> None:
    """The candidates are children of those above. Also count the examples."""
    examples, parents, broader, commonest = tree
    for at, step in enumerate(batch.steps):
        if step.ranked:
            order = ranked_above.order[at, 0, : ranked_above.counts[at]]
            labels = _lower_labels(sources, vector_votes, at, step.offered, order, tree, rows)
            fields = _noted(sources, at, len(labels), field.SOURCES, rows)
            _note_vector_votes(fields, vector_votes, at, rows)
            _note_relatives(fields, labels, broader, rows)
            marks = _inherited_marks(list_at(sources.marks, at), labels, broader, rows)
            for label in labels:
                rows[u64(label)] = 0
            ranks = _ranks_of_parents(labels, parents, order, rows)
            own = above.fields[at], ranked_above.places[at], ranked_above.probability[at, 0]
            odds = _odds(fields, labels, examples, marks, sources.has_known[at], ranks, *own)
            kept = largest(odds, min(DEPTH, i64(np.count_nonzero(odds))))
            for column in kept:
                odds[column] = 1 + log(odds[column] + f32(1e-6)) / f32(LOG_ODDS_PER_SCORE)
            _keep(pool, at, labels, fields, odds, examples, kept)
            _note_parents(pool.fields[at], kept, ranks, above.scores[0, at], *own)
        if step.kind and step.kind != _REPEAT:
            _count(list_at(batch.true, at), examples, parents, commonest)


@inlined
def _add(label: int, offered: int, labels: Ints, count: int, rows: Ids) -> int:
    """Pool a label that the step may offer, and return the new count."""
    if 0 <= label < offered and not rows[u64(label)]:
        labels[u64(count)], rows[u64(label)] = label, count + 1
        return count + 1
    return count


@inlined
def _column(label: int, rows: Ids) -> int:
    return i64(rows[u64(label)]) - 1 if label >= 0 else -1


@kernel
def _voters(votes: Votes, at: int, most: int) -> tuple[Floats, Ints, Ints]:
    """Return the cosines, where each voter's labels start, and the labels."""
    first = votes.firsts[at]
    count = min(votes.firsts[at + 1] - first, most)
    starts, offset = votes.bounds[first + at : first + at + count + 1], votes.offsets[at]
    return votes.cosines[first : first + count], starts, votes.labels[offset : offset + starts[-1]]


@kernel
def _suggested(
    sources: Sources, at: int, offered: int, more: int, rows: Ids
) -> tuple[Ints, int, int]:
    """Pool what the voters, titles and marks name, with room for `more`. The voters' come first."""
    voted, marks = _voters(sources.votes, at, sources.voters)[2], list_at(sources.marks, at)
    strong = sources.titles.labels[at, : sources.titles.strong[at]]
    labels, count = np.empty(2 * len(voted) + len(strong) + len(marks) + more, np.int32), 0
    for label in voted:
        count = _add(label, offered, labels, count, rows)
    by_voters = count
    for label in strong:
        count = _add(label, offered, labels, count, rows)
    for each in marks:
        count = _add(each >> mark.MARK_BITS, offered, labels, count, rows)
    return labels, count, by_voters


@kernel
def _top_labels(
    sources: Sources, scores: Scores, at: int, offered: int, every: bool, rows: Ids
) -> Ints:
    if every:
        labels, count = np.empty(offered, np.int32), offered
        for label in range(offered):
            labels[label], rows[label] = label, label + 1
    else:
        labels, count, _ = _suggested(sources, at, offered, scores.counts[:, at].sum(), rows)
        for member in range(len(scores.counts)):
            for label in scores.labels[member, at, : scores.counts[member, at]]:
                count = _add(label, offered, labels, count, rows)
    marks = list_at(sources.marks, at)
    if not (len(marks) or sources.has_known[at]):
        return labels[:count]
    own, allowed = _marks_by_column(marks, count, rows), 0
    for column in range(count):
        label, is_known = labels[column], own[column] & (mark.INSIDE | mark.ON_THE_WAY)
        rows[label] = 0
        if (is_known or not sources.has_known[at]) and not own[column] & mark.WITHHELD:
            allowed = _add(label, offered, labels, allowed, rows)
    return labels[:allowed]


@kernel
def _lower_labels(
    sources: Sources,
    vector_votes: Votes,
    at: int,
    offered: int,
    above: Ints,
    tree: tuple[Ints, Ints, Ints, Ints],
    rows: Ids,
) -> Ints:
    (_, _, broader, commonest), by_vector = tree, _voters(vector_votes, at, 2**30)[2]
    more = len(by_vector) + _OPENED_PARENTS * COMMONEST
    labels, count, by_voters = _suggested(sources, at, offered, more, rows)
    for label in labels[:by_voters]:
        count = _add(broader[label], offered, labels, count, rows)
    for parent in above[:_OPENED_PARENTS]:
        for child in commonest[parent * COMMONEST : (parent + 1) * COMMONEST]:
            count = _add(child - 1, offered, labels, count, rows)
    for label in by_vector:
        count = _add(label, offered, labels, count, rows)
    return labels[:count]


@kernel
def _marks_by_column(marks: Ints, count: int, rows: Ids) -> Ints:
    own = np.zeros(count + 1, np.int32)
    for each in marks:
        own[_column(each >> mark.MARK_BITS, rows)] |= each & ((1 << mark.MARK_BITS) - 1)
    own[-1] = 0
    return own


@kernel
def _inherited_marks(marks: Ints, labels: Ints, broader: Ints, rows: Ids) -> Ints:
    own = _marks_by_column(marks, len(labels), rows)
    for column in range(len(labels) if len(marks) else 0):
        ancestor = broader[labels[column]]
        while ancestor >= 0:
            own[column] |= own[_column(ancestor, rows)] & (mark.INSIDE | mark.WITHHELD)
            ancestor = broader[ancestor]
    return own


@kernel
def _is_inside(sources: Sources, at: int, label: int) -> bool:
    found = False
    for each in list_at(sources.marks, at):
        found |= each == (label << mark.MARK_BITS | mark.INSIDE)
    return found


@kernel
def _noted(sources: Sources, at: int, count: int, wanted: int, rows: Ids) -> Floats:
    """Return the first `wanted` fields, with what the voters, titles and hints say."""
    fields, last_voter = np.zeros((wanted, count + 1), np.float32), np.full(count + 1, -1, np.int32)
    cosines, starts, voted = _voters(sources.votes, at, sources.voters)
    weights, squares, sixths = np.empty((len(cosines), 2), np.float32), f32(0), f32(0)
    for voter, cosine in enumerate(cosines):
        square = max(cosine * cosine, f32(1e-8)) / max(cosines[0] * cosines[0], f32(1e-8))
        weights[voter, 0], weights[voter, 1] = square, square * square * square
        squares, sixths = squares + square, sixths + weights[voter, 1]
    for voter, cosine in enumerate(cosines):
        share, sharp_share = weights[voter, 0] / squares, weights[voter, 1] / sixths
        for place in range(starts[voter], starts[voter + 1]):
            column = _column(voted[place], rows)
            # Several of a voter's symbols may count as one label.
            if last_voter[column] != voter:
                last_voter[column] = voter
                fields[field.SHARE, column] += share
                fields[field.SHARP_SHARE, column] += sharp_share
                fields[field.CLOSEST, column] = max(fields[field.CLOSEST, column], cosine)
                fields[field.COSINES, column] += max(cosine, f32(0))
    labels, titles = sources.titles.labels[at], sources.titles.cosines[at]
    for match in range(sources.titles.counts[at]):
        column = _column(labels[match], rows)
        fields[field.TITLE, column] = titles[match, OWN]
        fields[field.BEST_TITLE, column] = titles[match, BEST]
        fields[field.TITLES, column] = titles[match, SQUARES]
    for each in list_at(sources.marks, at):
        if each & (mark.HINTED | mark.ABOVE_A_HINT):
            strength = 1 if each & mark.HINTED else 0.3
            fields[field.HINT, _column(each >> mark.MARK_BITS, rows)] = strength
    for row in range(wanted):
        fields[row, -1] = 0
    return fields


@kernel
def _bonus(
    fields: Floats, labels: Ints, examples: Ints, marks: Ints, adjustments: Adjustments, rows: Ids
) -> Floats:
    """A title counts until examples take over."""
    bonus = np.zeros(len(labels) + 1, np.float32)
    for column, title in enumerate(fields[field.BEST_TITLE]):
        if title:
            bonus[column] = _TITLE_BONUS * title / (1 + examples[labels[column]])
    for each in marks:
        if each & mark.CITED:
            bonus[_column(each >> mark.MARK_BITS, rows)] += adjustments.citation_weight
    return bonus


@kernel
def _member_scores(members: Members, at: int, bonus: Floats, rows: Ids) -> Floats:
    """Return them as [member, column], with the bonus."""
    scores = np.empty((len(members.rows), len(bonus)), np.float32)
    for member, unscored in enumerate(members.unscored):
        own, labels = scores[member], members.scores.labels[member, at]
        values = members.scores.values[member, at]
        for column in range(len(own)):
            own[column] = unscored
        for place in range(members.scores.counts[member, at]):
            own[i64(rows[u64(labels[place])]) - 1] = values[place]
        for column in range(len(own)):
            own[column] += bonus[column]
    return scores


@kernel
def _share_along_tree(scores: Floats, edges: Ints, share: float, rows: Ids) -> None:
    """Move each score toward that of the label's parent or best child, if that is higher."""
    for own in scores:
        highest = own.copy()
        for edge in range(len(edges)):
            child, parent = _column(edges[edge, 0], rows), _column(edges[edge, 1], rows)
            if min(child, parent) >= 0:
                highest[child] = max(highest[child], own[parent])
                highest[parent] = max(highest[parent], own[child])
        for column in range(len(own)):
            own[column] += f32(share) * (highest[column] - own[column])


@kernel
def _blend(scores: Floats, weights: Floats, fields: Floats) -> Floats:
    blend = np.empty(scores.shape[1] - 1, np.float32)
    for column in range(len(blend)):
        votes, hint = fields[field.SHARE, column], fields[field.HINT, column]
        blend[column] = f32(_VOTE_WEIGHT) * votes + f32(_HINT_WEIGHT) * hint
    for member, weight in enumerate(weights):
        for column in range(len(blend)):
            blend[column] += weight * scores[member, column]
    return blend


@kernel
def _balance(blend: Floats, labels: Ints, examples: Ints, patents: int) -> None:
    """With few examples, a common label scores high merely by having seen more words."""
    power = f32(_BALANCE * (1 - patents / _BALANCED_PATENTS))
    for column in range(len(labels) if power > 0 else 0):
        blend[column] *= exp(power * log((patents / 2 + 1) / (examples[labels[column]] + 1)))


@kernel
def _note_vector_votes(fields: Floats, votes: Votes, at: int, rows: Ids) -> None:
    (cosines, starts, voted), total = _voters(votes, at, 2**30), f32(0)
    for cosine in cosines:
        total += exp(_VECTOR_SHARPNESS * cosine)
    for voter, cosine in enumerate(cosines):
        for label in voted[starts[voter] : starts[voter + 1]]:
            share = exp(_VECTOR_SHARPNESS * cosine) / total
            fields[field.VECTOR_SHARE, _column(label, rows)] += share


@kernel
def _note_relatives(fields: Floats, labels: Ints, broader: Ints, rows: Ids) -> None:
    shares, narrower = fields[field.SHARE], fields[field.NARROWER_SHARE]
    for column, label in enumerate(labels):
        narrower[_column(broader[label], rows)] += shares[column]
    narrower[-1] = 0
    for column, label in enumerate(labels):
        over = _column(broader[label], rows)
        fields[field.BROADER_SHARE, column] = shares[over]
        fields[field.SIBLING_SHARE, column] = max(narrower[over] - shares[column], 0)
        fields[field.BROADER_TITLE, column] = fields[field.TITLE, over]
        fields[field.BROADER_HINT, column] = fields[field.HINT, over]


@kernel
def _ranks_of_parents(labels: Ints, parents: Ints, above: Ints, rows: Ids) -> Ints:
    ranks = np.empty(len(labels), np.int32)
    for rank, parent in enumerate(above):
        rows[parent] = rank + 1
    for column, label in enumerate(labels):
        ranks[column] = _column(parents[label], rows)
    for parent in above:
        rows[parent] = 0
    return ranks


@kernel
def _odds(
    fields: Floats,
    labels: Ints,
    examples: Ints,
    marks: Ints,
    has_known: bool,
    ranks: Ints,
    above: Floats,
    places_above: Ints,
    probability_above: Floats,
) -> Floats:
    """A label gets none if its parent is no candidate, or if it may not be offered."""
    odds, weights = np.zeros(len(labels), np.float32), np.empty(DEPTH, np.float32)
    for rank in range(DEPTH):
        weights[rank] = f32(0.6) * exp(f32(0.7) * log(max(probability_above[rank], f32(1e-12))))
    for column, rank in enumerate(ranks):
        if rank < 0 or marks[column] & mark.WITHHELD:
            continue
        own, parent = fields[:, column], above[:, places_above[rank]]
        is_known = (marks[column] & (mark.INSIDE | mark.ON_THE_WAY)) > 0
        own[field.IS_INSIDE] = parent[field.IS_INSIDE] or marks[column] & mark.INSIDE
        if has_known and not (is_known or own[field.IS_INSIDE]):
            continue
        votes = own[field.SHARE] + own[field.SHARP_SHARE] + own[field.NARROWER_SHARE] / 10
        of_votes = votes / (parent[field.SHARE] + parent[field.SHARP_SHARE] + 0.1)
        of_examples = examples[labels[column]] / (parent[field.EXAMPLES] + 5)
        title = _TITLE_WEIGHT * own[field.BEST_TITLE] * own[field.BEST_TITLE]
        others = own[field.VECTOR_SHARE] + 2 * _HINT_WEIGHT * own[field.HINT] + is_known / 100
        odds[column] = weights[rank] * (of_votes + of_examples / 2 + title + others)
    return odds


@kernel
def _keep(
    pool: Pool, at: int, labels: Ints, fields: Floats, guess: Floats, examples: Ints, kept: Ints
) -> None:
    pool.counts[at], own = len(kept), pool.fields[at]
    for rank, column in enumerate(kept):
        pool.labels[at, rank] = labels[column]
        own[field.GUESS, rank], own[field.EXAMPLES, rank] = guess[column], examples[labels[column]]
    for row in range(len(fields)):
        for rank in range(len(kept)):
            own[row, rank] = fields[row, u64(kept[rank])]


@kernel
def _note_parents(
    fields: Floats,
    kept: Ints,
    ranks: Ints,
    scores_above: Floats,
    above: Floats,
    places_above: Ints,
    probability_above: Floats,
) -> None:
    for at, column in enumerate(kept):
        own, rank = fields[:, at], ranks[column]
        parent = above[:, places_above[rank]]
        own[field.PARENT], own[field.PARENT_PROBABILITY] = rank, probability_above[rank]
        own[field.PARENT_SCORE] = scores_above[places_above[rank]]
        own[field.PARENT_EXAMPLES] = parent[field.EXAMPLES]
        own[field.PARENT_SHARE] = parent[field.SHARE]
        own[field.PARENT_TITLE] = parent[field.TITLE]
        own[field.PARENT_BEST_TITLE] = parent[field.BEST_TITLE]


@kernel
def _count(labels: Ints, examples: Ints, parents: Ints, commonest: Ints) -> None:
    """Each label takes the place of its rarest sibling, unless that has more examples."""
    for label in labels:
        examples[label] += 1
        first = parents[label] * COMMONEST
        place, fewest = -1, examples[label]
        for at in range(first, first + COMMONEST):
            if commonest[at] == 0 or commonest[at] == label + 1:
                place = at
                break
            if examples[commonest[at] - 1] <= fewest:
                place, fewest = at, examples[commonest[at] - 1]
        if place >= 0:
            commonest[place] = label + 1
