"""The arguments of every command that reads patent files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.readers import ReadOptions
from daemon.records.messages import TEXT_FIELDS
from daemon.runtime.errors import SettingsError
from daemon.schemes import OwnScheme
from daemon.text.languages import UNDETERMINED

if TYPE_CHECKING:
    from daemon.config import Settings

FilesArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Office XML, tables or JSON, as files, folders, .gz or .zip; - is standard input.",
        show_default=False,
    ),
]
EncodingOption = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The encoding of text that is not UTF-8, such as cp932."
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADER",
        help="The table column of a field or scheme; repeatable.",
    ),
]


def read_options(
    settings: "Settings", encoding: str | None, column: list[str] | None
) -> ReadOptions:
    """Gather what the readers need from the settings and the flags."""
    own_schemes = {
        name: scheme.separator or ""
        for name, scheme in settings.all_schemes.items()
        if isinstance(scheme, OwnScheme) and name not in ("id", *TEXT_FIELDS)
    }
    own_names = {name.lower(): name for name in own_schemes}
    columns: dict[str, str] = {}
    for pair in column or ():
        field, _, header = (part.strip() for part in pair.partition("="))
        if not field or not header:
            raise SettingsError(f"--column {pair!r}: expected FIELD=HEADER, as in id=Number")
        field = own_names.get(field.lower(), field.lower())
        if field in columns:
            raise SettingsError(f"--column names the field {field!r} twice")
        columns[field] = header
    # Where every language is taken, a document's own has the most text.
    languages = () if UNDETERMINED in settings.languages else settings.languages
    return ReadOptions(encoding, columns, languages, own_schemes)
