"""Every setting, with its default and bounds. config.yaml says what each is for."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from daemon.errors import SettingsError
from daemon.schemes import OFFICIAL, OwnScheme, Scheme
from daemon.text.languages import LANGUAGES, UNDETERMINED, known_language
from learners.settings import FeatureSettings, LearnerName, ModelSettings, SelectionSettings

SEMANTIC = "semantic"


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _secret(value: SecretStr | None, file: Path | None) -> str | None:
    """An empty file is how systemd and Kubernetes pass a secret that was not given."""
    inline = value.get_secret_value() if value else None
    try:
        return (file and file.read_text(encoding="utf-8-sig").strip("\r\n")) or inline
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise SettingsError(f"cannot read the secret in {file}: {cause}") from None


def _check_level(scheme: Scheme, level: str, path: str = "") -> None:
    if level not in scheme.levels:
        raise ValueError(f"{path}level: the levels of {scheme.name} are {', '.join(scheme.levels)}")


KafkaName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
Address = Annotated[str, Field(pattern=r"^(\[[0-9A-Fa-f:.]+\]|[^\s:/]+)(:[0-9]{1,5})?$")]
TaskName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")]
SchemeName = Annotated[str, Field(pattern=r"^\w([\w -]{0,38}\w)?$")]
Days = Annotated[float, Field(gt=0, le=36_500)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Topics(Section):
    patents: KafkaName = "patents"
    labels: KafkaName = "patent-labels"
    predictions: KafkaName = "patent-predictions"
    dead_letters: KafkaName = "patent-dead-letters"
    featurized: KafkaName = "patents-featurized"

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len(set(self.__dict__.values())) < len(self.__dict__):
            raise ValueError("each topic needs a name of its own")
        return self


class Tls(Section):
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None


class Sasl(Section):
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    username: str | None = None
    password: SecretStr | None = None
    password_file: Path | None = None

    def read_password(self) -> str | None:
        return _secret(self.password, self.password_file)


class Kafka(Section):
    bootstrap_servers: Annotated[
        tuple[Address, ...], BeforeValidator(_listed), Field(min_length=1)
    ] = ("127.0.0.1:9092",)
    group_id: KafkaName = "patentd"
    topics: Topics = Topics()
    use_featurized: bool = False
    transaction_timeout_seconds: Annotated[int, Field(ge=3, le=900)] = 60
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    tls: Tls = Tls()
    sasl: Sasl = Sasl()

    @model_validator(mode="after")
    def _credentials_are_used(self) -> Self:
        if self.tls != Tls() and not self.security_protocol.endswith("SSL"):
            raise ValueError("tls is set, so security_protocol must be SSL or SASL_SSL")
        if self.sasl.username and not self.security_protocol.startswith("SASL"):
            raise ValueError("sasl is set, so security_protocol must be SASL_SSL or SASL_PLAINTEXT")
        return self


class Http(Section):
    host: str = "127.0.0.1"
    port: int = Field(9464, ge=0, le=65535)
    token: SecretStr | None = None
    token_file: Path | None = None
    read_only_token: SecretStr | None = None
    read_only_token_file: Path | None = None
    write: bool = False

    def read_token(self) -> str | None:
        return _secret(self.token, self.token_file)

    def read_tokens(self) -> tuple[str | None, str | None]:
        """Return the token, and the one that may only read."""
        token, read_only = (
            self.read_token(),
            _secret(self.read_only_token, self.read_only_token_file),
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
    wait_for: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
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
    files: Annotated[tuple[Path, ...], BeforeValidator(_listed)] = ()
    separator: Annotated[str, Field(min_length=1, max_length=10)] | None = None


class Task(ModelSettings):
    scheme: str
    level: Annotated[str, Field(coerce_numbers_to_str=True)]
    lang: str | tuple[str, ...]
    hierarchical: bool = False
    serve: LearnerName | None = None
    definitions: Annotated[tuple[Path, ...], BeforeValidator(_listed)] = ()
    units: Path | None = None
    selection: SelectionSettings = SelectionSettings()

    _learners_as_text = field_validator("learners", mode="before")(_listed)

    @field_validator("lang", mode="before")
    @classmethod
    def _one_language_or_several(cls, given: Any) -> str | tuple[str, ...]:
        given = _listed(given)
        listed = given if isinstance(given, list | tuple) else [given]
        # YAML reads Norwegian's `no` as false.
        codes = tuple(dict.fromkeys("no" if each is False else str(each) for each in listed))
        named = [each for each in LANGUAGES if each != UNDETERMINED]
        if codes != ("any",) and not (codes and set(codes) <= set(named)):
            raise ValueError(f"expected `any`, or one or a list of {', '.join(named)}")
        return codes if len(codes) > 1 else codes[0]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.serve and self.serve not in (*self.learners, SEMANTIC):
            raise ValueError(f"serve: {self.serve} is not among this task's learners")
        if self.scheme in OFFICIAL:
            _check_level(OFFICIAL[self.scheme], self.level)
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
    schemes: dict[SchemeName, SchemeSettings] = {}
    tasks: dict[TaskName, Task] = Field(DEFAULT_TASKS, min_length=1, validate_default=True)

    @field_validator("tasks", mode="before")
    @classmethod
    def _null_removes_a_task(cls, tasks: Any) -> Any:
        if not isinstance(tasks, dict):
            return tasks
        return {name: task for name, task in tasks.items() if task is not None}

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
            _check_level(schemes[task.scheme], task.level, f"tasks.{name}.")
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
    def schemes_cut_by_tree(self) -> list[str]:
        return sorted({task.scheme for task in self.tasks.values() if task.is_cut_by_tree})

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(lang for task in self.tasks.values() for lang in task.languages))
