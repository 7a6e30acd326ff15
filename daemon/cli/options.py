"""The options that every command shares."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A YAML file of settings.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override one setting; repeatable."),
]
StateOption = Annotated[
    Path | None, typer.Option("--state", metavar="DIR", help="The state folder.")
]
LabelDelayOption = Annotated[
    int,
    typer.Option(
        "--label-delay", metavar="N", min=0, help="Hold each label back for N more patents."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the effect; change nothing.")]
EncoderOption = Annotated[
    bool, typer.Option("--encoder", help="Add a pretrained encoder; needs the `encoder` extra.")
]
