"""What a user may choose about features, learners and label selection."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, create_model, model_validator

from learners.learner import Settings
from learners.linear.arow import AROWSettings
from learners.registry import LEARNERS, REGISTRY
from learners.semantic import SemanticSettings

if TYPE_CHECKING:
    LearnerName = str

    class _LearnerSections(Settings):
        arow: AROWSettings = AROWSettings()
        semantic: SemanticSettings = SemanticSettings()

else:
    LearnerName = Literal[LEARNERS]
    _LearnerSections = create_model(
        "_LearnerSections",
        __base__=Settings,
        **{name: (each.settings_type, each.settings_type()) for name, each in REGISTRY.items()},
    )

_Weight = Annotated[float, Field(ge=0, le=100)]


class FeatureSettings(Settings):
    """How a patent becomes terms. A weight is what one occurrence counts for; 0 turns it off."""

    title: _Weight = Field(default=3.0, description="Weight of the title.")
    abstract: _Weight = Field(default=1.0, description="Weight of the abstract.")
    claims: _Weight = Field(default=0.3, description="Weight of the claims.")
    description: _Weight = Field(default=0.5, description="Weight of the description.")
    metadata: _Weight = Field(default=0.0, description="Weight of applicants and inventors.")
    description_words: Annotated[int, Field(ge=1, le=10**7)] | Literal["all"] = Field(
        default=400, description="How many words of the description are read."
    )
    bigrams: _Weight = Field(
        default=0.6, description="Weight of word pairs and of Japanese noun runs."
    )
    triples: _Weight = Field(default=0.0, description="Weight of English dependency triples.")
    japanese_character_bigrams: _Weight = Field(
        default=0.8, description="Weight of pairs of Japanese characters."
    )

    @model_validator(mode="after")
    def _reads_something(self) -> Self:
        if not (self.title or self.abstract or self.claims or self.description or self.metadata):
            raise ValueError("at least one section needs a weight above 0")
        return self


class EnsembleSettings(Settings):
    neighbours: int = Field(
        default=30, ge=0, le=200, description="How many similar patents vote; 0 turns them off."
    )
    learning_rate: float = Field(
        default=0.005, gt=0, le=1, description="Step size of the network that combines the scores."
    )


class ModelSettings(_LearnerSections):
    """Everything that shapes what is learned. Each learner has its settings under its name."""

    learners: tuple[LearnerName, ...] = Field(
        default=("winnow", "mtc", "naive_bayes", "passive_aggressive", "arow", "ensemble"),
        min_length=1,
        description="The learners that run side by side.",
    )
    ensemble: EnsembleSettings = EnsembleSettings()

    @model_validator(mode="after")
    def _learners_make_sense(self) -> Self:
        if len(set(self.learners)) < len(self.learners):
            raise ValueError("learners names one learner twice")
        if self.learners == ("ensemble",):
            raise ValueError("the ensemble needs at least one other learner")
        return self

    @property
    def multilingual(self) -> bool:
        """Whether examples come in several languages, which are then calibrated apart."""
        return False


class SelectionSettings(Settings):
    """What changes the output and never the learned state."""

    threshold: Literal["auto"] | Annotated[float, Field(ge=-1e6, le=1e6)] = Field(
        default="auto", description="Labels at or over it are selected; auto tunes it for F1."
    )
    threshold_on: Literal["probability", "score"] = Field(
        default="probability", description="What a fixed threshold is compared with."
    )
    minranks: int = Field(default=1, ge=0, le=100, description="Select at least this many.")
    maxranks: int = Field(default=100, ge=1, le=100, description="Select at most this many.")
    target_precision: float = Field(
        default=0.95, gt=0, le=1, description="Precision of the first label on routed patents."
    )
    target_label: Literal["any", "main"] = Field(
        default="any", description="Which confirmed label the first must be to count as right."
    )
    citation_weight: _Weight = Field(
        default=0.0, description="Added to a label's score for each cited patent that has it."
    )
    tree_sharing: float = Field(
        default=0.0, ge=0, le=1, description="How far a score moves toward its best tree neighbour."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.minranks > self.maxranks:
            raise ValueError("minranks must not exceed maxranks")
        on_probability = self.threshold_on == "probability"
        if on_probability and self.threshold != "auto" and not 0 <= self.threshold <= 1:
            raise ValueError("a threshold on the probability must be between 0 and 1")
        return self
