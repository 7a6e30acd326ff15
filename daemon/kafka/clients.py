"""kafka-python clients, with the defaults that would lose data overridden."""

import logging
import re
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError

from daemon.config.kafka import Kafka
from daemon.records.messages import MAX_RECORD_BYTES
from daemon.runtime.errors import PatentdError, SettingsError

# Room for a record at the limit, and for its terms from a featurizer.
MAX_MESSAGE_BYTES = MAX_RECORD_BYTES + 4 * 2**20
TIMEOUT_MS = 10_000


class _LastWarning(logging.Handler):
    """kafka-python reports a refused password or certificate only in its log."""

    message = ""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage() if record.name.startswith("kafka.net") else ""
        # The time-out that follows says less than what caused it.
        if "failed" in message and not re.search("Timeout|TimedOut", message):
            self.message = message


_last_warning = _LastWarning()


def options(settings: Kafka) -> dict[str, Any]:
    """Return what all clients share. Reads the secrets, so a wrong path fails here."""
    library = logging.getLogger("kafka")
    # Its debug lines quote records, and its warnings repeat many times a second.
    library.setLevel(logging.WARNING)
    library.handlers, library.propagate = [_last_warning], False
    result: dict[str, Any] = {
        "bootstrap_servers": list(settings.bootstrap_servers),
        "client_id": "patentd",
        "security_protocol": settings.security_protocol,
        "bootstrap_timeout_ms": TIMEOUT_MS // 2,
        "reconnect_backoff_max_ms": 1000,
        "retry_backoff_ms": 5,
    }
    if settings.security_protocol.endswith("SSL"):
        result["ssl_context"] = _tls_context(settings)
    if settings.security_protocol.startswith("SASL"):
        password = settings.sasl.read_password()
        if not (settings.sasl.username and password):
            raise SettingsError("kafka.sasl needs a username, and a password or password_file")
        result["sasl_mechanism"] = settings.sasl.mechanism
        result["sasl_plain_username"] = settings.sasl.username
        result["sasl_plain_password"] = password
    return result


def admin(settings: Kafka) -> Any:
    return KafkaAdminClient(**options(settings), request_timeout_ms=TIMEOUT_MS)


def consumer(settings: Kafka, **more: Any) -> Any:
    return KafkaConsumer(
        **options(settings),
        enable_auto_commit=False,
        auto_offset_reset="none",
        isolation_level="read_committed",
        allow_auto_create_topics=False,
        metrics_enabled=False,
        fetch_max_wait_ms=100,
        fetch_max_bytes=8 * 2**20,
        **more,
    )


def producer(settings: Kafka, limits: Mapping[str, int] | None = None, **more: Any) -> Any:
    """`limits` has the size that each of its topics takes, which holds for a whole batch."""
    return KafkaProducer(
        **options(settings),
        enable_idempotence=True,
        allow_auto_create_topics=False,
        metrics_enabled=False,
        max_request_size=MAX_MESSAGE_BYTES,
        max_block_ms=3 * TIMEOUT_MS,
        batch_size=min([256 * 2**10, *(limits or {}).values()]),
        **{"linger_ms": 20, **more},
    )


def explain_failure(settings: Kafka, error: BaseException) -> str:
    cause = f" ({_last_warning.message})" if _last_warning.message else ""
    if "AuthorizationFailed" in str(error):
        cause = "; docs/kafka.md lists the ACLs that patentd needs"
    elif "disconnected" in cause:
        cause += "; a broker hangs up if authentication fails or kafka.security_protocol is wrong"
    elif "refused" in cause.lower():
        cause += "; is a broker running there?"
    return f"Kafka at {','.join(settings.bootstrap_servers)}: {error}{cause}"


@contextmanager
def plain_errors(settings: Kafka) -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise PatentdError(explain_failure(settings, error)) from None


def _tls_context(settings: Kafka) -> ssl.SSLContext:
    tls = settings.tls
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
        if tls.cert_file:
            # Without a password, an encrypted key would prompt on the terminal.
            context.load_cert_chain(tls.cert_file, tls.key_file, password="")
    except OSError as error:
        raise SettingsError(f"kafka.tls: cannot load its files: {error}") from None
    return context
