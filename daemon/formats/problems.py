"""What is reported in place of a record, a row or a file that cannot be read."""

from typing import NamedTuple


class Problem(NamedTuple):
    """A broken document or a refused file. `detail` never quotes patent text."""

    where: str
    reason: str
    detail: str
    raw: bytes | None = None
    samples: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The header and first cells of each column in question. They are shown, and never logged."""

    def __str__(self) -> str:
        # A name inside an archive may hold terminal escapes.
        line = f"{self.where}: {self.reason}: {self.detail}"
        return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def unsupported(where: str, name: str, advice: str = "") -> Problem:
    """Refuse a format by its name."""
    return Problem(where, "unsupported_format", f"{name} is not supported{advice and '; '}{advice}")


def undecodable(where: str, encoding: str | None) -> Problem:
    """Report bytes that are not text in the encoding that was asked for."""
    detail = (
        f"the text is not {encoding or 'UTF-8'}; name its encoding with --encoding, "
        "such as cp932 (Shift JIS), cp1252 or utf-16"
    )
    return Problem(where, "invalid_encoding", detail)
