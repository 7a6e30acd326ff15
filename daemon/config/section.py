"""What all groups of settings share."""

from pathlib import Path
from typing import Any

from pydantic import (
    BaseModel,
    ConfigDict,
    SecretStr,
)

from daemon.runtime.errors import SettingsError


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


def listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def read_secret(value: SecretStr | None, file: Path | None) -> str | None:
    """An empty file is how systemd and Kubernetes pass a secret that was not given."""
    inline = value.get_secret_value() if value else None
    try:
        return (file and file.read_text(encoding="utf-8-sig").strip("\r\n")) or inline
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise SettingsError(f"cannot read the secret in {file}: {cause}") from None
