"""`scheme show` and `scheme search`: look into the schemes that a state holds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from daemon.cli.opening import kept_or_temporary, settings_from, state_folder
from daemon.cli.options import ConfigOption, JsonOption, SetOption, StateOption
from daemon.cli.terminal import print_json, print_table, say
from daemon.runtime.errors import PatentdError, SettingsError
from daemon.schemes import Scheme, SymbolError
from daemon.store.database import FILE_NAME
from daemon.store.folder import Store

if TYPE_CHECKING:
    from daemon.engine.engine import Schemes

app = typer.Typer(no_args_is_help=True, help="Look up a symbol, or search the schemes' titles.")

SchemeOption = Annotated[
    str | None, typer.Option("--scheme", metavar="NAME", help="Look in this scheme alone.")
]


@app.command()
def show(
    symbol: Annotated[str, typer.Argument(metavar="SYMBOL", help="In any office's spelling.")],
    only: SchemeOption = None,
    as_json: JsonOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Print a symbol's ancestors, children and number of examples."""
    from daemon.engine.engine import count_examples

    with _opened(config, overrides, state) as (store, schemes):
        found = []
        for scheme, label in _readings(_chosen(schemes, only), symbol):
            counts = count_examples(store, schemes, scheme.name, label)
            if counts[label] or scheme.number(label) is not None:
                found.append(_place(scheme, label, counts))
    if not found:
        raise PatentdError(f"{symbol!r} is in no scheme's files, and no patent is labelled with it")
    if as_json:
        print_json(found)
        return
    for index, place in enumerate(found):
        rows = [
            *(("ancestor", each) for each in place["ancestors"]),
            ("symbol", place),
            *(("child", each) for each in place["children"]),
        ]
        as_printed = schemes[place["scheme"]].as_printed
        print(end="\n" * bool(index))
        print_table(
            ["", place["scheme"], "examples", "title"],
            ([role, as_printed(e["label"]), e.get("examples"), e["title"]] for role, e in rows),
        )


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...", show_default=False)],
    only: SchemeOption = None,
    limit: Annotated[int, typer.Option(min=1, help="The most results for each scheme.")] = 20,
    as_json: JsonOption = False,
    state: StateOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Find symbols by the words of their titles, and of their ancestors'."""
    from daemon.schemes.search import search as search_titles

    with _opened(config, overrides, state) as (_, schemes):
        titled = [scheme for scheme in _chosen(schemes, only) if scheme.edition]
    if not titled:
        raise PatentdError("there are no titles to search; `schemes.NAME.files` gives them")
    found = [
        {"scheme": scheme.name, **_titled(scheme, label), "ancestors": _ancestors(scheme, label)}
        for scheme in titled
        for label in search_titles(scheme, " ".join(words), limit)
    ]
    if as_json:
        print_json(found)
    elif found:
        print_table(["scheme", "symbol", "title"], (_search_row(schemes, each) for each in found))
    else:
        say("No title has all of these words.")


@contextmanager
def _opened(
    config: Path | None, overrides: list[str] | None, state: Path | None
) -> Iterator[tuple[Store, "Schemes"]]:
    """Where no state exists yet, the settings' files can still be looked into."""
    from daemon.engine.engine import Schemes, claim, schemes_for

    folder = state_folder(config, overrides, state)
    if (folder / FILE_NAME).exists() or not (config or overrides):
        with Store(folder, writable=False) as store:
            settings = settings_from(config, overrides, state, store.metadata.current_settings())
            yield store, schemes_for(store, settings)
        return
    with kept_or_temporary(None) as store:
        claim(store, settings_from(config, overrides))
        yield store, Schemes.latest(store)


def _chosen(schemes: Mapping[str, Scheme], only: str | None) -> list[Scheme]:
    if only is not None and only not in schemes:
        raise SettingsError(f"--scheme: there is no {only!r}; the schemes are {', '.join(schemes)}")
    return [scheme for name, scheme in schemes.items() if only in (None, name)]


def _readings(schemes: list[Scheme], symbol: str) -> list[tuple[Scheme, str]]:
    """Return the symbol as each scheme spells it; one may be well-formed in several."""
    readings, causes = [], []
    for scheme in schemes:
        try:
            readings.append((scheme, scheme.node(symbol)))
        except SymbolError as error:
            causes.append(str(error))
    if not readings:
        raise SettingsError(causes[0])
    return readings


def _place(scheme: Scheme, label: str, counts: Mapping[str, int]) -> dict[str, Any]:
    below = (each for each in counts if scheme.parent(each) == label)
    learned = sorted(each for each in below if each != scheme.as_printed(label))
    children = dict.fromkeys([*scheme.children(label), *learned])
    return {
        "scheme": scheme.name,
        **_titled(scheme, label),
        "examples": counts[label],
        "ancestors": _ancestors(scheme, label),
        "children": [_titled(scheme, each) | {"examples": counts[each]} for each in children],
    }


def _ancestors(scheme: Scheme, label: str) -> list[dict[str, Any]]:
    return [_titled(scheme, each) for each in scheme.ancestors(label)]


def _titled(scheme: Scheme, label: str) -> dict[str, Any]:
    return {"label": label, "title": scheme.title(label)}


def _search_row(schemes: Mapping[str, Scheme], found: Mapping[str, Any]) -> list[str]:
    """A subgroup's title means something only after its parent's."""
    titles = (each["title"] for each in (*found["ancestors"][-1:], found))
    scheme = schemes[found["scheme"]]
    return [scheme.name, scheme.as_printed(found["label"]), " > ".join(filter(None, titles))]
