"""What a user may choose about features, learners and label selection."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

LearnerName = Literal["winnow", "mtc", "naive_bayes", "passive_aggressive", "arow", "ensemble"]

_Weight = Annotated[float, Field(ge=0, le=100)]
_Positive = Annotated[float, Field(ge=1e-6, le=1e6)]
_Score = Annotated[float, Field(ge=0, le=100)]


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class FeatureSettings(_Settings):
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
        default=0.6, description="Weight of English word pairs and of Japanese noun runs."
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


class WinnowSettings(_Settings):
    preset: Literal["tuned", "published"] = Field(
        default="tuned",
        description="Supplies the rates that are left null; published is 1.02 and 0.98, as in LCS.",
    )
    promotion: Annotated[float, Field(gt=1, le=2)] | None = Field(
        default=None, description="The factor α that raises a weight."
    )
    demotion: Annotated[float, Field(ge=0.5, lt=1)] | None = Field(
        default=None, description="The factor β that lowers a weight."
    )
    positive_margin: float = Field(
        default=2.0, ge=1, le=100, description="A true label under this score (θ⁺) is promoted."
    )
    negative_margin: float = Field(
        default=0.5, ge=0.45, le=1, description="A false label over this score (θ⁻) is demoted."
    )

    @property
    def rates(self) -> tuple[float, float]:
        """The promotion and demotion in force."""
        promotion, demotion = (1.02, 0.98) if self.preset == "published" else (1.05, 0.95)
        return self.promotion or promotion, self.demotion or demotion


class MTCSettings(_Settings):
    variant: Literal["handicapped", "published"] = Field(
        default="handicapped",
        description="Published has no margin or step limit, and keeps Hildreth's z across passes.",
    )
    margin: _Score = Field(default=1.0, description="The handicap of true labels.")
    max_step: _Positive = Field(default=0.3, description="The largest handicapped step.")


class NaiveBayesSettings(_Settings):
    smoothing: _Positive = Field(
        default=1000.0, description="Dirichlet mass that pulls each label toward the collection."
    )


class _Margins(_Settings):
    positive_margin: _Score = Field(default=2.0, description="True labels are raised to this.")
    negative_margin: _Score = Field(default=0.3, description="False labels are lowered to this.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.negative_margin >= self.positive_margin:
            raise ValueError("negative_margin must be below positive_margin")
        return self


class PassiveAggressiveSettings(_Margins):
    variant: Literal["pa", "pa1", "pa2"] = Field(
        default="pa1", description="PA takes the full step, PA-I caps it and PA-II softens it."
    )
    positive_c: _Positive = Field(default=0.7, description="Aggressiveness on true labels.")
    negative_c: _Positive = Field(default=0.35, description="Aggressiveness on false labels.")
    negative_reduction: float = Field(
        default=0.0,
        ge=0,
        lt=1,
        description="Share of a label's negatives dropped while they outnumber its positives.",
    )
    division: int = Field(
        default=1, ge=1, le=8, description="Train this many models on parts, and average them."
    )


class AROWSettings(_Margins):
    negative_margin: _Score = Field(default=0.2, description="False labels are lowered to this.")
    regularization: _Positive = Field(default=1.5, description="AROW's r; more is more cautious.")


class EnsembleSettings(_Settings):
    neighbours: int = Field(
        default=30, ge=0, le=200, description="How many similar patents vote; 0 turns them off."
    )
    learning_rate: float = Field(
        default=0.005, gt=0, le=1, description="Step size of the network that combines the scores."
    )


class ModelSettings(_Settings):
    """Everything that shapes what is learned."""

    learners: tuple[LearnerName, ...] = Field(
        default=("winnow", "mtc", "naive_bayes", "passive_aggressive", "arow", "ensemble"),
        min_length=1,
        description="The learners that run side by side.",
    )
    winnow: WinnowSettings = WinnowSettings()
    mtc: MTCSettings = MTCSettings()
    naive_bayes: NaiveBayesSettings = NaiveBayesSettings()
    passive_aggressive: PassiveAggressiveSettings = PassiveAggressiveSettings()
    arow: AROWSettings = AROWSettings()
    ensemble: EnsembleSettings = EnsembleSettings()

    @model_validator(mode="after")
    def _learners_make_sense(self) -> Self:
        if len(set(self.learners)) < len(self.learners):
            raise ValueError("learners names one learner twice")
        if self.learners == ("ensemble",):
            raise ValueError("the ensemble needs at least one other learner")
        return self


class SelectionSettings(_Settings):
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
