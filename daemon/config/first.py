"""The settings of a new state, from a few choices."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from daemon.config.task import DEFAULT_TASKS
from daemon.schemes import OFFICIAL

PORTFOLIO: Mapping[str, Any] = {
    "schemes": {"labels": {"separator": "/"}},
    "tasks": {"labels": {"scheme": "labels", "level": "full", "lang": "any"}},
}

_COMMENTS = {
    "state": "The folder that keeps the journal and the model, and remembers these settings.",
    "schemes": "Files of titles. To bring in a new edition, change them and restart.",
    "encoder": "A pretrained sentence encoder. A change needs `patentd rebuild`.",
    "tasks": "What is suggested. A hierarchical task answers at every level down to its own.\n"
    "# A change of scheme, level or lang needs `patentd rebuild`; null removes a default task.",
}


def usual_encoder(languages: Sequence[str]) -> str:
    name = "all-MiniLM-L6-v2" if [*languages] == ["en"] else "paraphrase-multilingual-MiniLM-L12-v2"
    return f"sentence-transformers/{name}"


def usual_level(scheme: str) -> str:
    return {"fterm": "term"}.get(scheme, "subgroup") if scheme in OFFICIAL else "full"


def usual_language(scheme: str) -> str:
    return "ja" if scheme in ("fi", "fterm") else "en"


def first_task(
    scheme: str, level: str, languages: Sequence[str], units: Path | None
) -> dict[str, Any]:
    official = OFFICIAL.get(scheme)
    is_deep = official is not None and not official.by_theme and level != official.levels[0]
    # Spelled out, since a task with a default's name starts from that default.
    task = {"scheme": scheme, "level": level, "lang": ",".join(languages), "hierarchical": is_deep}
    return task | ({"units": str(units.resolve())} if units else {})


def as_commented_yaml(tree: Mapping[str, Any]) -> str:
    """Only the given tasks run: a flat default beside a deep task would disagree with it."""
    tasks = tree["tasks"] | {name: None for name in DEFAULT_TASKS if name not in tree["tasks"]}
    sections = (
        f"# {_COMMENTS[key]}\n{yaml.safe_dump({key: value}, sort_keys=False, allow_unicode=True)}"
        for key, value in {**tree, "tasks": tasks}.items()
        if value
    )
    start = "# After an edit, pass this file once with --config. config.yaml lists every setting.\n"
    return "\n".join([start, *sections])
