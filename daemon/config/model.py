"""Every setting, with its default and bounds. config.yaml says what each is for."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from daemon.config.kafka import Kafka
from daemon.config.section import Section, listed, read_secret
from daemon.config.task import DEFAULT_TASKS, SEMANTIC, Task, check_level
from daemon.runtime.errors import SettingsError
from daemon.schemes import OFFICIAL, OwnScheme, Scheme
from learners.settings import FeatureSettings

TaskName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")]
SchemeName = Annotated[str, Field(pattern=r"^\w([\w -]{0,38}\w)?$")]
Days = Annotated[float, Field(gt=0, le=36_500)]


class Http(Section):
    host: str = "127.0.0.1"
    port: int = Field(9464, ge=0, le=65535)
    token: SecretStr | None = None
    token_file: Path | None = None
    read_only_token: SecretStr | None = None
    read_only_token_file: Path | None = None
    write: bool = False

    def read_token(self) -> str | None:
        return read_secret(self.token, self.token_file)

    def read_tokens(self) -> tuple[str | None, str | None]:
        """Return the token, and the one that may only read."""
        token, read_only = (
            self.read_token(),
            read_secret(self.read_only_token, self.read_only_token_file),
        )
        if read_only and (read_only == token or (self.write and not token)):
            raise SettingsError("beside http.read_only_token, set a different http.token")
        return token, read_only


class Output(Section):
    top: int = Field(10, ge=1, le=100)
    audit_share: float = Field(0.02, ge=0, le=1)


class Features(Section):
    en: FeatureSettings = FeatureSettings()
    ja: FeatureSettings = FeatureSettings()
    other: FeatureSettings = FeatureSettings()

    @model_validator(mode="after")
    def _triples_are_english(self) -> Self:
        for name in ("ja", "other"):
            if getattr(self, name).triples:
                raise ValueError(f"{name}.triples: dependency triples exist for English only")
        return self

    @staticmethod
    def section(lang: str) -> str:
        return lang if lang in ("en", "ja") else "other"


class EncoderSettings(Section):
    model: Annotated[str, Field(min_length=1, max_length=4096)] | None = None
    device: Literal["cpu", "gpu"] = "cpu"


class Memory(Section):
    ceiling_mb: int = Field(1200, ge=450)


class Shard(Section):
    index: int = Field(0, ge=0)
    count: int = Field(1, ge=1, le=1024)

    @model_validator(mode="after")
    def _within_count(self) -> Self:
        if self.index >= self.count:
            raise ValueError("index must be below count")
        return self


class Snapshots(Section):
    every_events: int = Field(40_000, ge=1)
    every_seconds: float = Field(600, gt=0)


class Retention(Section):
    text_days: Days | None = None
    wait_for: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    wait_days: Days | None = None
    dead_letter_days: Days | None = 90

    @model_validator(mode="after")
    def _waiting_has_a_limit(self) -> Self:
        if bool(self.wait_for) != bool(self.wait_days):
            raise ValueError("wait_for and its limit, wait_days, go together")
        if self.wait_days and self.wait_days <= (self.text_days or math.inf):
            raise ValueError("wait_days must be more than text_days, which must be set")
        return self


class Log(Section):
    format: Literal["text", "json"] = "text"
    level: Literal["debug", "info", "warning", "error"] = "info"


class SchemeSettings(Section):
    files: Annotated[tuple[Path, ...], BeforeValidator(listed)] = ()
    separator: Annotated[str, Field(min_length=1, max_length=10)] | None = None


class Settings(Section):
    state: Path = Path("state")
    kafka: Kafka = Kafka()
    http: Http = Http()
    output: Output = Output()
    features: Features = Features()
    parser_model: str = "en_core_web_sm"
    encoder: EncoderSettings = EncoderSettings()
    workers: int = Field(0, ge=0, le=256)
    memory: Memory = Memory()
    shard: Shard = Shard()
    snapshots: Snapshots = Snapshots()
    retention: Retention = Retention()
    log: Log = Log()
    schemes: dict[SchemeName, SchemeSettings] = Field(default_factory=dict)
    tasks: dict[TaskName, Task] = Field(DEFAULT_TASKS, min_length=1, validate_default=True)

    @field_validator("tasks", mode="before")
    @classmethod
    def _null_removes_a_task(cls, tasks: Any) -> Any:
        if not isinstance(tasks, dict):
            return tasks
        return {name: task for name, task in tasks.items() if task is not None}

    @field_validator("tasks", mode="before")
    @classmethod
    def _without_the_window_of_format_2(cls, tasks: Any) -> Any:
        """States of format 2 store `semantic.patents` with each task. All are searched now."""
        for task in tasks.values() if isinstance(tasks, dict) else ():
            if isinstance(task, dict) and isinstance(task.get(SEMANTIC), dict):
                task[SEMANTIC].pop("patents", None)
        return tasks

    @field_validator("tasks")
    @classmethod
    def _an_encoder_adds_its_learner(
        cls, tasks: dict[str, Task], info: ValidationInfo
    ) -> dict[str, Task]:
        if "encoder" in info.data and info.data["encoder"].model is None:
            for name, task in tasks.items():
                if SEMANTIC in (task.serve, *task.learners):
                    raise ValueError(f"{name}: the learner {SEMANTIC} needs encoder.model")
            return tasks
        return {
            name: task.model_copy(
                update={"learners": (*dict.fromkeys((*task.learners, SEMANTIC)),)}
            )
            for name, task in tasks.items()
        }

    @field_validator("schemes", mode="before")
    @classmethod
    def _null_is_a_scheme_without_settings(cls, schemes: Any) -> Any:
        if not isinstance(schemes, dict):
            return schemes
        return {name: {} if each is None else each for name, each in schemes.items()}

    @model_validator(mode="after")
    def _schemes_fit_tasks(self) -> Self:
        schemes = self.all_schemes
        for name, given in self.schemes.items():
            # A message may write a scheme's name in either case.
            if twin := next((s for s in schemes if s != name and s.lower() == name.lower()), None):
                raise ValueError(f"schemes.{name}: differs from {twin} only in case")
            if given.separator and name in OFFICIAL:
                raise ValueError(f"schemes.{name}.separator: only an own scheme takes one")
        for name, task in self.tasks.items():
            if task.scheme not in schemes:
                raise ValueError(
                    f"tasks.{name}.scheme: the schemes are {', '.join(schemes)}; "
                    "name an own one under `schemes`"
                )
            check_level(schemes[task.scheme], task.level, f"tasks.{name}.")
        return self

    @model_validator(mode="after")
    def _waits_for_known_schemes(self) -> Self:
        for name in self.retention.wait_for:
            if name not in self.all_schemes:
                raise ValueError(f"retention.wait_for: there is no scheme {name!r}")
        return self

    @property
    def all_schemes(self) -> dict[str, Scheme]:
        """The official schemes and the user's own, as yet without editions or revisions."""
        own = {n: OwnScheme(n, separator=each.separator) for n, each in self.schemes.items()}
        return OFFICIAL | {name: each for name, each in own.items() if name not in OFFICIAL}

    @property
    def task_schemes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(task.scheme for task in self.tasks.values()))

    @property
    def is_portfolio(self) -> bool:
        return OFFICIAL.keys().isdisjoint(self.task_schemes)

    @property
    def schemes_cut_by_tree(self) -> list[str]:
        return sorted({task.scheme for task in self.tasks.values() if task.is_cut_by_tree})

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(lang for task in self.tasks.values() for lang in task.languages))
