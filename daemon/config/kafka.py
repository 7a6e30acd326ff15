"""The settings under `kafka`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SecretStr,
    model_validator,
)

from daemon.config.section import Section, listed, read_secret

KafkaName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
Address = Annotated[str, Field(pattern=r"^(\[[0-9A-Fa-f:.]+\]|[^\s:/]+)(:[0-9]{1,5})?$")]


class Topics(Section):
    patents: KafkaName = "patents"
    labels: KafkaName = "patent-labels"
    predictions: KafkaName = "patent-predictions"
    dead_letters: KafkaName = "patent-dead-letters"
    featurized: KafkaName = "patents-featurized"

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len(set(self.__dict__.values())) < len(self.__dict__):
            raise ValueError("each topic needs a name of its own")
        return self


class Tls(Section):
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None


class Sasl(Section):
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    username: str | None = None
    password: SecretStr | None = None
    password_file: Path | None = None

    def read_password(self) -> str | None:
        return read_secret(self.password, self.password_file)


class Kafka(Section):
    bootstrap_servers: Annotated[
        tuple[Address, ...], BeforeValidator(listed), Field(min_length=1)
    ] = ("127.0.0.1:9092",)
    group_id: KafkaName = "patentd"
    topics: Topics = Topics()
    use_featurized: bool = False
    transaction_timeout_seconds: Annotated[int, Field(ge=3, le=900)] = 60
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    tls: Tls = Tls()
    sasl: Sasl = Sasl()

    @model_validator(mode="after")
    def _credentials_are_used(self) -> Self:
        if self.tls != Tls() and not self.security_protocol.endswith("SSL"):
            raise ValueError("tls is set, so security_protocol must be SSL or SASL_SSL")
        if self.sasl.username and not self.security_protocol.startswith("SASL"):
            raise ValueError("sasl is set, so security_protocol must be SASL_SSL or SASL_PLAINTEXT")
        return self
