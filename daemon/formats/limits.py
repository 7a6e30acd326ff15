"""How much one record may hold, and how much a file may unpack to."""

from typing import NamedTuple

from daemon.runtime.errors import Rejected

MAX_RECORD_BYTES = 16 * 2**20
MAX_DOCUMENT_BYTES = 64 * 2**20
# A parser spends up to 300 bytes on a tag, a cell or a JSON value, however short it is.
MAX_PARTS = 1_000_000


class Allowance(NamedTuple):
    """Small files may do what they like; beyond that, work must follow the size on disk."""

    unit: str
    free: int
    per_packed_byte: int

    def check(self, packed: int, count: int) -> None:
        if count > self.free + self.per_packed_byte * packed:
            detail = (
                f"unpacks to over {self.per_packed_byte} {self.unit} for each byte of its size; "
                "if it is trusted, unpack it or save it as CSV first"
            )
            raise Rejected("expansion_limit", detail)


# Patent text shrinks 3 to 15 times, and a real row or tag takes a byte or more even when packed.
BYTES = Allowance("bytes", 64 * 2**20, 200)
RECORDS = Allowance("rows or records", 100_000, 2)
PARTS = Allowance("tags, cells or values", 3_000_000, 30)


def count_marks(data: bytes, marks: bytes) -> int:
    """Count the bytes that may each start a part, which bounds the parts before any is built."""
    return sum(map(data.count, marks))


def check_parts(count: int, whole: str, parts: str) -> None:
    if count > MAX_PARTS:
        raise Rejected("too_large", f"the {whole} has over {MAX_PARTS:,} {parts}")


def check_text(length: int, whole: str) -> None:
    if length > MAX_RECORD_BYTES:
        raise Rejected("too_large", f"the {whole} is over {MAX_RECORD_BYTES:,} characters")
