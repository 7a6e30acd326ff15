"""The arguments of every command that reads patent files."""

from pathlib import Path
from typing import Annotated

import typer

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
        help="The table column of a field or scheme, or FIELD= for none; repeatable.",
    ),
]
