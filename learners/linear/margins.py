"""A hinge loss with one margin for true labels and another for false ones."""

from typing import Self

from pydantic import Field, model_validator

from learners.learner import Score, Settings


class Margins(Settings):
    positive_margin: Score = Field(default=2.0, description="True labels are raised to this.")
    negative_margin: Score = Field(default=0.3, description="False labels are lowered to this.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.negative_margin >= self.positive_margin:
            raise ValueError("negative_margin must be below positive_margin")
        return self

    @property
    def margins(self) -> tuple[float, float]:
        return self.positive_margin, self.negative_margin
