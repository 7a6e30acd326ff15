"""The patent and label messages, their limits, and the step from bytes to a valid message."""

import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, NamedTuple, TypeVar

import orjson
from pydantic import AfterValidator, BaseModel, Field, StrictInt, ValidationError

from daemon.formats.limits import MAX_RECORD_BYTES as MAX_RECORD_BYTES
from daemon.records.publications import Publication
from daemon.runtime.errors import Rejected
from daemon.schemes import NONE_OF_THESE, OFFICIAL, Scheme, SymbolError
from daemon.schemes.spelling import normalise_theme
from daemon.text.languages import identify, language_code

MAX_ID_LENGTH = 256
MAX_SYMBOLS_PER_SCHEME = 2_000
MAX_THEMES = 100
MAX_LIST_LENGTH = 50_000
MAX_RELATED = 1_000
MAX_IGNORED = 10
CLOCK_SKEW_SECONDS = 86_400
"""Enough for a local time that was sent without its zone."""
TEXT_FIELDS = ("title", "abstract", "claims", "description")

_JSON_KINDS = {type(None): "null", bool: "true or false", list: "a list", dict: "an object"}
_REPORTED_PROBLEMS = 5


def _not_blank(text: str) -> str:
    if text.isspace():
        raise ValueError("must not be blank")
    return text


def _past_time(moment: datetime) -> datetime:
    """A time in the future would outrank every later correction."""
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if moment.timestamp() > time.time() + CLOCK_SKEW_SECONDS:
        raise ValueError("is more than a day in the future")
    return moment


Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH), AfterValidator(_not_blank)]
Short = Annotated[str, Field(max_length=MAX_ID_LENGTH)]
Names = Annotated[list[str], Field(max_length=MAX_LIST_LENGTH, fail_fast=True)]
Reference = Annotated[str, Field(max_length=MAX_ID_LENGTH, coerce_numbers_to_str=True)]
Symbols = dict[str, Annotated[list[Any], Field(max_length=MAX_SYMBOLS_PER_SCHEME)] | None]


class Patent(BaseModel):
    """A patent as filed. It needs at least one of the four text fields."""

    id: Id
    lang: Short | None = None
    date: Short | None = None
    version: Annotated[StrictInt, Field(gt=-(2**63), lt=2**63)] | None = None
    title: str | None = None
    abstract: str | None = None
    claims: str | None = None
    description: str | None = None
    applicants: Names | None = None
    inventors: Names | None = None
    citations: Names | None = None
    themes: Annotated[list[str], Field(max_length=MAX_THEMES)] | None = None
    kind: Short | None = None
    family: Reference | None = None
    application: Reference | None = None
    related: Annotated[list[Short], Field(max_length=MAX_RELATED, fail_fast=True)] | None = None
    known: Symbols | None = None
    carried: Symbols | None = None
    """The offices' symbols of a labelled record, which are evidence for an own scheme."""

    @property
    def states_language(self) -> bool:
        """False if `lang` was identified from the text."""
        return "lang" in self.model_fields_set


class Label(BaseModel):
    """The complete confirmed set of one patent, for each scheme that it names."""

    id: Id
    labels: Symbols
    source: Short | None = None
    confirmed_at: Annotated[datetime, AfterValidator(_past_time)] | None = None
    publication: Short | None = None
    """Set on the label of a labelled record: which publication printed the symbols."""
    ignored: Annotated[list[Short], Field(max_length=MAX_IGNORED)] | None = None
    """Set to the schemes of `labels` that the settings do not name."""


Message = TypeVar("Message", Patent, Label)


class Parsed(NamedTuple):
    """What one record gave: its usable parts, and a rejection for whatever was not."""

    patent: Patent | None = None
    label: Label | None = None
    rejections: tuple[Rejected, ...] = ()

    @property
    def ignored(self) -> list[str]:
        return (self.label and self.label.ignored) or []


def decode(raw: bytes | None) -> dict[str, Any]:
    """Return the JSON object in `raw`."""
    if raw is None:
        raise Rejected("tombstone", "the record has no value; `patentd erase` removes a patent")
    if len(raw) > MAX_RECORD_BYTES:
        raise Rejected("too_large", f"{len(raw):,} bytes; the limit is {MAX_RECORD_BYTES:,}")
    try:
        record = orjson.loads(raw.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise Rejected("invalid_json", f"{error.msg} at character {error.pos}") from None
    if not isinstance(record, dict):
        raise Rejected("invalid_json", f"expected an object, found {_json_kind(record)}")
    return record


def is_label(record: dict[str, Any]) -> bool:
    """Tell a label message from a patent or labelled record, where no topic says which it is."""
    return "labels" in record and not _has_text(record)


def parse_patent(record: dict[str, Any], schemes: Mapping[str, Scheme] = OFFICIAL) -> Parsed:
    """Validate a patent, and its label if it is a labelled record."""
    try:
        patent = _validate(Patent, record, "invalid_patent")
        if not _has_text(record):
            raise Rejected("no_text", f"none of {', '.join(TEXT_FIELDS)} has text")
    except Rejected as rejection:
        return Parsed(rejections=(rejection,))
    _settle_language(patent)
    bad: list[str] = []
    if patent.themes:
        patent.themes = _good_symbols("theme", normalise_theme, patent.themes, bad)
    if patent.known:
        patent.known, unknown = _good_sets(patent.known, schemes, bad, of_nodes=True)
        bad += [f"known: there is no scheme {name!r}" for name in unknown]
    if patent.carried:
        patent.carried, _ = _good_sets(patent.carried, OFFICIAL, bad)
    labelled = parse_label(record, schemes) if record.get("labels") not in (None, {}) else Parsed()
    if label := labelled.label:
        label.publication = str(Publication.of(patent.id, patent.kind, patent.date))
        if len(schemes) > len(OFFICIAL):
            patent.carried = {n: each for n, each in label.labels.items() if n in OFFICIAL and each}
    return Parsed(patent, label, _symbol_rejections(bad) + labelled.rejections)


def parse_label(record: dict[str, Any], schemes: Mapping[str, Scheme] = OFFICIAL) -> Parsed:
    """Validate a label and respell its symbols, keeping the good ones beside a bad one."""
    try:
        label = _validate(Label, record, "invalid_label")
    except Rejected as rejection:
        return Parsed(rejections=(rejection,))
    bad: list[str] = []
    sets, ignored = _good_sets(label.labels, schemes, bad)
    if not sets and not bad:
        detail = f"labels: has a list for none of the schemes {', '.join(schemes)}"
        return Parsed(rejections=(Rejected("invalid_label", detail),))
    if sets != label.labels:
        label.labels = sets
    if ignored:
        label.ignored = ignored
    return Parsed(None, label if sets else None, _symbol_rejections(bad))


def encode(message: Patent | Label) -> bytes:
    """Return one spelling for equal messages, so that a re-sent one can be recognised."""
    fields = {name: value for name, value in message.__dict__.items() if value or value == 0}
    return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)


def _validate(model: type[Message], record: dict[str, Any], reason: str) -> Message:
    try:
        return model.model_validate(record)
    except ValidationError as error:
        problems = error.errors(include_input=False, include_url=False)[:_REPORTED_PROBLEMS]
        detail = "; ".join(
            f"{'.'.join(str(part)[:20] for part in problem['loc'])}: {problem['msg']}"
            for problem in problems
        )
        raise Rejected(reason, detail) from None


def _json_kind(value: Any) -> str:
    return "a string" if isinstance(value, str) else _JSON_KINDS.get(type(value), "a number")


def _has_text(record: dict[str, Any]) -> bool:
    for field in TEXT_FIELDS:
        text = record.get(field)
        if text and not (isinstance(text, str) and text.isspace()):
            return True
    return False


def _settle_language(patent: Patent) -> None:
    stated = language_code(patent.lang)
    if stated is None:
        patent.lang = identify(filter(None, (getattr(patent, field) for field in TEXT_FIELDS)))
        patent.model_fields_set.discard("lang")
    # Setting a field costs about as much as validating it.
    elif stated != patent.lang:
        patent.lang = stated


def _good_sets(
    given: Symbols, schemes: Mapping[str, Scheme], bad: list[str], *, of_nodes: bool = False
) -> tuple[Symbols, list[str]]:
    """Return the valid symbols by scheme, and the names that are no scheme's."""
    sets: Symbols = {}
    ignored = []
    for name, symbols in given.items():
        scheme = schemes.get(name) or next(
            (each for each in schemes.values() if each.name.lower() == name.lower()), None
        )
        if symbols is None:
            continue
        if scheme is None:
            ignored.append(name[:MAX_ID_LENGTH])
            continue
        if of_nodes:
            good = _good_symbols(f"known.{scheme.name}", scheme.node, symbols, bad)
        else:
            good = _good_labels(scheme, symbols, bad)
        # Only a list that was sent empty retracts.
        if good or not symbols:
            sets[scheme.name] = good
    return sets, ignored[:MAX_IGNORED]


def _good_labels(scheme: Scheme, labels: list[Any], bad: list[str]) -> list[str]:
    if scheme.are_normal(labels):
        return [*dict.fromkeys(labels)]
    good = _good_symbols(scheme.name, scheme.normalise, labels, bad)
    if NONE_OF_THESE in good and len(good) > 1:
        bad.append(f"{scheme.name}: {NONE_OF_THESE} cannot stand beside other labels")
        good.remove(NONE_OF_THESE)
    return good


def _good_symbols(
    name: str, normalise: Callable[[str], str], symbols: list[Any], bad: list[str]
) -> list[str]:
    good: dict[str, None] = {}
    for symbol in symbols:
        try:
            if not isinstance(symbol, str):
                raise SymbolError(f"expected a string, found {_json_kind(symbol)}")
            good[normalise(symbol)] = None
        except SymbolError as error:
            bad.append(f"{name}: {error}")
    return list(good)


def _symbol_rejections(bad: list[str]) -> tuple[Rejected, ...]:
    if not bad:
        return ()
    more = len(bad) - _REPORTED_PROBLEMS
    detail = "; ".join(bad[:_REPORTED_PROBLEMS]) + (f"; and {more} more" if more > 0 else "")
    return (Rejected("invalid_symbol", detail),)
