"""The former path of `learners.evaluation.near_misses`, until the daemon has moved."""

from learners.evaluation.near_misses import *  # noqa: F403
