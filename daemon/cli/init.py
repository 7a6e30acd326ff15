"""`init`: a settings file and an empty state, from a few answers."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.opening import own_settings, require_encoder, settings_from, state_folder
from daemon.cli.options import EncoderOption, StateOption
from daemon.cli.terminal import say
from daemon.config import first
from daemon.config.section import listed
from daemon.runtime.errors import SettingsError
from daemon.schemes import OFFICIAL
from daemon.store.folder import Store

_FILE = Path("patentd.yaml")


def init(
    scheme: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="ipc, cpc, fi, fterm or an own name; ipc,cpc is two."),
    ] = None,
    level: Annotated[
        str | None,
        typer.Option("--level", "--depth", metavar="NAME", help="subclass, group or subgroup."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="CODES", help="Such as en, or en,de,fr, or any.")
    ] = None,
    titles: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="The first scheme's titles; by default, the IPC's."),
    ] = None,
    units: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The first scheme's examining units.")
    ] = None,
    encoder: EncoderOption = False,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Write the settings here.")] = _FILE,
    state: StateOption = None,
) -> None:
    """Write a short settings file, and make a state that remembers it."""
    from daemon.engine.engine import claim

    folder = state_folder(None, None, state)
    if own_settings(folder):
        raise SettingsError(f"{folder} holds a state already; `patentd rebuild` changes its tasks")
    if out.exists():
        raise SettingsError(f"{out} exists; name another file with --out")
    names = _list(_answer(scheme, "Scheme (ipc, cpc, fi, fterm, or a name of your own)", "ipc"))
    names = [name.lower() if name.lower() in OFFICIAL else name for name in names]
    if names[0] in OFFICIAL:
        choices = ", ".join(OFFICIAL[names[0]].levels)
        level = _answer(level, f"Depth ({choices})", first.usual_level(names[0]))
    languages = _list(_answer(lang, "Languages (en,de or any)", first.usual_language(names[0])))
    tasks = {
        name: first.first_task(name, _level(name, level, names), languages, None if n else units)
        for n, name in enumerate(names)
    }
    tree = {
        "state": str(folder.resolve()),
        "schemes": _schemes(names, titles or []),
        "encoder": {"model": first.usual_encoder(languages)} if encoder else None,
        "tasks": tasks,
    }
    out.write_text(first.as_commented_yaml(tree), encoding="utf-8")
    try:
        settings = settings_from(out, None, folder)
        require_encoder(settings)
        with Store(folder, writable=True) as store:
            claim(store, settings)
    except BaseException:
        out.unlink()
        raise
    flag = f"--state {shlex.quote(str(folder))}"
    print(f"Wrote {out}. {folder} remembers it, so later commands need only {flag}:")
    print(f"  patentd load FILE... {flag}    # your classified patents, or --starter")
    print(f"  patentd serve {flag} --set http.write=true")


def _answer(given: str | None, question: str, usual: str) -> str:
    return given or (str(typer.prompt(question, usual)) if sys.stdin.isatty() else usual)


def _list(answer: str) -> list[str]:
    if not (names := [*dict.fromkeys(listed(answer))]):
        raise SettingsError(f"{answer!r} names nothing")
    return names


def _level(scheme: str, level: str | None, schemes: list[str]) -> str:
    """The answer is for the first scheme, and for those others that have such a level."""
    fits = scheme == schemes[0] or (scheme in OFFICIAL and level in OFFICIAL[scheme].levels)
    return level if level and fits else first.usual_level(scheme)


def _schemes(names: list[str], files: list[Path]) -> dict[str, Any]:
    from daemon.demo import titles

    paths = {names[0]: files} if files else {}
    wanting = [name for name in names if name in ("ipc", "cpc", "fi") and name not in paths]
    if wanting and (table := titles.if_available(say)):
        paths |= {name: [table] for name in wanting}
    schemes: dict[str, Any] = {name: {"separator": "/"} for name in names if name not in OFFICIAL}
    for name, own in paths.items():
        schemes.setdefault(name, {})["files"] = [str(path.resolve()) for path in own]
    return schemes
