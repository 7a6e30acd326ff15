"""The API's answers, as OpenAPI describes them."""

from typing import Literal

from pydantic import BaseModel, Field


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


class TaskAnswer(Ranking):
    learner: str
    labels_learned: int | None = None
    themes: dict[str, Ranking] | None = Field(None, description="An F-term task ranks per theme.")


class Prediction(BaseModel):
    id: str
    lang: str = Field(description="As stated, or identified from the text.")
    skipped: str | None = Field(None, description="Why no task took the patent.")
    shard: int
    seq: int = Field(description="The journal position of the model that answered.")
    tasks: dict[str, TaskAnswer]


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


class Refusal(BaseModel):
    detail: str
