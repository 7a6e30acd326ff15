"""The former path of `learners.evaluation.measures`, until the daemon has moved."""

from learners.evaluation.measures import *  # noqa: F403
