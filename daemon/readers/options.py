"""What the readers need from the settings and the flags, gathered and checked."""

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

from daemon.readers.records import ReadOptions
from daemon.readers.tables.columns import fields
from daemon.records.messages import TEXT_FIELDS
from daemon.runtime.errors import SettingsError
from daemon.schemes import OwnScheme
from daemon.text.languages import UNDETERMINED

if TYPE_CHECKING:
    from daemon.config import Settings


def options_for(
    settings: "Settings", encoding: str | None, columns: Iterable[str] | None
) -> ReadOptions:
    """Each of `columns` is FIELD=HEADER, or FIELD= to read no column as that field."""
    own_schemes = {
        name: scheme.separator or ""
        for name, scheme in settings.all_schemes.items()
        if isinstance(scheme, OwnScheme) and name not in ("id", *TEXT_FIELDS)
    }
    spellings = {name.lower(): name for name in fields(ReadOptions(own_schemes=own_schemes))}
    headers: dict[str, str] = {}
    for pair in columns or ():
        field, mark, header = (part.strip() for part in pair.partition("="))
        if not field or not mark:
            raise SettingsError(f"--column {pair!r}: expected FIELD=HEADER, as in id=Number")
        field = spellings.get(field.lower(), field.lower())
        if field in headers:
            raise SettingsError(f"--column names the field {field!r} twice")
        headers[field] = header
    # Where every language is taken, the one with the most text is.
    languages = () if UNDETERMINED in settings.languages else settings.languages
    return ReadOptions(encoding, headers, languages, own_schemes)


def check_options(options: ReadOptions) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if options.encoding is None else options.encoding)
    except (LookupError, ValueError):
        raise SettingsError(
            f"--encoding {options.encoding!r} is unknown; try cp932, euc-jp, cp1252 or utf-16"
        ) from None
    known = fields(options)
    for field in options.columns:
        if field not in known:
            raise SettingsError(f"--column: no field {field!r}; the fields are {', '.join(known)}")
