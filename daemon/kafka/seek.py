"""The operator's decision on where to read from, once the stored positions no longer hold."""

from contextlib import closing
from typing import Literal

from daemon.config import Settings
from daemon.kafka import clients
from daemon.kafka.marks import Group
from daemon.kafka.positions import as_positions, extents, fault, input_topics, stored_offset
from daemon.kafka.topics import ensure_topics
from daemon.store.folder import Store
from daemon.store.journal import Kind

Target = Literal["earliest", "committed", "latest"]


def seek(store: Store, settings: Settings, target: Target) -> dict[str, int]:
    """Set each missing or unusable position, keep the sound ones, and claim the group."""
    kafka, inputs = settings.kafka, input_topics(settings)
    with (
        clients.plain_errors(kafka),
        closing(clients.admin(kafka)) as admin,
        closing(clients.consumer(kafka)) as consumer,
    ):
        topics = ensure_topics(admin, inputs)
        found = extents(consumer, topics)
        # A daemon that was killed may have left a transaction, which has to time out first.
        patience = 1000 * kafka.transaction_timeout_seconds + 2 * clients.TIMEOUT_MS
        committed = Group(settings, admin, found).stable(patience) if target == "committed" else {}
    stored = store.metadata.positions
    offsets, moved = {}, {}
    for partition, extent in found.items():
        offset = stored_offset(stored, partition)
        if offset is None or fault(stored, partition, extent):
            offset = extent.end if target == "latest" else extent.first
            if partition in committed:
                offset = min(max(committed[partition].offset, extent.first), extent.end)
            moved[f"{partition.topic}/{partition.partition}"] = offset
        offsets[partition] = offset
    positions = as_positions(offsets, {topic: info.id for topic, info in topics.items()})
    with store.database.transaction():
        store.journal.append(Kind.SEEK, moved)
        store.metadata.positions = stored | positions
        store.metadata.may_take_over = True
    return moved
