"""How far the featurizers have come. A featurized partition is at its end only once they are."""

from collections.abc import Collection
from typing import Any

from kafka import TopicPartition

from daemon.config.kafka import Kafka
from daemon.kafka import clients
from daemon.kafka.topics import ensure_topics, partitions_of


def featurizer_group(settings: Kafka) -> str:
    return f"{settings.group_id}-featurize"


class Upstream:
    def __init__(self, settings: Kafka, probe: Any, read: Collection[TopicPartition]) -> None:
        self._group, self._probe = featurizer_group(settings), probe
        self._admin = clients.admin(settings)
        self._featurized = sorted(each for each in read if each.topic == settings.topics.featurized)
        self._inputs = partitions_of(ensure_topics(self._admin, [settings.topics.patents]))

    def still_filling(self) -> set[TopicPartition]:
        """Return the featurized partitions that have patents on their way."""
        ends = self._probe.end_offsets(self._inputs, clients.TIMEOUT_MS)
        done = self._admin.list_group_offsets(self._group)[self._group]
        return {
            self._featurized[each.partition % len(self._featurized)]
            for each, end in ends.items()
            if end > (max(done[each].offset, 0) if each in done else 0)
        }
