"""Logs on stderr, as text or as one JSON object a line."""

import logging
import time
import traceback

import orjson

from daemon.config.model import Log
from daemon.runtime.printable import printable


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        fields = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": message if self._as_json else printable(message),
        }
        if record.exc_info and record.exc_info[0]:
            # An exception's own message may quote a patent, so only its type and place are kept.
            frames = "".join(traceback.format_tb(record.exc_info[2]))
            fields["exception"] = f"{record.exc_info[0].__name__}\n{frames}"
        return orjson.dumps(fields).decode() if self._as_json else " ".join(fields.values())


def configure_logs(settings: Log) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings.format == "json"))
    # Libraries stay at warning, since their debug lines may quote what they were given.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("daemon").setLevel(settings.level.upper())
