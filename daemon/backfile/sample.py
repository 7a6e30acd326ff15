"""Which labelled patents of a back-file are ranked. Ranking costs far more than learning."""

RANKED_LAST = 2_000
"""The calibration and `auto` must know the model as it is at the end."""
_THINNING = 100
"""The gap between two ranked patents grows by one after this many, as the model changes less."""


def is_ranked(number: int, labelled: int) -> bool:
    """`number` counts from 0 among the `labelled` patents, in the order that they are learned."""
    return number >= labelled - RANKED_LAST or number % (1 + number // _THINNING) == 0
