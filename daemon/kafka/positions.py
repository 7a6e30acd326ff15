"""Where a state stands in its input topics, and whether the broker can still honour that."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from kafka import TopicPartition

from daemon.config import Settings
from daemon.kafka.clients import TIMEOUT_MS
from daemon.kafka.topics import TopicInfo, partitions_of
from daemon.runtime.errors import PatentdError
from daemon.store.metadata import Positions


class MustStop(PatentdError):
    """Going on could lose or repeat records, so an operator has to decide."""


class Extent(NamedTuple):
    topic_id: str
    first: int
    end: int


def input_topics(settings: Settings) -> tuple[str, str]:
    topics = settings.kafka.topics
    return topics.featurized if settings.kafka.use_featurized else topics.patents, topics.labels


def identity(settings: Settings) -> str:
    """Return the consumer group, which is also the transactional id."""
    shard = settings.shard
    return settings.kafka.group_id + (f"-shard-{shard.index}" if shard.count > 1 else "")


def extents(consumer: Any, topics: Mapping[str, TopicInfo]) -> dict[TopicPartition, Extent]:
    partitions = partitions_of(topics)
    first = consumer.beginning_offsets(partitions, TIMEOUT_MS)
    end = consumer.end_offsets(partitions, TIMEOUT_MS)
    return {each: Extent(topics[each.topic].id, first[each], end[each]) for each in partitions}


def stored_offset(positions: Positions, partition: TopicPartition) -> int | None:
    offset: int | None = (
        positions.get(partition.topic, {}).get("offsets", {}).get(str(partition.partition))
    )
    return offset


def fault(positions: Positions, partition: TopicPartition, extent: Extent) -> str | None:
    """Say why a stored position cannot be continued from, if it cannot."""
    if positions.get(partition.topic, {}).get("id", extent.topic_id) != extent.topic_id:
        return f"the topic {partition.topic} was deleted and created again"
    offset = stored_offset(positions, partition)
    where = f"offset {offset} of {partition.topic}, partition {partition.partition},"
    if offset is not None and offset < extent.first:
        return f"{where} has aged out: the oldest is now {extent.first}"
    if offset is not None and offset > extent.end:
        return f"{where} lies past its end, {extent.end}"
    return None


def as_positions(offsets: Mapping[Any, int], topic_ids: Mapping[str, str]) -> Positions:
    positions: Positions = {topic: {"id": id_, "offsets": {}} for topic, id_ in topic_ids.items()}
    for (topic, number), offset in offsets.items():
        positions[topic]["offsets"][str(number)] = offset
    return positions
