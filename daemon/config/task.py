"""The settings of one task, and the default tasks."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from daemon.config.section import listed
from daemon.schemes import OFFICIAL, Scheme
from daemon.text.languages import LANGUAGES, UNDETERMINED, known_language
from learners.settings import LearnerName, ModelSettings, SelectionSettings

SEMANTIC = "semantic"


def check_level(scheme: Scheme, level: str, path: str = "") -> None:
    if level not in scheme.levels:
        raise ValueError(f"{path}level: the levels of {scheme.name} are {', '.join(scheme.levels)}")


class Task(ModelSettings):
    scheme: str
    level: Annotated[str, Field(coerce_numbers_to_str=True)]
    lang: str | tuple[str, ...]
    hierarchical: bool = False
    serve: LearnerName | None = None
    definitions: Annotated[tuple[Path, ...], BeforeValidator(listed)] = ()
    units: Path | None = None
    selection: SelectionSettings = SelectionSettings()

    _learners_as_text = field_validator("learners", mode="before")(listed)

    @field_validator("lang", mode="before")
    @classmethod
    def _one_language_or_several(cls, given: Any) -> str | tuple[str, ...]:
        given = listed(given)
        given = given if isinstance(given, list | tuple) else [given]
        # YAML reads Norwegian's `no` as false.
        codes = tuple(dict.fromkeys("no" if each is False else str(each) for each in given))
        named = [each for each in LANGUAGES if each != UNDETERMINED]
        if codes != ("any",) and not (codes and set(codes) <= set(named)):
            raise ValueError(f"expected `any`, or one or a list of {', '.join(named)}")
        return codes if len(codes) > 1 else codes[0]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.serve and self.serve not in (*self.learners, SEMANTIC):
            raise ValueError(f"serve: {self.serve} is not among this task's learners")
        if self.scheme in OFFICIAL:
            check_level(OFFICIAL[self.scheme], self.level)
        return self

    @model_validator(mode="after")
    def _can_be_hierarchical(self) -> Self:
        if not self.hierarchical:
            return self
        if self.by_theme:
            raise ValueError("hierarchical: F-terms have no levels; see selection.tree_sharing")
        if self.serve not in (None, self.leading_learner):
            raise ValueError(f"serve: this hierarchical task ranks only as {self.leading_learner}")
        if self.selection.tree_sharing or self.selection.threshold_on == "score":
            raise ValueError(
                "selection: a hierarchical task takes neither tree_sharing nor threshold_on: score"
            )
        return self

    @property
    def languages(self) -> tuple[str, ...]:
        if self.lang == "any":
            return LANGUAGES
        return (self.lang,) if isinstance(self.lang, str) else self.lang

    @property
    def multilingual(self) -> bool:
        return len(self.languages) > 1

    def takes(self, lang: str | None) -> bool:
        return known_language(lang) in self.languages

    @property
    def by_theme(self) -> bool:
        return self.scheme in OFFICIAL and OFFICIAL[self.scheme].by_theme

    @property
    def is_cut_by_tree(self) -> bool:
        """Whether what a label teaches depends on an own scheme's separator and files."""
        return self.scheme not in OFFICIAL and (self.level != "full" or self.hierarchical)

    @property
    def served(self) -> LearnerName:
        return self.serve or self.leading_learner

    @property
    def leading_learner(self) -> LearnerName:
        return "ensemble" if "ensemble" in self.learners else self.learners[0]

    @property
    def ranked_by(self) -> tuple[LearnerName, ...]:
        """The learners whose rankings are stored and measured."""
        return (self.leading_learner,) if self.hierarchical else self.learners

    def levels_in(self, scheme: Scheme) -> tuple[str, ...]:
        """The levels at which it answers, its own last."""
        return scheme.levels_to(self.level) if self.hierarchical else (self.level,)


DEFAULT_TASKS = {
    "ipc": Task(scheme="ipc", level="subclass", lang="en"),
    "cpc": Task(scheme="cpc", level="subclass", lang="en"),
    "ipc_ja": Task(scheme="ipc", level="subclass", lang="ja"),
    "fi": Task(scheme="fi", level="subgroup", lang="ja"),
    "fterm": Task(scheme="fterm", level="term", lang="ja"),
}
