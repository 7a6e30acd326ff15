from daemon.kafka.merge import Fetched, TimestampMerge

PATENTS, MORE_PATENTS, LABELS = ("patents", 0), ("patents", 1), ("labels", 0)


def merge_of(stamps):
    merge = TimestampMerge(stamps)
    for partition, times in stamps.items():
        is_label = partition == LABELS
        merge.add(partition, [Fetched(t, is_label, *partition, t, None, b"") for t in times])
    return merge


def taken(merge, at_end=()):
    return [(each.timestamp, each.topic) for each in merge.take(at_end, 100)]


def test_the_oldest_goes_first_and_a_tie_goes_to_the_patent():
    merge = merge_of({LABELS: [2, 3], PATENTS: [1, 3], MORE_PATENTS: [2]})
    assert taken(merge, [PATENTS, MORE_PATENTS, LABELS]) == [
        (1, "patents"), (2, "patents"), (2, "labels"), (3, "patents"), (3, "labels"),
    ]  # fmt: skip


def test_nothing_passes_a_partition_that_may_hold_something_older():
    merge = merge_of({PATENTS: [1, 5, 6], LABELS: [2]})
    assert taken(merge) == [(1, "patents"), (2, "labels")]
    assert taken(merge) == []
    assert taken(merge, [LABELS]) == [(5, "patents"), (6, "patents")]


def test_a_record_newer_than_the_known_ends_waits_for_the_next_asking():
    merge, both = merge_of({PATENTS: [1, 5], LABELS: []}), [PATENTS, LABELS]
    assert [each.offset for each in merge.take(both, 100, {PATENTS: 5, LABELS: 0})] == [1]
    assert [each.offset for each in merge.take(both, 100, {PATENTS: 6, LABELS: 0})] == [5]
