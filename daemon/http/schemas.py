"""The API's answers, as OpenAPI describes them."""

from typing import Any, Literal

from pydantic import BaseModel, Field

_INDEXED = "The share of the journal that this covers; below 1 while the index is being made."
_RANKED = "The share of the queue that today's model has ranked; below 1 while it catches up."


class Word(BaseModel):
    word: str
    weight: float = Field(description="How much it raised the label's score.")


class RankedLabel(BaseModel):
    label: str
    probability: float
    title: str | None = None
    words: list[Word] | None = None


class Ranking(BaseModel):
    selected: list[str] | None = None
    route: Literal["auto", "review"] | None = None
    ranking: list[RankedLabel] | None = None
    no_known_word: bool | None = Field(None, description="The model knows none of the words.")


class Step(BaseModel):
    label: str
    title: str | None = None
    probability: float
    sure: bool = Field(description="Whether it meets the task's `target_precision`.")


class Unit(BaseModel):
    name: str | None
    probability: float
    sure: bool


class Relative(BaseModel):
    id: str
    labels: list[str]


class ModelAnswer(Ranking):
    relatives: list[Relative] | None = Field(None, description="Those with labels in the scheme.")
    levels: dict[str, Ranking] | None = Field(None, description="A hierarchical task's upper ones.")
    path: list[Step] | None = None
    unit: Unit | None = None


class TaskAnswer(ModelAnswer):
    learner: str
    labels_learned: int | None = None
    themes: dict[str, ModelAnswer] | None = Field(None, description="Of an F-term task.")


class Prediction(BaseModel):
    id: str
    lang: str = Field(description="As stated, or identified from the text.")
    skipped: str | None = Field(None, description="Why no task took the patent.")
    shard: int
    seq: int = Field(description="The journal position of the model that answered.")
    tasks: dict[str, TaskAnswer]


class Precedent(BaseModel):
    id: str
    title: str | None
    similarity: float = Field(description="A cosine, up to 1.")
    labels: dict[str, list[str]] = Field(description="Confirmed, by scheme.")


class Reach(BaseModel):
    patents: int = Field(description="How many labelled patents were searched.")
    limit: int
    by: Literal["words", "vectors"]
    indexed: float = Field(description=_INDEXED)


class Classification(Prediction):
    similar: list[Precedent]
    similar_reach: Reach | None = Field(description="Null if the search is out of order.")


class Suggestion(BaseModel):
    seq: int
    at: str
    version: int | None
    tasks: dict[str, TaskAnswer]


class Confirmation(BaseModel):
    scheme: str
    symbols: list[str]
    titles: dict[str, str] = Field(description="Of those symbols that have one.")
    source: str | None
    confirmed_at: str | None
    received_at: str


class PatentRecord(BaseModel):
    id: str
    title: str | None
    erased: bool
    suggested: list[Suggestion] = Field(description="One for each version, as ranked at the time.")
    confirmed: list[Confirmation]
    revision: int = Field(description="Changes with each label; 0 before the first.")


class Found(BaseModel):
    id: str
    title: str | None


class Waiting(Found):
    received_at: str
    task: str | None = Field(description="The task whose suggestion this is.")
    selected: list[str]
    probability: float | None = Field(description="Of the first suggestion.")
    unit: str | None
    known: list[str] = Field(description="The symbols that the suggestion lies under.")
    label_probability: float | None = Field(None, description="Of the label that `likely` seeks.")


class ReviewPage(BaseModel):
    items: list[Waiting]
    total: int
    next: str | None = Field(description="The `cursor` of the next page; null after the last.")
    indexed: float = Field(description=_INDEXED)
    ranked: float = Field(description=_RANKED)


class Share(BaseModel):
    estimate: float
    low: float
    high: float


class Count(BaseModel):
    estimate: int
    low: int
    high: int


class LabelProgress(BaseModel):
    label: str
    confirmed: int = Field(description="Patents that have it, by themselves or by their family.")
    total: Count = Field(description="Of the confirmed and the waiting patents.")


class Progress(BaseModel):
    task: str
    labelled: int
    by_family: int = Field(description="Patents that a relative's label settles.")
    waiting: int
    sampled: int = Field(description="The random draws that the ranges rest on.")
    accuracy: Share | None = Field(description="Of the first suggestion on the waiting patents.")
    labels: list[LabelProgress]
    indexed: float = Field(description=_INDEXED)
    ranked: float = Field(description=_RANKED)


class Accepted(BaseModel):
    id: str


class Refusal(BaseModel):
    detail: str


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Refusal} for status in statuses}
