"""The models, under the memory ceiling: tasks stay in memory and idle themes go to disk."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from daemon.engine.state.tasks import Tasks
from daemon.engine.state.trees import TaskTree
from daemon.store import parts
from daemon.store.parts import State
from daemon.store.rankings import Scope
from daemon.store.snapshots import link_or_copy
from learners.model import Model
from learners.steps import Answer, Lesson, Question

RUNTIME_MB = 400
"""What the ceiling leaves to Python, the libraries, the idf, SQLite and a batch in flight."""
_INDEX_BYTES_PER_PATENT, _MOST_INDEX_BYTES = 1000, 125 * 10**6
"""The part of the neighbour index that is in memory. Its real size would depend on restarts."""
_SHRINK_TO = 0.85
_THEME_SHARE = 1 / 3
_UPDATES_BETWEEN_WEIGHINGS = 256
_PREFIX = "model."


class ModelCache:
    """Pruning depends on the journal alone. Paging depends on chance, and changes no weight."""

    def __init__(
        self,
        tasks: Tasks,
        parents: Mapping[str, Mapping[str, str]],
        folder: Path,
        define: Callable[[Scope, Model], None],
    ) -> None:
        self._tasks = tasks
        self._parents = parents
        self._folder = folder
        self._define = define
        self._whole: dict[Scope, Model] = {}
        """The models of tasks without themes."""
        self._themes: OrderedDict[Scope, Model] = OrderedDict()
        self._theme_sizes: dict[Scope, int] = {}
        self._theme_bytes = 0
        # A model that was only ever asked to rank is no part of the state.
        self._trained: dict[Scope, None] = {}
        self._has_themes = False
        self._on_disk: dict[Scope, str] = {}
        self._waiting: defaultdict[Scope, list[tuple[Question | Lesson, list[Answer] | None]]]
        self._waiting = defaultdict(list)
        self.budget = 0
        self.updates = 0
        self.prunings: Counter[str] = Counter()
        """By task, how often weak weights were dropped to keep under the ceiling."""

    def set_ceiling(self, megabytes: int) -> None:
        self.budget = (megabytes - RUNTIME_MB) * 10**6

    def get(self, scope: Scope) -> Model:
        if not scope.theme:
            if scope not in self._whole:
                self._whole[scope] = self._open(scope)
            return self._whole[scope]
        if scope in self._themes:
            self._themes.move_to_end(scope)
        else:
            self._themes[scope] = self._open(scope)
            self._weigh(scope)
            self._page_out()
        return self._themes[scope]

    def is_blank(self, scope: Scope) -> bool:
        return scope not in self._trained and not any(self.get(scope).labels)

    def ask(self, scope: Scope, question: Question) -> list[Answer]:
        """Return a list that holds the answer once `run` has been called."""
        answer: list[Answer] = []
        self._waiting[scope].append((question, answer))
        if scope.theme:
            self._run(scope)
        return answer

    def teach(self, scope: Scope, lesson: Lesson) -> None:
        self._waiting[scope].append((lesson, None))
        self._changed(scope)

    def forget(self, scope: Scope, key: int) -> None:
        if scope in self._trained:
            self._run(scope)
            self.get(scope).forget(key)
            self._changed(scope)

    def run(self) -> None:
        """Give each model its waiting steps in one call."""
        for scope in list(self._waiting):
            self._run(scope)

    def redefine(self, scope: Scope) -> None:
        """Give a task's model its labels anew. One that has not learned is no part of the state."""
        if scope in self._trained:
            self._define(scope, self._whole[scope])
        else:
            self._whole.pop(scope, None)

    def resident_bytes(self) -> Counter[str]:
        sizes: Counter[str] = Counter()
        for scope, model in (self._whole | self._themes).items():
            sizes[scope.task] += model.nbytes
        return sizes

    def unsaved(self) -> dict[str, State]:
        """Return the state of each model that no file holds yet, by part name."""
        resident = self._whole | self._themes
        unsaved = (scope for scope in self._trained if scope not in self._on_disk)
        return {_part_name(scope): resident[scope].state() for scope in unsaved}

    def saved(self) -> dict[Path, str]:
        """Return the file and checksum of each model that `unsaved` leaves out."""
        return {self._folder / _part_name(scope): sum_ for scope, sum_ in self._on_disk.items()}

    def load(self, snapshot: Path, checksums: Mapping[str, str]) -> None:
        for name, checksum in checksums.items():
            if not name.startswith(_PREFIX):
                continue
            scope = Scope(*name.removeprefix(_PREFIX).split("."))
            self._trained[scope] = None
            if scope.theme:
                parts.check(snapshot / name, checksum)
                link_or_copy(snapshot / name, self._folder / name)
                self._on_disk[scope] = checksum
                self._has_themes = True
            else:
                self._whole[scope] = self._restored(scope, snapshot / name, checksum)

    def _run(self, scope: Scope) -> None:
        if waiting := self._waiting.pop(scope, None):
            answers = self.get(scope).run([step for step, _ in waiting])
            slots = (slot for _, slot in waiting if slot is not None)
            for slot, answer in zip(slots, answers, strict=True):
                slot.append(answer)

    def _changed(self, scope: Scope) -> None:
        """Keep all under the ceiling, at counts of updates that no batch boundary moves."""
        self._trained[scope] = None
        if scope.theme:
            self._run(scope)
            self._fit_theme(scope)
        self.updates += 1
        if self.updates % _UPDATES_BETWEEN_WEIGHINGS == 0:
            self.run()
            self._fit_tasks()

    def _fit_theme(self, scope: Scope) -> None:
        """A theme may be on disk at the next weighing, so it is weighed after each update."""
        self._has_themes = True
        self._on_disk.pop(scope, None)
        budget = self.budget * _THEME_SHARE
        if self._themes[scope].nbytes > budget:
            self._prune(scope, budget)
        self._weigh(scope)
        self._page_out()

    def _fit_tasks(self) -> None:
        """Prune the largest task if they have outgrown what the themes and the index leave them."""
        sizes = {each: model.nbytes for each, model in self._whole.items() if each in self._trained}
        used, room = sum(sizes.values()), self.budget * (1 - _THEME_SHARE * self._has_themes)
        room -= min(self.updates * _INDEX_BYTES_PER_PATENT, _MOST_INDEX_BYTES, room / 2)
        if used > room:
            size, largest = max((size, each) for each, size in sizes.items())
            self._prune(largest, size * room / used)

    def _prune(self, scope: Scope, room: float) -> None:
        self.get(scope).shrink(int(room * _SHRINK_TO))
        self.prunings[scope.task] += 1

    def _new(self, scope: Scope) -> Model:
        tree = TaskTree(self._tasks, scope.task, self._parents[scope.task])
        return Model(self._tasks[scope.task], tree)

    def _open(self, scope: Scope) -> Model:
        if scope in self._on_disk:
            return self._restored(scope, self._folder / _part_name(scope), self._on_disk[scope])
        model = self._new(scope)
        self._define(scope, model)
        return model

    def _restored(self, scope: Scope, path: Path, checksum: str) -> Model:
        model = self._new(scope)
        model.restore(parts.read(path, checksum))
        return model

    def _weigh(self, theme: Scope) -> None:
        self._theme_bytes -= self._theme_sizes.get(theme, 0)
        self._theme_sizes[theme] = self._themes[theme].nbytes
        self._theme_bytes += self._theme_sizes[theme]

    def _themes_overflow(self) -> bool:
        return self._theme_bytes > self.budget * _THEME_SHARE and len(self._themes) > 1

    def _page_out(self) -> None:
        while self._themes_overflow():
            scope, model = next(iter(self._themes.items()))
            if scope in self._trained and scope not in self._on_disk:
                self._on_disk[scope] = parts.write(self._folder / _part_name(scope), model.state())
            del self._themes[scope]
            self._theme_bytes -= self._theme_sizes.pop(scope)


def _part_name(scope: Scope) -> str:
    return _PREFIX + ".".join(filter(None, scope))
