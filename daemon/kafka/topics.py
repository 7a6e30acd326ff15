"""Find topics, and create the missing ones where the cluster allows it."""

import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from kafka import TopicPartition, errors

from daemon.kafka.clients import MAX_MESSAGE_BYTES, TIMEOUT_MS

# Managed services cap `max.message.bytes`, often at 8 MiB, or do not let it be set.
_CONFIGS_TO_TRY: tuple[dict[str, str], ...] = (
    {"max.message.bytes": str(MAX_MESSAGE_BYTES)},
    {"max.message.bytes": str(8 * 2**20)},
    {},
)
_CONFIG_REFUSED = (
    errors.PolicyViolationError,
    errors.InvalidConfigurationError,
    errors.InvalidRequestError,
)


class TopicInfo(NamedTuple):
    id: str
    partitions: int


def describe(admin: Any, topics: Iterable[str]) -> dict[str, TopicInfo]:
    """Return those of the topics that exist, and that this user may see."""
    return {
        topic["name"]: TopicInfo(str(topic.get("topic_id")), len(topic["partitions"]))
        for topic in admin.describe_topics(list(topics))
        if not topic["error_code"] and topic["partitions"]
    }


def ensure_topics(admin: Any, topics: Iterable[str]) -> dict[str, TopicInfo]:
    """Create the missing ones with the broker's default partitions and replication."""
    wanted = set(topics)
    found = describe(admin, wanted)
    for name in sorted(wanted - found.keys()):
        _create(admin, name)
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while missing := wanted - found.keys():
        if time.monotonic() > deadline:
            raise errors.KafkaError(f"no metadata for {', '.join(sorted(missing))}")
        time.sleep(0.05)
        found = describe(admin, wanted)
    return found


def partitions_of(topics: Mapping[str, TopicInfo]) -> list[TopicPartition]:
    return [
        TopicPartition(name, n) for name, info in topics.items() for n in range(info.partitions)
    ]


def _create(admin: Any, name: str) -> None:
    for configs in _CONFIGS_TO_TRY:
        (answer,) = admin.create_topics({name: {"configs": configs}}, raise_errors=False)["topics"]
        error = errors.for_code(answer["error_code"])
        if error in (errors.NoError, errors.TopicAlreadyExistsError):
            return
        if error not in _CONFIG_REFUSED:
            break
    raise error(
        f"cannot find or create the topic {name} ({answer['error_message']}); create it yourself"
    )
