"""Which model answers for a patent, and what a confirmed set means to each model."""

import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from daemon.config import Settings, Task
from daemon.records.messages import Patent
from daemon.schemes import Scheme
from daemon.store.epoch import Epoch
from daemon.store.journal import Event
from daemon.store.rankings import Scope
from daemon.text.languages import known_language

THEME_LENGTH = 5
_REMEMBERED_HINTS = 2**15


class Tasks(dict[str, Task]):
    """This shard's tasks by name, and all else that stays fixed for the length of an epoch."""

    def __init__(self, epoch: Epoch, schemes: Mapping[str, Scheme]) -> None:
        self.schemes = schemes
        settings = Settings.model_validate(epoch.settings)
        self._shard = settings.shard
        self._exclusions = epoch.exclusions
        # Dealt in order of language, so that each language's tasks spread over the shards.
        whole = sorted((t.languages, name) for name, t in settings.tasks.items() if not t.by_theme)
        own = {name for _, name in whole[self._shard.index :: self._shard.count]}
        super().__init__({n: t for n, t in settings.tasks.items() if t.by_theme or n in own})
        self.languages: set[str] = {lang for task in self.values() for lang in task.languages}
        self._taken = set(settings.languages)
        self._taken_whole = {lang for languages, _ in whole for lang in languages}
        self.learning: dict[tuple[str, str], list[str]] = {}
        """The tasks of each language and scheme."""
        for name, task in self.items():
            for lang in task.languages:
                self.learning.setdefault((lang, task.scheme), []).append(name)
        self._unthemed = {lang: [*self._scopes(lang, ())] for lang in self.languages}
        self.levels = {name: task.levels_in(self.scheme(name)) for name, task in self.items()}
        self.horizon, self.last_horizon = epoch.horizon, epoch.last_horizon
        self.hints = lru_cache(_REMEMBERED_HINTS)(self._hints)

    def scheme(self, task: str) -> Scheme:
        return self.schemes[self[task].scheme]

    def _hints(self, scheme: str, symbol: str, _edition: str) -> list[str]:
        return [sys.intern(f"{scheme}:{place}") for place in self.schemes[scheme].path(symbol)]

    def excludes(self, label: Event) -> bool:
        return bool(self._exclusions) and any(
            exclusion.covers(label) for exclusion in self._exclusions
        )

    def owns(self, theme: str) -> bool:
        return not theme or zlib.crc32(theme.encode()) % self._shard.count == self._shard.index

    def why_skipped(self, patent: Patent) -> str | None:
        """Return the reason, if no task of any shard takes this patent."""
        lang = known_language(patent.lang)
        if lang not in self._taken:
            return f"no task takes the language {patent.lang}"
        if lang not in self._taken_whole and not patent.themes:
            return f"only F-term tasks take the language {patent.lang}, and it names no theme"
        return None

    def scopes_to_rank(self, lang: str, themes: Sequence[str]) -> Iterable[Scope]:
        return (
            self._scopes(lang, themes) if themes else self._unthemed.get(known_language(lang), ())
        )

    def _scopes(self, lang: str, themes: Sequence[str]) -> Iterator[Scope]:
        for name, task in self.items():
            if task.takes(lang) and task.by_theme:
                yield from (Scope(name, theme) for theme in themes if self.owns(theme))
            elif task.takes(lang):
                yield Scope(name)

    def current(
        self, task: str, symbols: Sequence[str], written_at: int, until: int | None = None
    ) -> Sequence[str]:
        return self.scheme(task).current(symbols, written_at, until)

    def at_level(self, task: str, symbols: Sequence[str]) -> tuple[str, ...]:
        return self.scheme(task).at_level(symbols, self[task].level)

    def to_learn(self, task: str, symbols: Sequence[str]) -> tuple[str, ...]:
        """Cut each symbol to the deepest of the task's levels that it reaches."""
        scheme, (*upper, own) = self.scheme(task), self.levels[task]
        labels = scheme.at_level(symbols, own)
        for deeper, level in pairwise((own, *reversed(upper))):
            labels += scheme.at_level([s for s in symbols if not scheme.cut(s, deeper)], level)
        return labels


def by_theme(symbols: Sequence[str]) -> dict[str, list[str]]:
    themes: dict[str, list[str]] = {}
    for symbol in symbols:
        themes.setdefault(symbol[:THEME_LENGTH], []).append(symbol)
    return themes
