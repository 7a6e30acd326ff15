"""How far the featurizers have come. A featurized partition is at its end only once they are."""

from collections.abc import Collection
from typing import Any

from kafka import TopicPartition

from daemon.config.model import Kafka
from daemon.kafka import clients


def featurizer_group(settings: Kafka) -> str:
    return f"{settings.group_id}-featurize"


class Upstream:
    def __init__(self, settings: Kafka, probe: Any, read: Collection[TopicPartition]) -> None:
        self._group, self._probe = featurizer_group(settings), probe
        self._admin = clients.admin(settings)
        self._patents = settings.topics.patents
        self._featurized = sorted(each for each in read if each.topic == settings.topics.featurized)
        count = clients.ensure_topics(self._admin, [self._patents])[self._patents].partitions
        self._inputs = [TopicPartition(self._patents, number) for number in range(count)]

    def still_filling(self) -> set[TopicPartition]:
        """Return the featurized partitions that have patents on their way."""
        ends = self._probe.end_offsets(self._inputs, clients.TIMEOUT_MS)
        done = self._admin.list_group_offsets(self._group)[self._group]
        return {
            self._featurized[each.partition % len(self._featurized)]
            for each, end in ends.items()
            if end > (max(done[each].offset, 0) if each in done else 0)
        }
